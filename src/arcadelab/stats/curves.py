"""Curves: thinning one, averaging several, and measuring the peak of a noisy one."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from arcadelab.stats.intervals import Estimate, Floats, mean_interval

MOST_POINTS = 60
GRID_POINTS = 200


class Curve(NamedTuple):
    x: Floats
    y: Floats


NO_CURVE = Curve(np.empty(0), np.empty(0))


def finite_points(x: Floats, y: Floats) -> Curve:
    finite = np.isfinite(x) & np.isfinite(y)
    return Curve(x[finite], y[finite])


def thinned(x: Floats, y: Floats) -> Curve:
    """The finite points, averaged over equal stretches of x where there are too many to draw."""
    x, y = finite_points(x, y)
    if len(x) <= 2 * MOST_POINTS:
        return Curve(x, y)
    inner_edges = np.linspace(x.min(), x.max(), MOST_POINTS + 1)[1:-1]
    _, stretch = np.unique(np.digitize(x, inner_edges), return_inverse=True)
    points = np.bincount(stretch)
    return Curve(np.bincount(stretch, x) / points, np.bincount(stretch, y) / points)


def filled_in(curve: Curve) -> Curve:
    """With points between its own, for a log axis, which would bend a long straight stretch the wrong way."""
    if not len(curve.x):
        return curve
    x = np.union1d(curve.x, np.linspace(curve.x[0], curve.x[-1], GRID_POINTS))
    return Curve(x, np.interp(x, *curve))


def mean_curve(curves: Sequence[Curve], *, finished: bool = True, geometric: bool = False) -> tuple[Floats, Estimate]:
    """The mean over runs and its interval at each x. No run drops out halfway.

    A finished run keeps its last value, so the mean ends at the mean of the final values. Where a run under way will
    go is not known, so their mean ends with the shortest.
    """
    start = max(curve.x[0] for curve in curves)
    ends = [curve.x[-1] for curve in curves]
    end = max(ends) if finished else min(ends)
    grid = np.unique(np.concatenate([curve.x for curve in curves]))
    grid = grid[(start <= grid) & (grid <= end)]
    if len(grid) > GRID_POINTS:
        grid = np.linspace(grid[0], grid[-1], GRID_POINTS)
    runs = np.transpose([np.interp(grid, *curve) for curve in curves])
    if geometric:
        return grid, Estimate(*(np.exp(np.clip(part, -200, 200)) for part in mean_interval(np.log(runs))))
    return grid, mean_interval(runs)


def peak_scores(scores: Floats) -> tuple[Any, Any]:
    """The best validation's score on the half of the games that picked it, and on the other half; then the halves swap.

    The last two axes are validations and games. The luck that makes a peak is absent from the games that measure it.
    """
    even, odd = _halves(scores)
    picking = (even.max(axis=-1) + odd.max(axis=-1)) / 2
    measuring = (_at_peak_of(even, odd) + _at_peak_of(odd, even)) / 2
    return picking, measuring


def fall_from_peak(scores: Floats) -> Floats:
    """From the peak, as the games that did not pick it measure it, to the last validation."""
    even, odd = _halves(scores)
    _, peak = peak_scores(scores)
    return peak - (even[..., -1] + odd[..., -1]) / 2


def _halves(scores: Floats) -> tuple[Floats, Floats]:
    return scores[..., 0::2].mean(axis=-1), scores[..., 1::2].mean(axis=-1)


def _at_peak_of(picking: Floats, measuring: Floats) -> Floats:
    return np.take_along_axis(measuring, picking.argmax(axis=-1, keepdims=True), -1)[..., 0]

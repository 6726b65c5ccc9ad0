"""What a race is given: each agent's runs, and the margin."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from arcadelab.stats.differences import Sample
from arcadelab.stats.intervals import Floats

MARGIN = "5%"


class Runs(NamedTuple):
    """One agent's runs in seed order. `noise` and `cost` are one number, or one for each run."""

    scores: ArrayLike  # NaN for a run that failed
    noise: ArrayLike = 0.0  # the variance that a run's score owes to its draw of test games
    cost: ArrayLike = np.nan  # in any unit; it only chooses among the agents of a tie


class Margin(NamedTuple):
    """A gap too small to matter. One of the two is zero."""

    points: float = 0.0
    share: float = 0.0  # of the gap between no skill and the best mean


def margin_of(written: float | str) -> Margin:
    """A number is in points, and text such as "5%" is a share."""
    text = str(written).strip()
    try:
        size = float(text.removesuffix("%"))
    except ValueError:
        size = np.nan
    if not 0 <= size < np.inf:
        raise ValueError(f"margin must be 0 or more, in points or as a percentage such as 5%, not {written!r}.")
    return Margin(share=size / 100) if text.endswith("%") else Margin(points=size)


def runs_of(given: Runs | ArrayLike) -> tuple[Floats, Floats, Floats]:
    """Scores, noise and cost, with a number for each run. A score that is not finite is a failed run."""
    runs = given if isinstance(given, Runs) else Runs(given)
    scores = np.asarray(runs.scores, dtype=float)
    noise, cost = np.full(scores.shape, runs.noise, dtype=float), np.full(scores.shape, runs.cost, dtype=float)
    return np.where(np.isfinite(scores), scores, np.nan), np.where(np.isfinite(noise), noise, 0.0), cost


def finished_sample(scores: Floats, noise: Floats) -> Sample:
    """Of the runs that did not fail, along the last axis. As in `run_variance`, the noise is a floor."""
    finished = ~np.isnan(scores)
    count = finished.sum(axis=-1)
    # Shifting first makes the mean of equal values exact, and their variance zero.
    lowest = np.fmin.reduce(scores, axis=-1)
    shifted = np.where(finished, scores - lowest[..., None], 0.0)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = shifted.sum(axis=-1) / count
        variance = (finished * (shifted - mean[..., None]) ** 2).sum(axis=-1) / (count - 1)
        floor = (finished * noise).sum(axis=-1) / count
    return Sample(lowest + mean, np.maximum(variance, floor), count)

"""A claim that gets seeds until it has a verdict, at the same looks as a race."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from arcadelab.stats.differences import Sample, is_settled
from arcadelab.stats.intervals import NO_ESTIMATE, Estimate, Floats
from arcadelab.stats.race_looks import MAX_SEEDS, difference_at, levels, mean_at
from arcadelab.stats.race_runs import Runs, finished_sample, runs_of

ClaimVerdict = Literal["supported", "contradicted", "no difference", "not settled"]


@dataclass(frozen=True)
class ClaimRace:
    outcome: ClaimVerdict | Literal["open"]
    measured: Estimate  # it allows for all the looks
    used: int  # seeds of each contender
    alpha: float  # the two-sided level of the look at `used` seeds; NaN before the first
    wanted: int | None  # the total that each contender needs for the next look, while the claim is open


def race_claim(
    of: Runs | ArrayLike,
    against: Runs | ArrayLike | None = None,
    *,
    above: float | None = None,
    below: float | None = None,
    margin: float | None = None,
    max_seeds: int = MAX_SEEDS,
    interval: Callable[[Floats, float], Estimate] | None = None,
) -> ClaimRace:
    """Whether the mean of `of`, less that of `against`, lies between the bounds. Values are in seed order.

    `interval` takes the place of Student's and Welch's: it gets a row of values per side, and the look's level.
    """
    sides = [runs_of(side) for side in (of, against) if side is not None]
    available = min(len(values) for values, _, _ in sides)
    measured, used, alpha = NO_ESTIMATE, 0, np.nan
    for level in levels(max_seeds):
        if level.seeds > available:
            return ClaimRace("open", measured, used, alpha, level.seeds)
        used, alpha = level
        values = np.array([values[:used] for values, _, _ in sides])
        noise = np.array([noise[:used] for _, noise, _ in sides])
        if np.isnan(values).all(axis=1).any():
            break
        measured = interval(values, alpha) if interval else _measure(values, noise, alpha)
        if (outcome := outcome_of(measured, above, below, margin)) != "not settled":
            return ClaimRace(outcome, measured, used, alpha, None)
    return ClaimRace("not settled", measured, used, alpha, None)


def outcome_of(measured: Estimate, above: float | None, below: float | None, margin: float | None) -> ClaimVerdict:
    """Supported if the whole interval lies between the bounds, and contradicted if none of it does.

    Failing those, there is no difference if it lies within the margin of 0. Runs that all agree, as at a game's
    ceiling, cannot show that: they say nothing of how far the next run may fall.
    """
    floor = -np.inf if above is None else above
    ceiling = np.inf if below is None else below
    if floor < measured.low and measured.high < ceiling:
        return "supported"
    if measured.high < floor or measured.low > ceiling:
        return "contradicted"
    return "no difference" if margin and -margin < measured.low < measured.high < margin else "not settled"


def _measure(values: Floats, noise: Floats, alpha: float) -> Estimate:
    """Failed runs only widen the interval: each end moves as if they had the most extreme value seen on that side."""
    finished = finished_sample(values, noise)
    samples = [Sample(*side) for side in zip(*finished, strict=True)]
    value, low, high = difference_at(alpha, *samples)[0] if len(samples) == 2 else mean_at(alpha, samples[0])
    if len(samples) == 1 and low == high and not is_settled(2 * 0.5 ** samples[0].seeds, 1):
        return Estimate(float(value), np.nan, np.nan)  # too few identical runs for the sign test
    failed_share = np.isnan(values).mean(axis=1)
    could_fall = failed_share * (finished.mean - np.nanmin(values))
    could_rise = failed_share * (np.nanmax(values) - finished.mean)
    low = low - could_fall[0] - could_rise[1:].sum()
    high = high + could_rise[0] + could_fall[1:].sum()
    return Estimate(float(value), float(low), float(high))

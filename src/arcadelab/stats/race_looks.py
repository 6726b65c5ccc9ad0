"""When a race looks at its scores, and how much of the 5% error each look may use.

The error is spent over the looks as in Lan and DeMets (1983). What a look may use depends only on the looks before
it, except that the last takes all that is left. So raising `max_seeds` changes no level but the last.
"""

from functools import cache
from math import ceil, sqrt
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr

from arcadelab.stats.differences import Sample, is_settled, permutation_p_value, welch
from arcadelab.stats.intervals import ALPHA, Estimate, Floats

MAX_SEEDS = 20
FIRST_LOOK = 3
# The levels are exact for a known spread. With an estimated one the looks overlap less, so some error is held back.
SPENT = 0.047
# Half the error is spent by this many further seeds. Clear gaps need little of it, so it is saved for close ones.
HALF_SPENT = 50
EVERY_SEED_UNTIL = 20  # after which one more seed tells too little, and the looks are a tenth apart
GRID = 200


class Level(NamedTuple):
    seeds: int
    alpha: float  # two-sided: intervals of confidence 1 - alpha, one at each look, hold together 95% of the time


@cache
def levels(max_seeds: int = MAX_SEEDS) -> tuple[Level, ...]:
    """By numerical integration of a random walk between two boundaries (Armitage, McPherson and Rowe, 1969)."""
    from scipy.optimize import brentq  # slow to import, and most reports hold no race

    if max_seeds < 2:
        raise ValueError(f"max_seeds must be at least 2, not {max_seeds}.")
    found = []
    sums, chances = np.zeros(1), np.ones(1)  # where the walks are that have crossed no boundary yet
    seeds_before, spent_before = 0, 0.0
    for seeds in _seeds_at_looks(max_seeds):
        further = seeds - FIRST_LOOK + 1
        spent = SPENT if seeds == max_seeds else SPENT * further / (further + HALF_SPENT)
        step = sqrt(seeds - seeds_before)
        boundary = brentq(_overspent, 0, 10 * sqrt(seeds), args=(sums, chances, step, spent - spent_before))
        found.append(Level(seeds, float(2 * ndtr(-boundary / sqrt(seeds)))))

        edges = np.linspace(-boundary, boundary, GRID + 1)
        chances = np.diff(ndtr((edges[:, None] - sums) / step), axis=0) @ chances
        sums = (edges[:-1] + edges[1:]) / 2
        seeds_before, spent_before = seeds, spent
    return tuple(found)


def difference_at(alpha: float | Floats, first: Sample, second: Sample) -> tuple[Estimate, Any]:
    """Welch's interval at a look's level, and the uncorrected p-value. Fewer than two runs give no interval."""
    shares: Any = ALPHA / alpha  # Bonferroni's correction is the same arithmetic
    with np.errstate(invalid="ignore", divide="ignore"):
        (value, low, high), p_value = welch(first, second, shares)
    # With no spread the permutation test decides. It needs no correction: a later look passes it only if the first
    # that could has passed it too.
    no_spread = (first.variance == 0) & (second.variance == 0)
    certain = no_spread & is_settled(permutation_p_value(first.seeds, second.seeds), 1)
    return Estimate(value, np.where(certain, value, low), np.where(certain, value, high)), p_value


def mean_at(alpha: float, sample: Sample) -> Estimate:
    """Student's interval at a look's level: the difference from a zero that has no spread."""
    return difference_at(alpha, sample, Sample(0.0, 0.0, sample.seeds))[0]


def _seeds_at_looks(max_seeds: int) -> list[int]:
    looks, seeds = [], FIRST_LOOK
    while seeds < max_seeds:
        looks.append(seeds)
        seeds += ceil(seeds / 10) if seeds >= EVERY_SEED_UNTIL else 1
    return [*looks, max_seeds]


def _overspent(boundary: float, sums: Floats, chances: Floats, step: float, allowed: float) -> float:
    return float(2 * chances @ ndtr((sums - boundary) / step) - allowed)

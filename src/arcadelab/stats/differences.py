"""Whether two agents differ: Welch's test and interval, with Bonferroni's correction for a family of comparisons."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import binom, stdtr, stdtrit

from arcadelab.stats.intervals import ALPHA, Estimate

POWER = 0.8
MOST_SEEDS = 100  # beyond this, an estimate from a few seeds means nothing


class Sample(NamedTuple):
    """An agent's runs in brief. Numbers, or arrays of them."""

    mean: Any
    variance: Any
    seeds: Any


def is_settled(p_value: Any, family: int) -> Any:
    return p_value * family < ALPHA


def welch(first: Sample, second: Sample, family: int = 1) -> tuple[Estimate, Any]:
    """The difference of the means with its corrected interval, and its uncorrected p-value."""
    difference = np.subtract(first.mean, second.mean)
    error, freedom = _error_and_freedom(first, second)
    margin = stdtrit(freedom, 1 - ALPHA / family / 2) * error
    with np.errstate(invalid="ignore", divide="ignore"):
        p_value = 2 * stdtr(freedom, -abs(difference) / error)
    # Without any spread there is no t statistic. The exact permutation test still applies, and gives no interval.
    exact = np.where(difference == 0, 1.0, permutation_p_value(first.seeds, second.seeds))
    return Estimate(difference, difference - margin, difference + margin), np.where(error > 0, p_value, exact)[()]


def permutation_p_value(first_seeds: Any, second_seeds: Any) -> Any:
    """The chance that equal agents would leave all runs of one on one side of all runs of the other."""
    return 2 / binom(first_seeds + second_seeds, first_seeds)


def seeds_needed(first: Sample, second: Sample, family: int = 1) -> int | None:
    """Seeds per agent that would settle it 4 times in 5, were the gap and spread as seen. None: over MOST_SEEDS."""
    seeds = np.arange(min(first.seeds, second.seeds) + 1, MOST_SEEDS + 1)
    first, second = first._replace(seeds=seeds), second._replace(seeds=seeds)
    difference, p_value = welch(first, second, family)
    error, freedom = _error_and_freedom(first, second)
    reach = difference.high - difference.value + stdtrit(freedom, POWER) * error
    enough = np.where(error > 0, abs(difference.value) >= reach, is_settled(p_value, family))
    return int(seeds[enough][0]) if enough.any() else None


def _error_and_freedom(first: Sample, second: Sample) -> tuple[Any, Any]:
    one, other = np.divide(first.variance, first.seeds), np.divide(second.variance, second.seeds)
    with np.errstate(invalid="ignore", divide="ignore"):
        freedom = (one + other) ** 2 / (one**2 / (first.seeds - 1) + other**2 / (second.seeds - 1))
    return np.sqrt(one + other), freedom

"""Statistics across games. Each argument is a list with an array of runs per game, and games weigh the same."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.special import ndtri, stdtrit

from arcadelab.stats.intervals import ALPHA, Estimate, Floats, interquartile_mean


def pooled_interquartile_mean(games: Sequence[Floats]) -> Estimate:
    """With a t interval, from a jackknife that leaves out one run at a time within each game."""
    values = np.concatenate(games)
    seeds = np.array([len(runs) for runs in games])
    game_of = np.repeat(np.arange(len(games)), seeds)
    value = interquartile_mean(values, 1 / seeds[game_of])
    if seeds.min() < 2:
        return Estimate(value, np.nan, np.nan)
    weights = 1 / (seeds[game_of] - (game_of[:, None] == game_of))  # a row per run left out
    np.fill_diagonal(weights, 0)
    without_one = interquartile_mean(values, weights)
    variances = np.array([(count - 1) * without_one[game_of == game].var() for game, count in enumerate(seeds)])
    # The middle half often comes from one game, so its few runs, not all runs, set the degrees of freedom.
    margin = stdtrit(seeds.min() - 1, 1 - ALPHA / 2) * np.sqrt(variances.sum())
    return Estimate(value, value - margin, value + margin)


def share_above(games: Sequence[Floats], thresholds: Floats) -> Floats:
    """The performance profile: the share of runs above each threshold."""
    return np.mean([(runs > thresholds[:, None]).mean(axis=1) for runs in games], axis=0)


def probability_of_improvement(first: Sequence[Floats], second: Sequence[Floats]) -> Estimate:
    """The chance that a run of the first agent beats one of the second on a random game. A tie counts half."""
    games = list(zip(first, second, strict=True))
    value = float(np.mean([(np.sign(ours[:, None] - theirs).mean() + 1) / 2 for ours, theirs in games]))
    seeds = tuple((len(ours), len(theirs)) for ours, theirs in games)
    if min(map(min, seeds)) < 2:
        return Estimate(value, np.nan, np.nan)
    return Estimate(value, _lowest_chance(value, seeds), 1 - _lowest_chance(1 - value, seeds))


@cache
def _lowest_chance(seen: float, seeds: tuple[tuple[int, int], ...]) -> float:
    """A score interval with Hanley and McNeil's variance. Like Wilson's for a rate, it stays open at 0 and 1."""
    chance = np.linspace(0, seen, 2001)
    dependence = (1 - chance) / (2 - chance) + chance / (1 + chance)
    variance = sum(chance * (1 - chance) * (1 + ((m + n) / 2 - 1) * dependence) / (m * n) for m, n in seeds)
    plausible = seen - chance <= ndtri(1 - ALPHA / 2) * np.sqrt(variance) / len(seeds)
    return float(chance[plausible][0])

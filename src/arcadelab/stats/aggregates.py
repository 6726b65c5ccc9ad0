"""Statistics across games. Each argument is a list with an array of runs per game, and games weigh the same."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from scipy.special import ndtri, stdtrit

from arcadelab.stats.intervals import ALPHA, Estimate, Floats, mean_interval, run_variance, within

_MOST_RUNS_LEFT_OUT = 1000  # a jackknife's time grows with their square


def pooled_mean(games: Sequence[Floats]) -> Estimate:
    """With a t interval on Satterthwaite's degrees of freedom."""
    value = float(np.mean([runs.mean() for runs in games]))
    seeds = np.array([len(runs) for runs in games])
    if seeds.min() < 2:
        return Estimate(value, np.nan, np.nan)
    variances = _variances_of_the_mean(games)
    if not variances.any():
        return Estimate(value, value, value)
    return _around(value, variances, variances.sum() ** 2 / (variances**2 / (seeds - 1)).sum())


def pooled_median(games: Sequence[Floats]) -> Estimate:
    """Of the games' means. Each bound is the median of their own bounds, which errs on the wide side."""
    return Estimate(*np.median([mean_interval(runs) for runs in games], axis=0).tolist())


def optimality_gap(games: Sequence[Floats]) -> Estimate:
    """How far a run falls short of a score of 1, on average."""
    return within(pooled_mean([np.maximum(1 - runs, 0) for runs in games]), 0, np.inf)


def pooled_interquartile_mean(games: Sequence[Floats]) -> Estimate:
    """With a t interval, from a jackknife that leaves out one run at a time within each game."""
    seeds = np.array([len(runs) for runs in games])
    values = np.concatenate(games)
    order = np.argsort(values)
    values, game_of = values[order], np.repeat(np.arange(len(games)), seeds)[order]
    cut = len(values) // 4 / len(values)  # whole runs, as scipy.stats.trim_mean and so rliable cut them
    value = float(_trimmed_mean(values, 1 / seeds[game_of], cut))
    if seeds.min() < 2:
        return Estimate(value, np.nan, np.nan)
    if len(values) > _MOST_RUNS_LEFT_OUT:  # what the jackknife tends to (Yuen, 1974)
        ends = values[np.searchsorted((1 / seeds[game_of]).cumsum() / len(games), [cut, 1 - cut])]
        variances = _variances_of_the_mean([runs.clip(*ends) for runs in games]) / (1 - 2 * cut) ** 2
    else:
        weights = 1 / (seeds[game_of] - (game_of[:, None] == game_of))  # a row per run left out
        np.fill_diagonal(weights, 0)
        without_one = _trimmed_mean(values, weights, cut)
        variances = np.array([(count - 1) * without_one[game_of == game].var() for game, count in enumerate(seeds)])
    # The middle half often comes from one game, so its few runs, not all runs, set the degrees of freedom.
    return _around(value, variances, seeds.min() - 1)


# The four of Agarwal et al. (2021).
MEASURES: dict[str, Callable[[Sequence[Floats]], Estimate]] = {
    "mean": pooled_mean,
    "median": pooled_median,
    "iqm": pooled_interquartile_mean,
    "optimality_gap": optimality_gap,
}


def _trimmed_mean(ascending: Floats, weights: Floats, cut: float) -> Floats:
    upper_edges = np.clip(weights.cumsum(axis=-1) / weights.sum(axis=-1, keepdims=True), cut, 1 - cut)
    return np.diff(upper_edges, axis=-1, prepend=cut) @ ascending / (1 - 2 * cut)


def _variances_of_the_mean(games: Sequence[Floats]) -> Floats:
    """Each game's part."""
    return np.array([run_variance(runs) / len(runs) for runs in games]) / len(games) ** 2


def _around(value: float, variances: Floats, freedom: float) -> Estimate:
    margin = stdtrit(freedom, 1 - ALPHA / 2) * np.sqrt(variances.sum())
    return Estimate(value, value - margin, value + margin)


def share_above(games: Sequence[Floats], thresholds: Floats) -> Floats:
    """The performance profile: the share of runs above each threshold."""
    return np.mean([1 - np.searchsorted(np.sort(runs), thresholds, "right") / len(runs) for runs in games], axis=0)


def win_rates(agents: Sequence[Floats]) -> list[float]:
    """On one game, the chance that a run of each agent beats a run of a rival drawn at random. A tie counts half."""
    values = np.concatenate(agents)
    order = np.argsort(values)
    seeds = np.array([len(runs) for runs in agents])
    agents_below = np.append(0, np.repeat(1 / seeds, seeds)[order].cumsum())
    ascending = values[order]
    ranks = (
        (agents_below[ascending.searchsorted(runs, "left")] + agents_below[ascending.searchsorted(runs, "right")]) / 2
        for runs in agents
    )
    return [float((rank.mean() - 0.5) / (len(agents) - 1)) for rank in ranks]  # it wins half against itself


def probability_of_improvement(first: Sequence[Floats], second: Sequence[Floats]) -> Estimate:
    """The chance that a run of the first agent beats one of the second on a random game. A tie counts half."""
    games = list(zip(first, second, strict=True))
    value = float(np.mean([_share_won(ours, np.sort(theirs)) for ours, theirs in games]))
    seeds = tuple((len(ours), len(theirs)) for ours, theirs in games)
    if min(map(min, seeds)) < 2:
        return Estimate(value, np.nan, np.nan)
    return Estimate(value, _lowest_chance(value, seeds), 1 - _lowest_chance(1 - value, seeds))


def _share_won(ours: Floats, ascending: Floats) -> float:
    halves = ascending.searchsorted(ours, "left").sum() + ascending.searchsorted(ours, "right").sum()
    return float(halves / (2 * len(ours) * len(ascending)))


@cache
def _lowest_chance(seen: float, seeds: tuple[tuple[int, int], ...]) -> float:
    """A score interval with Hanley and McNeil's variance. Like Wilson's for a rate, it stays open at 0 and 1."""
    chance = np.linspace(0, seen, 2001)
    dependence = (1 - chance) / (2 - chance) + chance / (1 + chance)
    variance = sum(chance * (1 - chance) * (1 + ((m + n) / 2 - 1) * dependence) / (m * n) for m, n in seeds)
    plausible = seen - chance <= ndtri(1 - ALPHA / 2) * np.sqrt(variance) / len(seeds)
    return float(chance[plausible][0])

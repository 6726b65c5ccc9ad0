"""Rules that could name a leader from a fixed number of seeds. Each says whether one agent's runs beat a rival's."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import stdtr

from arcadelab.stats.differences import Sample, is_settled, welch
from arcadelab.stats.intervals import ALPHA, Floats, run_variance
from arcadelab.stats.leader import beats

Rule = Callable[[Floats, Floats], Any]


def _sample(runs: Floats) -> Sample:
    return Sample(runs.mean(axis=-1), run_variance(runs), runs.shape[-1])


def _welch(top: Floats, rival: Floats) -> Any:
    return beats(_sample(top), _sample(rival))[1]


def _all_pairs_of_six(top: Floats, rival: Floats) -> Any:
    return is_settled(welch(_sample(top), _sample(rival))[1], 15)


def _permutation(top: Floats, rival: Floats) -> Any:
    seeds = top.shape[-1]
    splits = np.array([np.isin(range(2 * seeds), chosen) for chosen in combinations(range(2 * seeds), seeds)])
    sums = np.concatenate([top, rival], axis=-1) @ splits.T
    return (sums >= sums[..., :1]).mean(axis=-1) < ALPHA / 2


def _larger_spread(top: Floats, rival: Floats) -> Any:
    first, second = _sample(top), _sample(rival)
    variance = np.maximum(first.variance, second.variance)
    return beats(first._replace(variance=variance), second._replace(variance=variance))[1]


def _no_overlap(top: Floats, rival: Floats) -> Any:
    return _welch(top, rival) & (top.min(axis=-1) > rival.max(axis=-1))


def _unseen_bad_run(top: Floats, rival: Floats) -> Any:
    worst = np.minimum(top, rival).min(axis=-1, keepdims=True)
    return _welch(top, rival) & _welch(np.concatenate([top, worst], axis=-1), rival)


def _skew_corrected(top: Floats, rival: Floats) -> Any:
    """Hall's (1992) transformation of the t statistic."""
    seeds = top.shape[-1]
    one, other = run_variance(top) / seeds, run_variance(rival) / seeds
    third = [((runs - runs.mean(axis=-1, keepdims=True)) ** 3).mean(axis=-1) / seeds**2 for runs in (top, rival)]
    with np.errstate(invalid="ignore", divide="ignore"):
        t = (top.mean(axis=-1) - rival.mean(axis=-1)) / np.sqrt(one + other)
        skew = (third[0] - third[1]) / (one + other) ** 1.5
        freedom = (seeds - 1) * (one + other) ** 2 / (one**2 + other**2)
    return stdtr(freedom, -(t + skew * t**2 / 3 + skew**2 * t**3 / 27 + skew / 6)) < ALPHA / 2


RULES: dict[str, Rule] = {
    "Rank verification by Welch's test (the rule)": _welch,
    "The same, corrected for all pairs of 6 agents": _all_pairs_of_six,
    "A permutation test": _permutation,
    "Both Welch's and a permutation test": lambda top, rival: _welch(top, rival) & _permutation(top, rival),
    "Welch's test with the larger spread for both": _larger_spread,
    "Welch's test with Hall's correction for skew": _skew_corrected,
    "Welch's test, and no run overlaps": _no_overlap,
    "Welch's test, also with one more run as bad as any seen": _unseen_bad_run,
}


def leaders(rule: Rule, scores: Floats) -> Any:
    """For each study the leader, or -1."""
    order = np.argsort(-scores.mean(axis=-1), axis=1)
    ranked = np.take_along_axis(scores, order[..., None], axis=1)
    top, rivals = np.broadcast_arrays(ranked[:, :1], ranked[:, 1:])
    return np.where(rule(top, rivals).all(axis=1), order[:, 0], -1)

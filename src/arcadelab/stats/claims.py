"""Judging a claim: a measure of one contender, less that of a rival if there is one, lies between two bounds."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from arcadelab.stats.contenders import Contender, processors_of, sample_of
from arcadelab.stats.differences import is_settled, permutation_p_value, welch
from arcadelab.stats.intervals import NO_ESTIMATE, Estimate, mean_interval, rate_difference
from arcadelab.stats.measures import OF_ONE_RUN, at_equal_cpu

_COSTS = ("cpu", "equal-cpu", "memory")
Obstacle = Literal["no runs", "one seed", "no spread", "not measured", "processors differ", "code differs"]


class Judgement(NamedTuple):
    verdict: Literal["supported", "contradicted", "not settled", "no verdict"]  # more seeds cannot change the last
    measured: Estimate
    seeds: int  # of the contender with fewer
    obstacle: Obstacle | None = None


def judge(measure: str, sides: Sequence[Contender], above: float | None, below: float | None) -> Judgement:
    """`sides` is the contender, or the contender and its rival."""
    seeds = min(side.seeds for side in sides)
    if not seeds:
        return Judgement("not settled", NO_ESTIMATE, seeds, "no runs")
    if _before_and_after_an_edit(sides[0], sides[-1]):
        return Judgement("no verdict", NO_ESTIMATE, seeds, "code differs")
    if measure in _COSTS and len(processors_of(sides)) > 1:
        return Judgement("no verdict", NO_ESTIMATE, seeds, "processors differ")
    measured = _estimate(measure, sides)
    value, low, high = measured
    if np.isnan(value):
        return Judgement("no verdict", NO_ESTIMATE, seeds, "not measured")
    if seeds == 1:
        return Judgement("not settled", measured, seeds, "one seed")
    if not low < high:
        if not _enough_without_spread(sides):
            return Judgement("not settled", measured, seeds, "no spread")
        low = high = value
    floor = -np.inf if above is None else above
    ceiling = np.inf if below is None else below
    if floor < low and high < ceiling:
        return Judgement("supported", measured, seeds)
    return Judgement("contradicted" if high < floor or low > ceiling else "not settled", measured, seeds)


def _before_and_after_an_edit(one: Contender, other: Contender) -> bool:
    return one.setup.game.kind == other.setup.game.kind and one.setup.code != other.setup.code


def _estimate(measure: str, sides: Sequence[Contender]) -> Estimate:
    if measure == "success":
        rate = sides[0].success if len(sides) == 1 else rate_difference(sides[0].success, sides[1].success)
        return Estimate(*(100 * part for part in rate))
    if measure == "score":
        return sides[0].score if len(sides) == 1 else welch(sides[0].sample, sides[1].sample)[0]
    values = at_equal_cpu(sides) if measure == "equal-cpu" else [side.per_run(OF_ONE_RUN[measure]) for side in sides]
    return mean_interval(values[0]) if len(sides) == 1 else welch(sample_of(values[0]), sample_of(values[1]))[0]


def _enough_without_spread(sides: Sequence[Contender]) -> bool:
    """Runs that all agree are not yet certainty. An exact test decides: of permutations for two, of signs for one."""
    if len(sides) == 1:
        return bool(is_settled(2 * 0.5 ** sides[0].seeds, 1))
    return bool(is_settled(permutation_p_value(sides[0].seeds, sides[1].seeds), 1))

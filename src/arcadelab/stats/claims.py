"""Judging a claim: a measure of one contender, less that of a rival if there is one, lies between two bounds."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from arcadelab.stats.contenders import Contender, possible_difference, processors_of, rule_of, sample_of
from arcadelab.stats.differences import is_settled, permutation_p_value, welch
from arcadelab.stats.intervals import (
    NO_ESTIMATE,
    Estimate,
    Floats,
    mean_interval,
    rate_difference,
    rate_interval,
    within,
)
from arcadelab.stats.measures import OF_ONE_RUN, at_equal_cpu
from arcadelab.stats.race_claims import ClaimVerdict, outcome_of, race_claim
from arcadelab.stats.race_looks import FIRST_LOOK
from arcadelab.stats.runs import RunData
from arcadelab.stats.settling import Need, ended_runs, entered

_COSTS = ("cpu", "equal-cpu", "memory")
_SCORES = ("score", "curve", "peak", "equal-cpu")
Obstacle = Literal["no runs", "one seed", "no spread", "not measured", "processors differ", "code differs"]


class Judgement(NamedTuple):
    verdict: ClaimVerdict | Literal["no verdict"]  # more seeds cannot change the last
    measured: Estimate
    seeds: int  # of the contender with fewer
    obstacle: Obstacle | None = None
    need: Need = Need(0, 0)  # of each side, under `seeds: auto`


def judge(
    measure: str, sides: Sequence[Contender], above: float | None, below: float | None, margin: float | None = None
) -> Judgement:
    """`sides` is the contender, or the contender and its rival."""
    seeds = min(side.seeds for side in sides)
    if not seeds:
        return Judgement("not settled", NO_ESTIMATE, seeds, "no runs")
    if _before_and_after_an_edit(sides[0], sides[-1]):
        return Judgement("no verdict", NO_ESTIMATE, seeds, "code differs")
    if measure in _COSTS and len(processors_of(sides)) > 1:
        return Judgement("no verdict", NO_ESTIMATE, seeds, "processors differ")
    if rule := rule_of(sides):
        return _judged_look_by_look(measure, sides, above, below, margin, rule.max_seeds)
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
    verdict = outcome_of(Estimate(value, low, high), above, below, margin)
    return Judgement(verdict, measured, seeds, _all_agree(verdict, measured, margin))


def _judged_look_by_look(
    measure: str,
    sides: Sequence[Contender],
    above: float | None,
    below: float | None,
    margin: float | None,
    max_seeds: int,
) -> Judgement:
    of_one_run = _of_one_run(measure, sides)
    values = [entered(side, of_one_run) for side in sides]
    interval = _rates_at if measure == "success" else None
    race = race_claim(*values, above=above, below=below, margin=margin, max_seeds=max_seeds, interval=interval)
    if race.outcome == "open":
        return Judgement("not settled", race.measured, race.used, need=Need(race.wanted or 0, max_seeds))
    if np.isnan(race.measured.value):
        return Judgement("no verdict", NO_ESTIMATE, race.used, "not measured")
    measured = _possible(race.measured, sides) if measure in _SCORES else race.measured
    obstacle = _all_agree(race.outcome, measured, margin)
    return Judgement(race.outcome, measured, race.used, obstacle, Need(race.used, race.used))


def _all_agree(verdict: ClaimVerdict, measured: Estimate, margin: float | None) -> Obstacle | None:
    return "no spread" if margin and verdict == "not settled" and not measured.low < measured.high else None


def _of_one_run(measure: str, sides: Sequence[Contender]) -> Callable[[RunData], float] | None:
    """None for the score, which comes with its test games' noise."""
    if measure == "success":
        return lambda run: 100 * np.nan_to_num(run.test_mean("success"))
    if measure == "equal-cpu":  # the first look's runs set the moment, so that later ones change no earlier value
        firsts = [run for side in sides for run in ended_runs(side)[:FIRST_LOOK] if run.status == "finished"]
        seconds = min((run.cost("cpu_seconds") for run in firsts), default=0.0)
        return lambda run: float(np.interp(seconds, *run.validation(against="cpu_seconds")))
    return OF_ONE_RUN.get(measure)


def _rates_at(percentages: Floats, alpha: float) -> Estimate:
    """A failed run counts as all lost for the lower end, and as all won for the upper."""
    rates = []
    for side in percentages / 100:
        low, high = (rate_interval(np.nan_to_num(side, nan=failed), alpha) for failed in (0.0, 1.0))
        rates.append(Estimate(np.nanmean(side), low.low, high.high))
    return Estimate(*(100 * float(part) for part in (rates[0] if len(rates) == 1 else rate_difference(*rates))))


def _possible(measured: Estimate, sides: Sequence[Contender]) -> Estimate:
    return within(measured, *sides[0].setup.score_range) if len(sides) == 1 else possible_difference(measured, *sides)


def _before_and_after_an_edit(one: Contender, other: Contender) -> bool:
    return one.setup.game.kind == other.setup.game.kind and one.setup.code != other.setup.code


def _estimate(measure: str, sides: Sequence[Contender]) -> Estimate:
    if measure == "success":
        rate = sides[0].success if len(sides) == 1 else rate_difference(sides[0].success, sides[1].success)
        return Estimate(*(100 * part for part in rate))
    if measure == "score":
        return sides[0].score if len(sides) == 1 else _possible(welch(sides[0].sample, sides[1].sample)[0], sides)
    values = at_equal_cpu(sides) if measure == "equal-cpu" else [side.per_run(OF_ONE_RUN[measure]) for side in sides]
    measured = mean_interval(values[0]) if len(sides) == 1 else welch(sample_of(values[0]), sample_of(values[1]))[0]
    return _possible(measured, sides) if measure in _SCORES else measured


def _enough_without_spread(sides: Sequence[Contender]) -> bool:
    """Runs that all agree are not yet certainty. An exact test decides: of permutations for two, of signs for one."""
    if len(sides) == 1:
        return bool(is_settled(2 * 0.5 ** sides[0].seeds, 1))
    return bool(is_settled(permutation_p_value(sides[0].seeds, sides[1].seeds), 1))

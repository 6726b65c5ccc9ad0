"""Contenders in a race: their runs as the rule takes them, and the seeds that it wants of each."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from arcadelab.stats.contenders import Contender
from arcadelab.stats.intervals import run_variance
from arcadelab.stats.race import Race
from arcadelab.stats.race_looks import FIRST_LOOK, levels
from arcadelab.stats.race_runs import Runs
from arcadelab.stats.runs import RunData


class Need(NamedTuple):
    """Totals of seeds for one contender."""

    now: int  # for the next look, or as used by the last
    most: int


def ended_runs(contender: Contender) -> list[RunData]:
    """In seed order, up to the first that is still to come. Those beyond it wait, whenever they finished."""
    in_order = sorted(contender.runs, key=lambda run: run.seed)
    return list(takewhile(lambda run: run.status in ("finished", "failed"), in_order))


def entered(contender: Contender, measure: Callable[[RunData], float] | None = None) -> Runs:
    """Its scores, or another measure, with NaN for each failed run."""
    runs = ended_runs(contender)
    if measure:
        return Runs([measure(run) if run.status == "finished" else np.nan for run in runs])
    scores = [run.score if run.status == "finished" else np.nan for run in runs]
    return Runs(scores, [_test_noise(run) for run in runs], [run.cost("cpu_seconds") for run in runs])


def _test_noise(run: RunData) -> float:
    games = run.test_games.get("score", np.empty(0))
    return float(run_variance(games) / len(games)) if len(games) > 1 else 0.0


def first_no_skill(contenders: Sequence[Contender]) -> float:
    """Random play's score, or the untrained networks', on the seeds of the first look. So later runs cannot move it."""
    firsts = {each: [run for run in ended_runs(each)[:FIRST_LOOK] if run.status == "finished"] for each in contenders}
    scores = [run.score for each, runs in firsts.items() if each.is_baseline for run in runs]
    if not scores:
        curves = (run.validation() for runs in firsts.values() for run in runs)
        scores = [y[0] for x, y in curves if len(x) and x[0] == 0]
    return float(np.mean(scores)) if scores else np.nan


def need_in(race: Race, name: str, max_seeds: int) -> Need:
    is_in = race.outcome == "open" and name in race.left
    return Need(levels(max_seeds)[len(race.looks)].seeds if is_in else race.used[name], race.most[name])

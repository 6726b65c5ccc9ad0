"""Proposing the next trial, and weighing the settings, both from the trials so far and from nothing else."""

import json
import math
import random
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
import optuna
from optuna.importance import PedAnovaImportanceEvaluator, get_param_importances
from optuna.samplers import BaseSampler, RandomSampler, TPESampler
from optuna.study import StudyDirection
from optuna.trial import TrialState, create_trial

from arcadelab.results.searches import TrialRecord
from arcadelab.study.schema import MOST_RUNS
from arcadelab.tuning.agent_search import AgentSearch
from arcadelab.tuning.settings import Search
from arcadelab.tuning.space import Dimension, Point, params_of

_RANDOM_START = 6  # trials before TPE takes over; Optuna's 10 would be most of a small search
_TPE_ATTEMPTS, _RANDOM_ATTEMPTS = 3, 30  # to find a point that has not been tried
_GOOD_SHARE = 0.25
FEWEST_FOR_IMPORTANCES = 8


def propose(search: Search, agent: AgentSearch, trials: Sequence[TrialRecord]) -> Point | None:
    """The recipe, and then points that have not been tried. None once there are no more."""
    if not trials:
        return agent.recipe_point
    tried = {_identity(trial.settings) for trial in trials}
    return next(
        (each for each in _offers(search, agent, trials) if _identity(agent.effective(each)) not in tried), None
    )


def points_left(agent: AgentSearch, tried: Sequence[Point]) -> float:
    """Infinite, unless the space is small enough for a grid."""
    points = {_identity(agent.effective(point)) for point in grid(agent.space, 0)}
    return len(points - {_identity(agent.effective(point)) for point in tried}) if points else math.inf


def _identity(point: Point) -> str:
    return json.dumps(point, sort_keys=True)


def _offers(search: Search, agent: AgentSearch, trials: Sequence[TrialRecord]) -> Iterator[Point]:
    # Seeding by the trial's number makes a continued search propose what an unbroken one would.
    seeds = np.random.SeedSequence([search.sampler_seed, len(trials)]).generate_state(_RANDOM_ATTEMPTS).tolist()
    if search.sampler == "tpe":
        for seed in seeds[:_TPE_ATTEMPTS]:
            sampler = TPESampler(n_startup_trials=_RANDOM_START, seed=seed)
            yield _ask(_evidence(agent.space, trials, sampler, with_cost=bool(search.cost)), agent.space)
    if search.sampler != "grid":
        for seed in seeds:
            yield _ask(optuna.create_study(sampler=RandomSampler(seed)), agent.space)
    yield from grid(agent.space, search.sampler_seed)


def _ask(study: optuna.Study, space: Sequence[Dimension]) -> Point:
    params = study.ask({each.name: each.distribution for each in space}).params
    return {each.name: each.from_optuna(params[each.name]) for each in space}


def grid(space: Sequence[Dimension], seed: int) -> list[Point]:
    """Every point of a small space, shuffled so that a part of it is a fair sample. Empty for any other space."""
    if math.prod(each.size or math.inf for each in space) > MOST_RUNS:
        return []
    names = [each.name for each in space]
    points = [dict(zip(names, values, strict=True)) for values in product(*(each.values for each in space))]
    random.Random(seed).shuffle(points)
    return points


def directions(with_cost: bool) -> list[StudyDirection]:
    return [StudyDirection.MAXIMIZE, StudyDirection.MINIMIZE] if with_cost else [StudyDirection.MAXIMIZE]


def _standing(trial: TrialRecord) -> tuple[float, float]:
    """A trial that went further is the better one, since scores at different steps do not compare."""
    return (-1, 0) if trial.value is None else (trial.curve[-1][0], trial.value)


def _evidence(
    space: Sequence[Dimension], trials: Sequence[TrialRecord], sampler: BaseSampler | None, *, with_cost: bool
) -> optuna.Study:
    """A study in memory whose values are ranks, so that pruned and diverged trials count as the poor ones they are."""
    study = optuna.create_study(directions=directions(with_cost), sampler=sampler)
    ranks = {each: rank for rank, each in enumerate(sorted(set(map(_standing, trials))))}
    worst_cost = 1 + max((trial.cost or 0 for trial in trials), default=0)
    for trial in trials:
        described: dict[str, Any] = params_of(trial.settings, space)
        if len(described["params"]) < len(trial.settings) or not trial.settings:
            continue  # the recipe, where it lies outside the space
        if trial.outcome == "running":
            study.add_trial(create_trial(state=TrialState.RUNNING, **described))
        else:
            values = [ranks[_standing(trial)], worst_cost if trial.cost is None else trial.cost]
            study.add_trial(create_trial(values=values[: 1 + with_cost], **described))
    return study


def importances(space: Sequence[Dimension], trials: Sequence[TrialRecord]) -> dict[str, float]:
    """How much the best quarter of the trials differs from all of them in each setting (PED-ANOVA), as shares."""
    ended = [trial for trial in trials if trial.outcome != "running"]
    study = _evidence(space, ended, None, with_cost=False)
    ranks = sorted((trial.value or 0 for trial in study.trials), reverse=True)
    # Where the best quarter ties with the worst trial, nothing sets it apart.
    if (
        len(space) < 2
        or len(ranks) < FEWEST_FOR_IMPORTANCES
        or ranks[math.ceil(_GOOD_SHARE * len(ranks)) - 1] == ranks[-1]
    ):
        return {}
    return get_param_importances(study, evaluator=PedAnovaImportanceEvaluator(target_quantile=_GOOD_SHARE))

"""Training the best trials and the recipe again on fresh seeds, as an ordinary study, and naming the winner."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from arcadelab.results.searches import CONFIRM, RECIPE_TRIAL, AgentTrials, Candidate, TrialRecord
from arcadelab.study.job import Job
from arcadelab.study.library import is_yaml_path
from arcadelab.study.plan import Plan, make_plan
from arcadelab.study_loop import carry_out_plan, survey
from arcadelab.tuning.agent_search import EntryPair, trial_label
from arcadelab.tuning.plan import SearchPlan
from arcadelab.tuning.scoring import marks_of, mean_curve, value_of
from arcadelab.tuning.trial_store import TrialStore
from arcadelab.workers.backlog import OnEdit
from arcadelab.workers.runner import Failure, Flags, Observer
from arcadelab.workers.stored_state import is_finished


def shortlist(record: AgentTrials, top: int) -> list[TrialRecord]:
    """The recipe, and the best of the other trials. With a cost, those on the Pareto front come first."""
    ranked = {trial.number: trial for trial in (*record.front, *record.complete) if trial.number != RECIPE_TRIAL}
    return [record.trials[RECIPE_TRIAL], *list(ranked.values())[:top]]


def _plan_of(plan: SearchPlan, pair: EntryPair) -> Plan:
    study = plan.study([pair], plan.search.confirm.seeds, plan.search.confirm.steps)
    return make_plan(study, plan.out / CONFIRM, source=plan.source, command=plan.command)


def check_confirmation(plan: SearchPlan, on_edit: OnEdit) -> None:
    """Before any trial runs, since the confirmation comes last."""
    for agent in plan.agents:
        survey(_plan_of(plan, agent.entries({}, trial_label(RECIPE_TRIAL))), on_edit)


def confirm(
    plan: SearchPlan, stores: Sequence[TrialStore], records: Sequence[AgentTrials], flags: Flags, observer: Observer
) -> list[Failure]:
    """Fills in each record's candidates and winner, and returns the failed runs."""
    candidates = []
    for store, record in zip(stores, records, strict=True):
        store.agent.refuse_edits()
        for trial in shortlist(record, plan.search.confirm.top) if record.complete else ():
            effort = 0 if trial.number == RECIPE_TRIAL else len(record.trials)
            own = _plan_of(plan, store.agent.entries(trial.settings, trial_label(trial.number), effort))
            candidates.append((record, trial, [_after_edits(job, store.harmless_edits) for job in own.jobs]))
    if not candidates:
        return []
    observer.note("Confirming the best trials and the recipe on fresh seeds.")
    seed_by_seed = [job for jobs in zip(*(jobs for *_, jobs in candidates), strict=True) for job in jobs]
    failures = carry_out_plan(replace(own, jobs=seed_by_seed), flags, observer).failures
    for record, trial, jobs in candidates:
        names = {"game": jobs[0].game.name, "agent": jobs[0].agent.name}
        record.candidates.append(Candidate(trial=trial.number, validation=_validation(plan, jobs), **names))
    for record in records:
        scores = {each.trial: each.validation for each in record.candidates if each.validation is not None}
        record.winner = max(scores, key=scores.__getitem__, default=None)  # the recipe is first, so it wins a tie
    return failures


def _after_edits(job: Job, edits: Sequence[str]) -> Job:
    return replace(job, context=job.context.model_copy(update={"harmless_edits": list(edits)}))


def _validation(plan: SearchPlan, jobs: Sequence[Job]) -> float | None:
    """Settings that fail on any seed cannot win: leaving that seed out would flatter them."""
    curve = mean_curve(jobs)
    whole = all(map(is_finished, jobs)) and len(curve) == len(marks_of(jobs[0]))
    return value_of(curve, plan.search.objective) if whole else None


def best_study(plan: SearchPlan, records: Sequence[AgentTrials]) -> dict[str, Any] | None:
    """The contents of best.yaml: each agent with its winning settings, on seeds that no choice has seen."""
    won = [
        (agent, each, each.winner) for agent, each in zip(plan.agents, records, strict=True) if each.winner is not None
    ]
    if not won:
        return None
    pairs = [agent.entries(record.trials[number].settings, "", len(record.trials)) for agent, record, number in won]
    confirmation, used = plan.search.confirm, {*plan.search.seeds, *plan.search.confirm.seeds}
    seeds = [seed for seed in range(len(confirmation.seeds) + len(used)) if seed not in used][: len(confirmation.seeds)]
    study = plan.study(pairs, len(seeds) if seeds[-1] < len(seeds) else seeds, confirmation.steps)
    for game in study["games"]:
        if is_yaml_path(game["game"]):
            game["game"] = Path(os.path.relpath(game["game"], plan.out.resolve())).as_posix()
    winners = ", ".join(f"{agent.name} {trial_label(number)}" for agent, _, number in won)
    head = {"name": f"{plan.search.name[:190]}-best", "description": f"Won the search's confirmation: {winners}"}
    return head | {key: value for key, value in study.items() if key not in head and value != {}}

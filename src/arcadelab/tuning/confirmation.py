"""Training the best trials and the recipe again on fresh seeds, as an ordinary study, and naming the winner."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from arcadelab.groups import grouped
from arcadelab.report.adapter import comparisons_of, names_in_study
from arcadelab.results.membership import Membership, read_membership
from arcadelab.results.reading import read_results
from arcadelab.results.searches import CONFIRM, RECIPE_TRIAL, AgentTrials, Candidate, TrialRecord, confirmation_folder
from arcadelab.running.run_list import survey
from arcadelab.running.study import carry_out_plan
from arcadelab.study.job import Job
from arcadelab.study.library import is_yaml_path
from arcadelab.study.plan import Plan, make_plan
from arcadelab.tuning.agent_search import AgentSearch, EntryPair, trial_label
from arcadelab.tuning.plan import SearchPlan
from arcadelab.tuning.scoring import marks_of, mean_curve, value_of
from arcadelab.tuning.trial_store import TrialStore
from arcadelab.workers.backlog import OnEdit
from arcadelab.workers.runner import Failure, Flags, Observer
from arcadelab.workers.stored_state import is_finished

_SEEDS_AFTER_A_RACE = 5  # in best.yaml


def shortlist(record: AgentTrials, top: int) -> list[TrialRecord]:
    """The recipe, and the best of the other trials. With a cost, those on the Pareto front come first."""
    ranked = {trial.number: trial for trial in (*record.front, *record.complete) if trial.number != RECIPE_TRIAL}
    return [record.trials[RECIPE_TRIAL], *list(ranked.values())[:top]]


def _plan_of(plan: SearchPlan, agent: AgentSearch, pair: EntryPair) -> Plan:
    confirmation = plan.search.confirm
    study = plan.study([pair], confirmation.possible_seeds, confirmation.steps)
    out = confirmation_folder(plan.out, agent.name, is_raced=bool(confirmation.settling))
    own = make_plan(study, out, source=plan.source, command=plan.command)
    # It takes over the runs of a confirmation that had the other kind of seeds.
    changes = {"seeds": confirmation.seeds, "settle": confirmation.settle, "reuse": [str(plan.out / CONFIRM)]}
    return replace(own, study=own.study.model_copy(update=changes))


def check_confirmation(plan: SearchPlan, on_edit: OnEdit) -> None:
    """Before any trial runs, since the confirmation comes last."""
    for agent in plan.agents:
        survey(_plan_of(plan, agent, agent.entries({}, trial_label(RECIPE_TRIAL))), on_edit)


@dataclass(frozen=True)
class _Shortlisted:
    record: AgentTrials
    trial: int
    plan: Plan  # of its own runs


def confirm(
    plan: SearchPlan, stores: Sequence[TrialStore], records: Sequence[AgentTrials], flags: Flags, observer: Observer
) -> list[Failure]:
    """Fills in each record's candidates and winner, and returns the failed runs."""
    shortlisted = []
    for store, record in zip(stores, records, strict=True):
        store.agent.refuse_edits()
        for trial in shortlist(record, plan.search.confirm.top) if record.complete else ():
            effort = 0 if trial.number == RECIPE_TRIAL else len(record.trials)
            own = _plan_of(plan, store.agent, store.agent.entries(trial.settings, trial_label(trial.number), effort))
            jobs = [_after_edits(job, store.harmless_edits) for job in own.jobs]
            shortlisted.append(_Shortlisted(record, trial.number, replace(own, jobs=jobs)))
    if shortlisted:
        observer.note("Confirming the best trials and the recipe on fresh seeds.")
    failures = []
    for together in grouped(shortlisted, lambda each: each.plan.out):
        seed_by_seed = [job for jobs in zip(*(each.plan.jobs for each in together), strict=True) for job in jobs]
        study = replace(together[0].plan, jobs=seed_by_seed)
        failures += carry_out_plan(study, flags, observer).failures
        counted = {study.out / run for run in (read_membership(study.out) or Membership()).runs}
        for each in together:
            jobs = [job for job in each.plan.jobs if job.folder in counted]
            game, agent = jobs[0].names
            candidate = Candidate(trial=each.trial, game=game, agent=agent, validation=_validation(plan, jobs))
            each.record.candidates.append(candidate)
        if study.study.settling:
            together[0].record.winner = _winner_of_the_race(study.out, together[0].record)
    for record in records if not plan.search.confirm.settling else ():
        scores = {each.trial: each.validation for each in record.candidates if each.validation is not None}
        record.winner = max(scores, key=scores.__getitem__, default=None)  # the recipe is first, so it wins a tie
    return failures


def _winner_of_the_race(out: Path, record: AgentTrials) -> int | None:
    """The recipe keeps its place for as long as it is in."""
    (comparison,) = comparisons_of(read_results([out]))
    if comparison.race is None or not comparison.race.left:
        return None
    trials = {(each.game, each.agent): each.trial for each in record.candidates}
    trial_of = {each.name: trials[names_in_study(each)] for each in comparison.learners}
    if RECIPE_TRIAL in map(trial_of.get, comparison.race.left):
        return RECIPE_TRIAL
    return trial_of[comparison.race.recommended or comparison.race.left[0]]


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
    confirmation, used = plan.search.confirm, {*plan.search.seeds, *plan.search.confirm.possible_seeds}
    count = len(confirmation.seeds) or _SEEDS_AFTER_A_RACE
    seeds = [seed for seed in range(count + len(used)) if seed not in used][:count]
    study = plan.study(pairs, len(seeds) if seeds[-1] < len(seeds) else seeds, confirmation.steps)
    for game in study["games"]:
        if is_yaml_path(game["game"]):
            game["game"] = Path(os.path.relpath(game["game"], plan.out.resolve())).as_posix()
    winners = ", ".join(f"{agent.name} {trial_label(number)}" for agent, _, number in won)
    head = {"name": f"{plan.search.name[:190]}-best", "description": f"Won the search's confirmation: {winners}"}
    return head | {key: value for key, value in study.items() if key not in head and value != {}}

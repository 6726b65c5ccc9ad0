"""Training the best trials and the recipe again on fresh seeds, as an ordinary study, and naming the winner."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from arcadelab.errors import InputError
from arcadelab.results.files import RECORD
from arcadelab.results.locks import locked
from arcadelab.results.record import read_record, write_record
from arcadelab.results.searches import CONFIRM, RECIPE_TRIAL, ArmRecord, Candidate, TrialRecord
from arcadelab.study.job import Job, Outcome
from arcadelab.study.library import is_yaml_path
from arcadelab.study.plan import make_plan
from arcadelab.tuning.arms import Arm, trial_label
from arcadelab.tuning.plan import SearchPlan
from arcadelab.tuning.scoring import marks_of, mean_curve, value_of
from arcadelab.workers.existing import state_of
from arcadelab.workers.runner import Observer, run_jobs


def shortlist(record: ArmRecord, top: int) -> list[TrialRecord]:
    """The recipe, and the best of the other trials. With a cost, those on the Pareto front come first."""
    ranked = {trial.number: trial for trial in (*record.front, *record.complete) if trial.number != RECIPE_TRIAL}
    return [record.trials[RECIPE_TRIAL], *list(ranked.values())[:top]]


def _jobs(plan: SearchPlan, arm: Arm, record: ArmRecord, trial: TrialRecord) -> list[Job]:
    effort = 0 if trial.number == RECIPE_TRIAL else len(record.trials)
    entrant, terms = arm.entrant(trial.settings, trial_label(trial.number), effort), plan.search.confirm
    study = plan.study([entrant], terms.seeds, terms.steps)
    return make_plan(study, plan.out / CONFIRM, source=plan.source, command=plan.command).jobs


def refuse_changed_confirmation(plan: SearchPlan) -> None:
    """Before any trial runs, since the confirmation comes last."""
    terms = plan.search.confirm
    for arm in plan.arms:
        study = plan.study([arm.entrant({}, trial_label(RECIPE_TRIAL), 0)], terms.seeds, terms.steps)
        for job in make_plan(study, plan.out / CONFIRM, source=plan.source).jobs:
            if (job.folder / RECORD).exists() and read_record(job.folder).budget != job.record.budget:
                raise InputError(f"{plan.source}: confirm.steps: has changed. Delete {plan.out / CONFIRM} first.")


def confirm(
    plan: SearchPlan, records: Sequence[ArmRecord], workers: int | None, scheduler: str | None, observer: Observer
) -> list[tuple[Job, Outcome]]:
    """Fills in each record's candidates and winner, and returns the failed runs."""
    entrants = [
        (record, trial, _jobs(plan, arm, record, trial))
        for arm, record in zip(plan.arms, records, strict=True)
        if record.complete
        for trial in shortlist(record, plan.search.confirm.top)
    ]
    if not entrants:
        return []
    observer.note("Confirming the best trials and the recipe on fresh seeds.")
    seed_by_seed = [job for jobs in zip(*(jobs for *_, jobs in entrants), strict=True) for job in jobs]
    with locked(plan.out / CONFIRM):
        failures = run_jobs(seed_by_seed, workers, scheduler, observer)
        for record, trial, jobs in entrants:
            names = {side: getattr(jobs[0].record, side).name for side in ("game", "agent")}
            record.candidates.append(Candidate(trial=trial.number, validation=_validation(plan, jobs), **names))
            _update_effort(jobs)
    for record in records:
        scores = {each.trial: each.validation for each in record.candidates if each.validation is not None}
        record.winner = max(scores, key=scores.__getitem__, default=None)  # the recipe is first, so it wins a tie
    return failures


def _validation(plan: SearchPlan, jobs: Sequence[Job]) -> float | None:
    """Settings that fail on any seed cannot win: leaving that seed out would flatter them."""
    curve = mean_curve(jobs)
    whole = all(state_of(job) == "finished" for job in jobs) and len(curve) == len(marks_of(jobs[0]))
    return value_of(curve, plan.search.objective) if whole else None


def _update_effort(jobs: Sequence[Job]) -> None:
    """A run that was confirmed before the search was lengthened now has more trials behind it."""
    for job in jobs:
        if state_of(job) == "finished":
            record, trials = read_record(job.folder), job.record.context.tuning_trials
            if record.context.tuning_trials != trials:
                record.context.tuning_trials = trials
                write_record(job.folder, record)


def best_study(plan: SearchPlan, records: Sequence[ArmRecord]) -> dict[str, Any] | None:
    """The contents of best.yaml: each agent with its winning settings, on seeds that no choice has seen."""
    won = [(arm, each, each.winner) for arm, each in zip(plan.arms, records, strict=True) if each.winner is not None]
    if not won:
        return None
    entrants = [arm.entrant(record.trials[number].settings, "", len(record.trials)) for arm, record, number in won]
    terms, used = plan.search.confirm, {*plan.search.seeds, *plan.search.confirm.seeds}
    seeds = [seed for seed in range(len(terms.seeds) + len(used)) if seed not in used][: len(terms.seeds)]
    study = plan.study(entrants, len(seeds) if seeds[-1] < len(seeds) else seeds, terms.steps)
    for game in study["games"]:
        if is_yaml_path(game["game"]):
            game["game"] = Path(os.path.relpath(game["game"], plan.out.resolve())).as_posix()
    winners = ", ".join(f"{arm.name} {trial_label(number)}" for arm, _, number in won)
    head = {"name": f"{plan.search.name[:190]}-best", "description": f"Won the search's confirmation: {winners}"}
    return head | {key: value for key, value in study.items() if key not in head and value != {}}

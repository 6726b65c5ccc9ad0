"""A search from where it stands to its end: trials, confirmation, best.yaml and the report."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from optuna.trial import TrialState

from arcadelab.report.build import build_report
from arcadelab.report.formats.spreadsheet import to_csv
from arcadelab.report.summary import summarize, write_summary
from arcadelab.report.tuning.sections import build_search_report
from arcadelab.report.wording import counted
from arcadelab.results import searches
from arcadelab.results.files import REPORT, SUMMARY
from arcadelab.results.locks import locked
from arcadelab.results.reading import read_results
from arcadelab.results.searches import CONFIRM, ArmRecord, SearchRecord
from arcadelab.results.trials import retire_trial, studies_without_trials, trial_folder
from arcadelab.tuning.confirmation import best_study, confirm, refuse_changed_confirmation
from arcadelab.tuning.coordinator import MOST_FAILURES_IN_A_ROW, Coordinator
from arcadelab.tuning.ledger import Ledger, stored_trials
from arcadelab.tuning.plan import SearchPlan
from arcadelab.tuning.sampling import importances, points_left
from arcadelab.workers.runner import Observer, open_pool


@dataclass(frozen=True)
class Finding:
    record: SearchRecord
    verdicts: list[str]
    errors: list[str]


def trials_so_far(plan: SearchPlan) -> list[int]:
    """For each arm. It writes nothing, and refuses a changed search."""
    if not (plan.out / searches.JOURNAL).is_file():
        return [0] * len(plan.arms)
    storage = searches.open_journal(plan.out, as_writer=False)
    counts = [len(stored_trials(plan, arm, storage)) for arm in plan.arms]
    refuse_changed_confirmation(plan)
    return counts


def carry_out_search(plan: SearchPlan, workers: int | None, scheduler: str | None, observer: Observer) -> Finding:
    with locked(plan.out):
        searches.refuse_newer_format(plan.out)
        trials_so_far(plan)  # before anything is written
        storage = searches.open_journal(plan.out, as_writer=True)
        ledgers = [Ledger(plan, arm, storage) for arm in plan.arms]
        for ledger in ledgers:  # a kill may have come between a trial's end and this
            for trial in ledger.trials:
                if trial.outcome != "running":
                    retire_trial(trial_folder(plan.out, ledger.arm.name, trial.number))
        given_up = _run_trials(plan, ledgers, workers, scheduler, observer)
        record = _describe(plan, ledgers)
        for ledger, arm in zip(ledgers, record.arms, strict=True):
            arm.importances = importances(ledger.arm.space, arm.trials)
            tried = [trial.settings for trial in arm.trials]
            if plan.search.sampler == "grid" and (left := points_left(ledger.arm, tried)):
                observer.note(f"{arm.name}: the whole grid and the recipe take {len(tried) + left} trials.")
        errors = [error for arm in record.arms for error in _errors(arm, arm.name in given_up)]
        if not given_up:
            failures = confirm(plan, record.arms, workers, scheduler, observer)
            errors += [f"{job.label} failed: {outcome.message}" for job, outcome in failures]
        _store(plan, record)
        searches.write_best(plan.out, best_study(plan, record.arms))
        return Finding(record, _report(plan), errors)


def _run_trials(
    plan: SearchPlan, ledgers: Sequence[Ledger], workers: int | None, scheduler: str | None, observer: Observer
) -> list[str]:
    """Returns the arms that were given up."""
    coordinator = Coordinator(plan, ledgers, observer, lambda: _store(plan, _describe(plan, ledgers)))
    if not coordinator.has_work:
        return []
    most_at_once = min(plan.search.most_trials * len(plan.search.seeds) * len(plan.arms), 1000)
    hungriest = max(plan.extreme_jobs, key=lambda job: job.memory_mb)
    with closing(open_pool([*plan.extreme_jobs, *[hungriest] * most_at_once], workers, scheduler, observer)) as pool:
        observer.started([], 0, pool.size)
        before = sum(len(ledger.trials) - len(ledger.unfinished) for ledger in ledgers)
        observer.note(
            f"Running trials, with {counted(pool.size, 'worker')}.{f' Ended before: {before}.' * bool(before)}"
        )
        _store(plan, _describe(plan, ledgers))
        try:
            for ledger in ledgers:
                ledger.set_unfinished(TrialState.RUNNING)
            coordinator.run(pool)
        except KeyboardInterrupt:
            # The interruption may have cut a write short, so the study is read afresh.
            storage = searches.open_journal(plan.out, as_writer=True)
            for arm in plan.arms:
                Ledger(plan, arm, storage).set_unfinished(TrialState.WAITING)
            raise
    return [ledger.arm.name for ledger in coordinator.given_up]


def _describe(plan: SearchPlan, ledgers: Sequence[Ledger]) -> SearchRecord:
    search = plan.search
    return SearchRecord(
        **search.model_dump(include={"name", "seeds", "sampler", "objective", "cost"}),
        command=plan.command,
        game=plan.game_name,
        steps=plan.steps,
        confirm_seeds=list(search.confirm.seeds),
        pruner=search.chosen_pruner,
        arms=[
            ArmRecord(name=each.arm.name, space=[one.axis for one in each.arm.space], trials=each.trials)
            for each in ledgers
        ],
    )


def _store(plan: SearchPlan, record: SearchRecord) -> None:
    searches.write_search(plan.out, record)
    searches.write_trials_table(plan.out, to_csv(searches.trials_table(record)))


def _errors(arm: ArmRecord, given_up: bool) -> list[str]:
    """A diverged or invalid trial is a result, unless there is no other."""
    wrong = [trial for trial in arm.trials if trial.outcome == "failed" or (trial.went_wrong and not arm.complete)]
    if not wrong:
        return []
    outcome, _ = Counter(trial.outcome for trial in wrong).most_common(1)[0]
    example = next(trial for trial in reversed(wrong) if trial.outcome == outcome)
    extent = (
        "every trial failed" if len(wrong) == len(arm.trials) else f"{len(wrong)} of {len(arm.trials)} trials failed"
    )
    stop = f", and {MOST_FAILURES_IN_A_ROW} in a row stopped the search" * given_up
    return [f"{arm.name}: {extent}{stop}. Trial {example.number}: {example.reason}"]


def _report(plan: SearchPlan) -> list[str]:
    folder, results = plan.out / CONFIRM, None
    if folder.is_dir() and studies_without_trials([folder]):
        results = read_results([folder])
        write_summary(summarize(results), folder / SUMMARY)
        build_report(results, folder / REPORT)
    return build_search_report([plan.out], results, plan.out / REPORT)

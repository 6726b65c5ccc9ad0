"""A search from where it stands to its end: trials, confirmation, best.yaml and the report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from optuna.trial import TrialState

from arcadelab.report.tuning.sections import build_search_report
from arcadelab.report.wording import counted
from arcadelab.results import searches
from arcadelab.results.files import REPORT
from arcadelab.results.locks import locked
from arcadelab.results.reading import read_results
from arcadelab.results.searches import CONFIRM, AgentTrials, SearchRecord
from arcadelab.results.trials import retire_trial, studies_without_trials, trial_folder
from arcadelab.study.job import Job
from arcadelab.tuning.confirmation import best_study, confirm
from arcadelab.tuning.coordinator import MOST_FAILURES_IN_A_ROW, Coordinator
from arcadelab.tuning.folder import set_search_aside, survey_search, write_best, write_search
from arcadelab.tuning.plan import SearchPlan
from arcadelab.tuning.sampling import importances, points_left
from arcadelab.tuning.trial_store import TrialStore
from arcadelab.workers.pools import Pool
from arcadelab.workers.runner import Flags, Observer, pool_for

_MOST_RUNS_AT_ONCE = 1000


@dataclass(frozen=True)
class Finding:
    record: SearchRecord
    verdicts: list[str]
    errors: list[str]


def carry_out_search(plan: SearchPlan, flags: Flags, observer: Observer) -> Finding:
    survey_search(plan, flags.on_edit)
    with pool_for(_largest_load(plan), flags, observer) as pool, locked(plan.out):
        assert pool is not None
        if survey_search(plan, flags.on_edit).is_stale:  # another command may have been at work until now
            observer.note(f"The search from before the edit is now kept in {set_search_aside(plan.out)}.")
        stores = _open_stores(plan)
        given_up = _run_trials(plan, stores, pool, observer)
        record = _describe(plan, stores)
        for store, agent in zip(stores, record.agents, strict=True):
            agent.importances = importances(store.agent.space, agent.trials)
            tried = [trial.settings for trial in agent.trials]
            if plan.search.sampler == "grid" and (left := points_left(store.agent, tried)):
                observer.note(f"{agent.name}: the whole grid and the recipe take {len(tried) + left} trials.")
        errors = [error for agent in record.agents for error in _errors(agent, agent.name in given_up)]
        pool.close()  # the confirmation has a pool of its own
        if not given_up:
            failures = confirm(plan, stores, record.agents, flags, observer)
            errors += [f"{job.label} failed: {outcome.message}" for job, outcome in failures]
        write_search(plan.out, record)
        write_best(plan.out, best_study(plan, record.agents))
        return Finding(record, _report(plan, observer), errors)


def _largest_load(plan: SearchPlan) -> list[Job]:
    """Runs that stand for the trials when the pool is sized."""
    most_at_once = min(plan.search.most_trials * len(plan.search.seeds) * len(plan.agents), _MOST_RUNS_AT_ONCE)
    hungriest = max(plan.extreme_jobs, key=lambda job: job.memory_mb)
    return [*plan.extreme_jobs, *[hungriest] * most_at_once]


def _open_stores(plan: SearchPlan) -> list[TrialStore]:
    if not (plan.out / searches.SEARCH).exists():  # it marks the folder as a search's, so it comes first
        write_search(plan.out, _describe(plan, []))
    storage = searches.open_storage(plan.out, as_writer=True)
    stores = [TrialStore(plan, agent, storage) for agent in plan.agents]
    for store in stores:  # a kill may have come between a trial's end and this
        for trial in store.trials:
            if trial.outcome != "running":
                retire_trial(trial_folder(plan.out, store.agent.name, trial.number))
    return stores


def _run_trials(plan: SearchPlan, stores: Sequence[TrialStore], pool: Pool, observer: Observer) -> list[str]:
    """Returns the agents that were given up."""
    coordinator = Coordinator(plan, stores, observer, lambda: write_search(plan.out, _describe(plan, stores)))
    if not coordinator.has_work:
        return []
    observer.started([], 0, pool.size)
    ended = sum(len(store.trials) - len(store.unfinished) for store in stores)
    before = f" Ended before: {ended}." if ended else ""
    observer.note(f"Running trials, with {counted(pool.size, 'worker')}.{before}")
    write_search(plan.out, _describe(plan, stores))
    try:
        for store in stores:
            store.set_unfinished(TrialState.RUNNING)
        coordinator.run(pool)
    except KeyboardInterrupt:
        # The interruption may have cut a write short, so the study is read afresh.
        storage = searches.open_storage(plan.out, as_writer=True)
        for agent in plan.agents:
            TrialStore(plan, agent, storage).set_unfinished(TrialState.WAITING)
        raise
    return [store.agent.name for store in coordinator.given_up]


def _describe(plan: SearchPlan, stores: Sequence[TrialStore]) -> SearchRecord:
    search = plan.search
    return SearchRecord(
        **search.model_dump(include={"name", "seeds", "sampler", "objective", "cost"}),
        command=plan.command,
        game=plan.game_name,
        steps=plan.steps,
        confirm_seeds=list(search.confirm.possible_seeds),
        is_raced=search.confirm.settling is not None,
        pruner=search.chosen_pruner,
        agents=[
            AgentTrials(name=each.agent.name, space=[one.axis for one in each.agent.space], trials=each.trials)
            for each in stores
        ],
    )


def _errors(agent: AgentTrials, given_up: bool) -> list[str]:
    """A diverged or invalid trial is a result, unless there is no other."""
    wrong = [trial for trial in agent.trials if trial.outcome == "failed" or (trial.went_wrong and not agent.complete)]
    if not wrong:
        return []
    outcome, _ = Counter(trial.outcome for trial in wrong).most_common(1)[0]
    example = next(trial for trial in reversed(wrong) if trial.outcome == outcome)
    extent = (
        "every trial failed"
        if len(wrong) == len(agent.trials)
        else f"{len(wrong)} of {len(agent.trials)} trials failed"
    )
    stop = f", and {MOST_FAILURES_IN_A_ROW} in a row stopped the search" if given_up else ""
    return [f"{agent.name}: {extent}{stop}. Trial {example.number}: {example.reason}"]


def _report(plan: SearchPlan, observer: Observer) -> list[str]:
    folder = plan.out / CONFIRM
    results = read_results([folder]) if folder.is_dir() and studies_without_trials([folder]) else None
    return build_search_report([plan.out], results, plan.out / REPORT, observer.drawing)

"""Keeping a pool busy with the runs of trials, until every agent has spent its budget."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from pathlib import Path

from arcadelab.errors import InputError
from arcadelab.results.privacy import private_values, scrubbed
from arcadelab.results.searches import RECIPE_TRIAL, TrialOutcome, TrialRecord
from arcadelab.results.trials import clear_trial, retire_trial, trial_folder
from arcadelab.study.job import Job, Outcome
from arcadelab.tuning.plan import SearchPlan
from arcadelab.tuning.sampling import propose
from arcadelab.tuning.scoring import cost_of, cpu_seconds_of, mean_curve, value_of
from arcadelab.tuning.trial_store import TrialStore
from arcadelab.workers.pools import Pool
from arcadelab.workers.runner import Observer, collect
from arcadelab.workers.stored_state import stored_state

MOST_FAILURES_IN_A_ROW = 5  # by then the fault is not in the settings, and more trials would only spend the budget


@dataclass(eq=False)
class _Active:
    store: TrialStore
    trial: TrialRecord
    jobs: list[Job] = field(default_factory=list)
    pause_at: int | None = None
    awaited: set[Path] = field(default_factory=set)
    retried: set[Path] = field(default_factory=set)
    mishap: Outcome | None = None


class Coordinator:
    def __init__(
        self, plan: SearchPlan, stores: Sequence[TrialStore], observer: Observer, on_trial_end: Callable[[], None]
    ) -> None:
        self._plan, self._observer, self._on_trial_end = plan, observer, on_trial_end
        self._left_over = [_Active(store, trial) for store in stores for trial in store.unfinished]
        self._open = list(stores)
        self._failures = dict.fromkeys(stores, 0)
        self._active: list[_Active] = []
        self._futures: dict[Future[Outcome], Job] = {}

    @property
    def has_work(self) -> bool:
        return bool(self._left_over) or any(map(self._has_budget, self._open))

    @property
    def given_up(self) -> list[TrialStore]:
        return [store for store, count in self._failures.items() if count >= MOST_FAILURES_IN_A_ROW]

    def run(self, pool: Pool) -> None:
        while True:
            while len(self._futures) < pool.size and (active := self._next_trial()):
                self._begin(active, pool)
            if not self._futures:
                return
            for job, outcome in collect(self._futures, self._observer):
                self._take(job, outcome, pool)

    def _has_budget(self, store: TrialStore) -> bool:
        search = self._plan.search
        if len(store.trials) >= search.most_trials or store in self.given_up:
            return False
        if search.cpu_seconds is None:
            return True
        under_way = [job for active in self._active if active.store is store for job in active.jobs]
        return sum(trial.cpu_seconds for trial in store.trials) + cpu_seconds_of(under_way) < search.cpu_seconds

    def _next_trial(self) -> _Active | None:
        """The agents take turns, so that a search stopped halfway has treated them alike."""
        if self._left_over:
            return self._left_over.pop(0)
        for store in sorted(filter(self._has_budget, self._open), key=lambda each: len(each.trials)):
            if (point := propose(self._plan.search, store.agent, store.trials)) is not None:
                store.agent.refuse_edits()
                clear_trial(self._plan.out, store.agent.name, len(store.trials))
                return _Active(store, store.add(point))
            self._open.remove(store)
            self._observer.note(f"{store.agent.name}: {len(store.trials)} trials cover the whole space.")
        return None

    def _begin(self, active: _Active, pool: Pool) -> None:
        self._active.append(active)
        try:
            active.jobs = self._plan.jobs(active.store.agent, active.trial.number, active.trial.settings)
        except InputError as error:
            self._end(active, "invalid", str(error).removeprefix(f"{self._plan.source}: space: ").partition(": ")[2])
            return
        self._advance(active, pool)

    def _advance(self, active: _Active, pool: Pool) -> None:
        """Send the trial's runs on to its next pause, but for those that got there before a kill."""
        active.pause_at = pause = active.store.next_pause(active.trial.number)
        for job in active.jobs:
            # The search as a whole has been checked for edits.
            is_finished = stored_state(job, edits_are_harmless=True).state == "finished"
            if not is_finished and not (pause and pause in dict(mean_curve([job]))):
                active.awaited.add(job.folder)
                self._submit(replace(job, pause_at=pause), pool)
        if not active.awaited:
            self._judge(active, pool)

    def _submit(self, job: Job, pool: Pool) -> None:
        self._futures[pool.submit(job)] = job

    def _take(self, job: Job, outcome: Outcome, pool: Pool) -> None:
        active = next(each for each in self._active if job.folder in each.awaited)
        if outcome.status in ("failed", "stopped") and job.folder not in active.retried:
            active.retried.add(job.folder)  # a worker that was killed once should not cost the search a trial
            self._submit(job, pool)
            return
        active.awaited.remove(job.folder)
        if outcome.status not in ("finished", "paused"):
            active.mishap = active.mishap or outcome
        if not active.awaited:
            self._judge(active, pool)

    def _judge(self, active: _Active, pool: Pool) -> None:
        if active.mishap:
            self._end(active, "diverged" if active.mishap.status == "diverged" else "failed", active.mishap.message)
            return
        goal = active.pause_at or self._plan.steps
        curve = [(mark, score) for mark, score in mean_curve(active.jobs) if mark <= goal]
        if goal not in dict(curve):
            self._end(active, "failed", "a validation has no finite score. Check the game's score.")
            return
        should_stop = active.store.report(active.trial.number, curve)
        if active.pause_at is None:
            self._end(active, "complete")
        elif should_stop:
            self._end(active, "pruned")
        else:
            self._advance(active, pool)

    def _end(self, active: _Active, outcome: TrialOutcome, reason: str = "") -> None:
        search, store, jobs = self._plan.search, active.store, active.jobs
        goal = active.pause_at or self._plan.steps
        curve = [(mark, score) for mark, score in mean_curve(jobs) if mark <= goal] if jobs else []
        result = {
            "outcome": outcome,
            "reason": scrubbed(reason, private_values((jobs or [store.agent.recipe])[0].record)),
            "curve": curve,
            "cpu_seconds": cpu_seconds_of(jobs),
            "value": value_of(curve, search.objective) if outcome in ("complete", "pruned") else None,
            "cost": cost_of(jobs, search.cost) if search.cost and outcome == "complete" else None,
        }
        trial = active.trial.model_copy(update=result)
        store.end(trial)
        retire_trial(trial_folder(self._plan.out, store.agent.name, trial.number))
        self._active.remove(active)
        self._failures[store] = self._failures[store] + 1 if outcome == "failed" else 0
        self._observer.note(_line(store.agent.name, trial))
        self._on_trial_end()


def _line(agent: str, trial: TrialRecord) -> str:
    name = f"{agent} trial {trial.number}" + (" (the recipe)" if trial.number == RECIPE_TRIAL else "")
    settings = ", ".join(f"{key}={value}" for key, value in trial.settings.items())
    if trial.value is None:
        return f"{name}: {trial.outcome} with {settings}: {trial.reason}"
    value = f"{trial.value:,.0f}" if abs(trial.value) >= 100 else f"{trial.value:.3g}"
    pruned = f"pruned at step {trial.curve[-1][0]:,}, " if trial.outcome == "pruned" else ""
    return f"{name}: {pruned}{value} with {settings}"

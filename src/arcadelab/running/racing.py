"""`seeds: auto`: run what the rule asks for, look, and go on until every question has its answer."""

from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path

from arcadelab.results.locks import is_locked
from arcadelab.running.race_state import Needs, RaceState
from arcadelab.running.run_list import RunList
from arcadelab.study.job import Job, Outcome
from arcadelab.study.plan import Plan
from arcadelab.workers.backlog import discard_run
from arcadelab.workers.pools import Pool
from arcadelab.workers.runner import Failure, Observer, collect


class Racing:
    """A worker that would be idle runs ahead. The rule never sees such a run until it asks for it."""

    def __init__(self, plan: Plan, pending: Sequence[Job], run_list: RunList, observer: Observer) -> None:
        self._run_list, self._observer = run_list, observer
        self._state = RaceState(plan)
        self._waiting = {job.folder: job for job in pending}
        self._futures: dict[Future[Outcome], Job] = {}
        self._retried: set[Path] = set()
        self._failures: list[Failure] = []
        self._ended = {job.folder for job in plan.jobs} - set(self._waiting)
        for job in plan.jobs:
            if job.folder in self._ended:
                self._state.add(job, failed=False)

    def run(self, pool: Pool | None) -> list[Failure]:
        needs = self._state.needs()
        is_over = self._has_all(needs)
        self._observer.started([], len(needs.needed) if is_over else 0, pool.size if pool else 0)
        while pool and not self._has_all(needs):
            self._hand_out(needs, pool)
            self._show(needs, pool.size)
            if ended := collect(self._futures, self._observer):
                for job, outcome in ended:
                    self._take(job, outcome)
                needs = self._state.needs()
        if pool and not is_over:
            self._show(needs, pool.size)  # the last look
            pool.close()  # whatever still runs has turned out not to be needed
        counted = {job.folder for job in needs.needed}
        unwanted = self._run_list.ahead - counted
        # A cluster does not wait for its workers to stop. What they still write is left for the next command.
        self._run_list.ahead = set(filter(is_locked, unwanted))
        for folder in unwanted - self._run_list.ahead:
            discard_run(folder)
        self._run_list.write(needs.needed, ended=True)
        return [(job, outcome) for job, outcome in self._failures if job.folder in counted]

    def _has_all(self, needs: Needs) -> bool:
        return all(job.folder in self._ended for job in needs.needed)

    def _hand_out(self, needs: Needs, pool: Pool) -> None:
        ready = [job.folder for job in (*needs.needed, *needs.possible) if job.folder in self._waiting]
        chosen = ready[: max(0, pool.size - len(self._futures))]
        self._run_list.ahead |= {folder for folder in chosen if not folder.exists()}
        self._run_list.ahead -= {job.folder for job in needs.needed}
        self._run_list.write(needs.needed, ended=False)  # first, so that it is known after a kill
        for job in map(self._waiting.pop, chosen):
            self._futures[pool.submit(job)] = job

    def _take(self, job: Job, outcome: Outcome) -> None:
        if outcome.status in ("failed", "stopped") and job.folder not in self._retried:
            self._retried.add(job.folder)  # a worker that was killed once should not count against the agent
            self._waiting[job.folder] = job
            return
        if outcome.status != "finished":
            self._failures.append((job, outcome))
        self._ended.add(job.folder)
        self._state.add(job, failed=outcome.status != "finished")

    def _show(self, needs: Needs, workers: int) -> None:
        left = [job for job in (*needs.needed, *needs.possible) if job.folder not in self._ended]
        seconds = self._state.seconds_for(left)
        self._observer.racing(needs.rows, len(left), seconds and seconds / workers)

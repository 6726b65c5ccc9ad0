"""Carrying out a plan: the runs that are not finished yet, several at a time."""

import math
from collections.abc import Collection, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing

from arcadelab.envs.compiling import compile_games
from arcadelab.errors import InputError
from arcadelab.machine.limits import cores
from arcadelab.study.job import Job, Outcome
from arcadelab.workers.capacity import workers_that_fit
from arcadelab.workers.existing import add_newer_settings, state_of
from arcadelab.workers.pools import ClusterPool, LocalPool, Pool

_SECONDS_BETWEEN_UPDATES = 0.5


class Observer:
    """Is told how a study is going. This one says nothing."""

    def note(self, message: str) -> None:
        pass

    def reused(self, count: int, folders: Sequence[str]) -> None:
        pass

    def started(self, jobs: Sequence[Job], skipped: int, workers: int) -> None:
        pass

    def running(self, jobs: Collection[Job]) -> None:
        """Called every moment, with the jobs that were handed out and have not come back."""

    def ended(self, job: Job, outcome: Outcome) -> None:
        pass


def open_pool(jobs: Sequence[Job], workers: int | None, scheduler: str | None, observer: Observer) -> Pool:
    """A pool in which the largest of these jobs fit together."""
    if workers is not None and workers < 1:
        raise InputError(f"--workers: should be 1 or more, not {workers}.")
    compile_games((job.record.game.kind, job.game) for job in jobs)
    if scheduler:
        return ClusterPool(scheduler)
    _refuse_missing_gpu(jobs)
    wanted = min(workers or cores(), len(jobs))
    size = workers_that_fit(jobs, wanted)
    if size < wanted:
        observer.note(f"Only {size} of these runs fit in memory at once.")
    return LocalPool(size)


def _refuse_missing_gpu(jobs: Sequence[Job]) -> None:
    needy = next((job for job in jobs if getattr(job.agent, "device", "") == "cuda"), None)
    if needy is not None:
        import torch

        if not torch.cuda.is_available():
            raise InputError(f"{needy.label}: device: torch finds no CUDA GPU here. Use auto.")


def collect(futures: dict[Future[Outcome], Job], observer: Observer) -> list[tuple[Job, Outcome]]:
    """Wait a moment, and take the jobs that have ended out of `futures`."""
    done, _ = wait(futures, _SECONDS_BETWEEN_UPDATES, FIRST_COMPLETED)
    ended = []
    for future in [each for each in futures if each in done]:
        try:
            outcome = future.result()
        except Exception as error:  # such as a cluster that is gone
            outcome = Outcome("failed", f"{type(error).__name__}: {error}. Run the same command again to go on.")
        ended.append((futures.pop(future), outcome))
        observer.ended(*ended[-1])
    observer.running(futures.values())
    return ended


def run_jobs(
    jobs: Sequence[Job], workers: int | None, scheduler: str | None, observer: Observer
) -> list[tuple[Job, Outcome]]:
    """Returns the failures. The caller holds the output folder."""
    states = [state_of(job) for job in jobs]
    pending = [job for job, state in zip(jobs, states, strict=True) if state != "finished"]
    for job, state in zip(jobs, states, strict=True):
        if state == "damaged":
            observer.note(f"{job.label}: one of its files is cut short, so the run is repeated.")
        if state == "finished":
            add_newer_settings(job)
    for job in {job.folder.parent: job for job in pending}.values():
        if getattr(job.agent, "learning_starts", -1) >= (job.record.budget.steps or math.inf):
            observer.note(f"warning: {job.record.agent.name} will not learn: its budget ends before learning_starts.")
    if not pending:
        observer.started([], len(jobs), 0)
        return []
    failures = []
    with closing(open_pool(pending, workers, scheduler, observer)) as pool:
        observer.started(pending, len(jobs) - len(pending), pool.size)
        futures = {pool.submit(job): job for job in pending}
        while futures:
            failures += [(job, outcome) for job, outcome in collect(futures, observer) if outcome.is_failure]
    return failures

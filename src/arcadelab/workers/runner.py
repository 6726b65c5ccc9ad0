"""Carrying out a plan: the runs that are not finished yet, several at a time."""

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, contextmanager
from dataclasses import dataclass

from arcadelab.envs.compiling import compile_games
from arcadelab.errors import InputError
from arcadelab.machine.limits import cores
from arcadelab.results.files import SET_ASIDE
from arcadelab.study.job import Job, Outcome
from arcadelab.workers.backlog import Backlog, OnEdit
from arcadelab.workers.capacity import workers_that_fit
from arcadelab.workers.pools import ClusterPool, LocalPool, Pool

_SECONDS_BETWEEN_UPDATES = 0.5

Failure = tuple[Job, Outcome]


@dataclass(frozen=True)
class Flags:
    """What a command says about carrying out its plan."""

    workers: int | None = None
    scheduler: str | None = None
    on_edit: OnEdit = "refuse"


def on_edit(*, retrain: bool, harmless_edit: bool) -> OnEdit:
    if retrain and harmless_edit:
        raise InputError("--retrain: contradicts --harmless-edit. Keep one.")
    return "retrain" if retrain else "harmless" if harmless_edit else "refuse"


class Observer:
    """Is told how a study is going. This one says nothing."""

    def note(self, message: str) -> None:
        pass

    def reused(self, count: int) -> None:
        pass

    def kept(self, others: Sequence[str]) -> None:
        """Of the runs in the folder that are no part of the study."""

    def started(self, jobs: Sequence[Job], skipped: int, workers: int) -> None:
        pass

    def running(self, jobs: Collection[Job]) -> None:
        """Called every moment, with the jobs that were handed out and have not come back."""

    def ended(self, job: Job, outcome: Outcome) -> None:
        pass

    def racing(self, rows: Sequence[Sequence[str]], runs_left: int, seconds_left: float | None) -> None:
        """Called every moment under `seeds: auto`, with each agent's place, and the most that is left to do."""

    def drawing(self, done: int, total: int) -> None:
        """Called as the report's figures are drawn."""


def open_pool(jobs: Sequence[Job], workers: int | None, scheduler: str | None, observer: Observer) -> Pool:
    """A pool in which the largest of these jobs fit together."""
    if workers is not None and workers < 1:
        raise InputError(f"--workers: should be 1 or more, not {workers}.")
    compile_games((job.game.kind, job.game.settings) for job in jobs)
    if scheduler:
        return ClusterPool(scheduler)
    _refuse_missing_gpu(jobs)
    wanted = min(workers or cores(), len(jobs))
    size = workers_that_fit(jobs, wanted)
    if size < wanted:
        observer.note(f"Only {size} of these runs fit in memory at once.")
    return LocalPool(size)


def _refuse_missing_gpu(jobs: Sequence[Job]) -> None:
    needy = next((job for job in jobs if getattr(job.agent.settings, "device", "") == "cuda"), None)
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


@contextmanager
def pool_for(jobs: Sequence[Job], flags: Flags, observer: Observer) -> Iterator[Pool | None]:
    """None if there is nothing to do, so that no cluster need be there."""
    if not jobs:
        yield None
        return
    with closing(open_pool(jobs, flags.workers, flags.scheduler, observer)) as pool:
        yield pool


def prepare(backlog: Backlog, observer: Observer) -> list[Job]:
    """Returns the pending jobs. The caller holds the output folder."""
    stale = sum(item.held.state == "stale" and not item.source for item in backlog.items)
    if stale:
        observer.note(f"Runs from before the edit, now kept in {SET_ASIDE}/: {stale}.")
    if reused := sum(item.is_reused for item in backlog.items):
        observer.reused(reused)
    for item in backlog.items:
        if item.found.state == "damaged":
            observer.note(f"{item.job.label}: {item.held.fault}, so the run is repeated.")
    for name in dict.fromkeys(job.agent.name for job in backlog.pending if job.cannot_learn):
        observer.note(f"warning: {name} will not learn: its budget ends before learning_starts.")
    return backlog.prepare()


def run_jobs(jobs: Sequence[Job], skipped: int, pool: Pool | None, observer: Observer) -> list[Failure]:
    observer.started(jobs, skipped, pool.size if pool else 0)
    futures = {pool.submit(job): job for job in jobs} if pool else {}
    failures = []
    while futures:
        failures += [(job, outcome) for job, outcome in collect(futures, observer) if outcome.is_failure]
    return failures

"""Where jobs go: to workers on this machine, or to a Dask cluster that shares the output folder."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from typing import Protocol

from arcadelab.errors import InputError
from arcadelab.results.record import RunRecord
from arcadelab.study.job import Job, Outcome
from arcadelab.workers.orders import Order
from arcadelab.workers.worker import Worker

_SECONDS_TO_CONNECT = 10


class Pool(Protocol):
    @property
    def size(self) -> int:
        """How many jobs can run at once now. A cluster's workers come and go."""

    def submit(self, job: Job) -> Future[Outcome]: ...

    def close(self) -> None:
        """Running jobs write a checkpoint and stop. Waiting jobs never start."""


class LocalPool:
    def __init__(self, size: int) -> None:
        self.size = size
        self._threads = ThreadPoolExecutor(size)
        self._workers: dict[int, Worker] = {}
        self._closing = threading.Event()

    def submit(self, job: Job) -> Future[Outcome]:
        return self._threads.submit(self._run, job)

    def _run(self, job: Job) -> Outcome:
        thread = threading.get_ident()
        if thread in self._workers and not self._workers[thread].is_alive:
            self._workers.pop(thread).close()
        if thread not in self._workers:
            self._workers[thread] = Worker()
        return self._workers[thread].run(Order.of(job), job.record, self._closing.is_set)

    def close(self) -> None:
        self._closing.set()
        try:
            self._threads.shutdown(cancel_futures=True)
        finally:  # a second Ctrl-C does not wait for the checkpoints
            for worker in list(self._workers.values()):
                worker.close()


class ClusterPool:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("--scheduler needs Dask. Install it with: pip install distributed") from None
        try:
            self._client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"--scheduler: cannot reach {address} ({error}). Start `dask scheduler` there.") from None
        self._executor = self._client.get_executor(pure=False)

    @property
    def size(self) -> int:
        """At least 1, so that a job is waiting for the first worker."""
        if self._client.status == "running":
            with suppress(OSError):  # the jobs' futures report a scheduler that is gone
                return max(1, sum(self._client.nthreads().values()))
        return 1

    def submit(self, job: Job) -> Future[Outcome]:
        job.folder.mkdir(parents=True, exist_ok=True)
        order = Order.of(replace(job, folder=job.folder.resolve()))
        future: Future[Outcome] = self._executor.submit(_run_on_dask_worker, order, job.record)
        return future

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


def _run_on_dask_worker(order: Order, record: RunRecord) -> Outcome:
    from distributed import get_worker

    if not order.folder.is_dir():
        return Outcome(
            "failed", f"a Dask worker cannot see {order.folder}. Put --out on a folder that all machines share."
        )
    dask_worker = get_worker()
    task = dask_worker.state.tasks[dask_worker.get_current_task()]
    # Dask cannot interrupt a task. It marks it, once the command that wanted it has gone.
    with closing(Worker()) as worker:
        outcome = worker.run(order, record, lambda: task.state == "cancelled")
    if outcome.status == "failed" and not order.working_folder.is_dir():
        advice = f"Its Dask worker cannot see {order.working_folder}. Keep your modules and data in a shared folder."
        return Outcome("failed", f"{outcome.message} {advice}")
    return outcome

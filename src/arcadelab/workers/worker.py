"""Carrying out jobs one after another, each in a process of its own with one thread."""

import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import cloudpickle
import psutil

from arcadelab.errors import InputError
from arcadelab.results.files import RECORD
from arcadelab.results.record import read_record, write_record
from arcadelab.study.job import Job, Outcome
from arcadelab.workers.launcher import kill_tree

_TICK_SECONDS = 0.1
_SECONDS_TO_CHECKPOINT = 20
ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"),
    "PYTHONUNBUFFERED": "1",
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
    "SDL_VIDEODRIVER": "dummy",
    "SDL_AUDIODRIVER": "dummy",
    # Otherwise glibc hands each update's large tensors back to the system, and faults them in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(128 * 2**20),
    # torch keeps compiled kernels for each batch size, and an evaluation's batch shrinks as its games end.
    **dict.fromkeys(("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"), "64"),
}


class Worker:
    """Unlike multiprocessing, it never imports the caller's script, and it works inside a Dask worker."""

    def __init__(self) -> None:
        self._complaints = tempfile.TemporaryFile()  # noqa: SIM115 (closed in `close`)
        command = [sys.executable, "-P", "-m", "arcadelab.workers.launcher", str(os.getpid())]
        self._launcher: Any = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._complaints,
            env=os.environ | ENVIRONMENT,
        )
        self._replies: queue.SimpleQueue[int | Outcome | None] = queue.SimpleQueue()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    @property
    def is_alive(self) -> bool:
        return self._launcher.poll() is None

    def _listen(self) -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(self._launcher.stdout))
        self._replies.put(None)

    def run(self, job: Job, should_stop: Callable[[], bool]) -> Outcome:
        """Once `should_stop`, the run has a few seconds to write a checkpoint."""
        message = {"folder": job.folder, "hang_seconds": job.options.hang_seconds, "import_path": sys.path}
        with suppress(OSError):  # a dead launcher is noticed below
            pickle.dump(message | {"job": cloudpickle.dumps(job)}, self._launcher.stdin)
            self._launcher.stdin.flush()
        outcome = self._wait(should_stop)
        if outcome.status == "failed" and should_stop():
            return Outcome("stopped")
        if outcome.status == "stopped" and not should_stop():
            outcome = Outcome("failed", "its process was stopped from outside. Run the same command again to go on.")
        if outcome.is_failure:
            _mark_as_failed(job, outcome.message)
        return outcome

    def _wait(self, should_stop: Callable[[], bool]) -> Outcome:
        pid, deadline = None, None
        while True:
            with suppress(queue.Empty):
                reply = self._replies.get(timeout=_TICK_SECONDS)
                if isinstance(reply, Outcome):
                    if reply.status == "stopped":
                        time.sleep(3 * _TICK_SECONDS)  # a signal to the whole group may reach the owner a moment later
                    return reply
                if reply is None:
                    return self._lost()
                pid = reply
            if should_stop():
                deadline = deadline or time.monotonic() + _SECONDS_TO_CHECKPOINT
                if pid is None or time.monotonic() > deadline:
                    self.kill()
                else:
                    with suppress(psutil.NoSuchProcess):
                        psutil.Process(pid).terminate()

    def _lost(self) -> Outcome:
        status = self._launcher.wait()
        self._complaints.seek(0)
        last_words = self._complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
        cause = "was killed" if status < 0 else f"exited ({last_words})"
        return Outcome("failed", f"its worker {cause}. Run the same command again to go on.")

    def kill(self) -> None:
        if self.is_alive:
            kill_tree(self._launcher.pid)

    def close(self) -> None:
        self.kill()
        self._launcher.wait()
        self._listener.join()
        for file in (self._launcher.stdin, self._launcher.stdout, self._complaints):
            with suppress(OSError):
                file.close()


def _mark_as_failed(job: Job, message: str) -> None:
    with suppress(OSError, InputError):  # on a full disk the message still reaches the terminal
        record = read_record(job.folder) if (job.folder / RECORD).exists() else job.record
        if record.status != "finished":
            write_record(job.folder, record.model_copy(update={"status": "failed", "error": message}))

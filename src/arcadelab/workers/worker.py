"""Carrying out jobs one after another, each in a process of its own with one thread."""

import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from arcadelab.errors import InputError
from arcadelab.results.files import RECORD
from arcadelab.results.record import RunRecord, read_record, write_record
from arcadelab.study.job import Outcome
from arcadelab.workers.launcher import STARTED, kill_tree
from arcadelab.workers.orders import Order

_TICK_SECONDS = 0.1
_SECONDS_TO_CHECKPOINT = 20
ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"),
    "PYTHONUNBUFFERED": "1",
    "PYTORCH_NVML_BASED_CUDA_CHECK": "1",  # otherwise a library that only looks for a GPU spoils CUDA for the forks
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
        self._replies: queue.SimpleQueue[str | Outcome | None] = queue.SimpleQueue()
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

    def run(self, order: Order, record: RunRecord, should_stop: Callable[[], bool]) -> Outcome:
        """Once `should_stop`, the run has a few seconds to write a checkpoint. `record` is the job's."""
        stop_file = Path(tempfile.gettempdir()) / f"arcadelab-stop-{uuid.uuid4().hex}"
        with suppress(OSError):  # a dead launcher is noticed below
            pickle.dump((order, stop_file), self._launcher.stdin)
            self._launcher.stdin.flush()
        try:
            outcome = self._wait(should_stop, stop_file)
        finally:
            stop_file.unlink(missing_ok=True)
        if outcome.status == "failed" and should_stop():
            return Outcome("stopped")
        if outcome.status == "stopped" and not should_stop():
            outcome = Outcome("failed", "its process was stopped from outside. Run the same command again to go on.")
        if outcome.is_failure:
            _mark_as_failed(order.folder, record, outcome.message)
        return outcome

    def _wait(self, should_stop: Callable[[], bool], stop_file: Path) -> Outcome:
        has_started, deadline = False, None
        while True:
            with suppress(queue.Empty):
                reply = self._replies.get(timeout=_TICK_SECONDS)
                if isinstance(reply, Outcome):
                    if reply.status == "stopped":
                        time.sleep(3 * _TICK_SECONDS)  # a signal to the whole group may reach the owner a moment later
                    return reply
                if reply is None:
                    return self._lost()
                has_started = reply == STARTED
            if should_stop():
                deadline = deadline or time.monotonic() + _SECONDS_TO_CHECKPOINT
                if not has_started or time.monotonic() > deadline:
                    self.kill()
                else:
                    with suppress(OSError):  # on a full disk the deadline ends the run
                        stop_file.touch()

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


def _mark_as_failed(folder: Path, record: RunRecord, message: str) -> None:
    with suppress(OSError, InputError):  # on a full disk the message still reaches the terminal
        if (folder / RECORD).exists():
            record = read_record(folder)
        if record.status != "finished":
            write_record(folder, record.model_copy(update={"status": "failed", "error": message}))

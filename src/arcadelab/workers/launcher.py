"""The program behind a `Worker`: it loads the libraries once, and gives each job a fresh process.

Orders arrive on standard input, each with the name of a file whose appearance asks the run to stop: Windows has no
signal that one process can send and another catch. For each, STARTED and then its outcome leave on standard output.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

import psutil

from arcadelab.machine import stop_signals
from arcadelab.results.files import WORKER_LOG
from arcadelab.study.job import Outcome
from arcadelab.workers.orders import Order

STARTED = "started"
_AGAIN = "again"
_TICK_SECONDS = 0.1
_SECONDS_FOR_A_LOST_WORKER_TO_GO = 30
_SIGNALS = stop_signals()
# Elsewhere fork is missing or unsafe, and each run loads the libraries itself.
_PROCESSES: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


class _Link:
    """What the launcher shares with the process of its current run."""

    def __init__(self) -> None:
        self.heartbeat = _PROCESSES.RawValue("q")
        self.stop = _PROCESSES.RawValue("b")


def _load_libraries() -> None:
    usual = gc.get_threshold()
    gc.set_threshold(50_000)  # the default spends a tenth of this time on finding no garbage
    import torch

    import arcadelab.training.run  # noqa: F401
    from arcadelab.agents.warming import warm_up

    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    warm_up()
    gc.freeze()
    gc.set_threshold(*usual)


def _load_from_the_cache(replies: int) -> None:
    """Where kernels had to be compiled, this process starts again, or the compiler's memory would be in each run's."""
    from numba.core.event import install_recorder

    with install_recorder("numba:compile") as compilations:
        _load_libraries()
    if compilations.buffer and _AGAIN not in sys.argv:
        sys.stdout.flush()
        os.dup2(replies, sys.stdout.fileno())
        os.execv(sys.executable, [*sys.orig_argv, _AGAIN])


def _exit_with_the_launcher() -> None:
    launcher = multiprocessing.parent_process()
    assert launcher is not None
    launcher.join()
    os._exit(1)


def _run(order: Order, link: _Link, outcomes: Any) -> None:
    def stop(*_: Any) -> None:
        link.stop.value = True

    for number in _SIGNALS:
        signal.signal(number, stop)
    threading.Thread(target=_exit_with_the_launcher, daemon=True).start()
    if _PROCESSES.get_start_method() == "spawn":
        _load_libraries()
    from arcadelab.results.locks import locked
    from arcadelab.training.run import carry_out, describe

    def should_stop() -> bool:
        link.heartbeat.value += 1
        return bool(link.stop.value)

    try:
        order.stand_in_for_the_caller()
        with (
            locked(order.folder, _SECONDS_FOR_A_LOST_WORKER_TO_GO),
            (order.folder / WORKER_LOG).open("a") as log,
        ):
            os.dup2(log.fileno(), sys.stdout.fileno())
            os.dup2(log.fileno(), sys.stderr.fileno())
            outcome = carry_out(order.job(), should_stop)
    except Exception as error:
        outcome = Outcome("failed", describe(error))
    outcomes.send(outcome)


def kill_tree(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        top = psutil.Process(pid)
        for process in (*top.children(recursive=True), top):
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _supervise(
    run: Any, link: _Link, outcomes: Any, hang_seconds: float, stop_file: Path, owner: psutil.Process
) -> Outcome:
    # Ticks are counted, not timed, so that a laptop's sleep is no hang.
    beats, quiet_ticks = 0, 0
    while not wait([outcomes, run.sentinel], _TICK_SECONDS):
        if not _is_alive(owner):
            kill_tree(run.pid)
            os._exit(1)  # nobody waits for a reply, and a plain exit unloads torch first
        if stop_file.exists():
            link.stop.value = True
        quiet_ticks = quiet_ticks + 1 if link.heartbeat.value == beats else 0
        beats = link.heartbeat.value
        if quiet_ticks * _TICK_SECONDS > hang_seconds:
            reason = f"it took no step for {hang_seconds:g} seconds. Check the environment, or raise hang_seconds."
            return Outcome("failed", reason)
    if outcomes.poll():
        outcome: Outcome = outcomes.recv()
        run.join(1)
        return outcome
    run.join()
    cause = f"was killed by {signal.Signals(-run.exitcode).name}" if run.exitcode < 0 else f"exited ({run.exitcode})"
    return Outcome("failed", f"its process {cause}, perhaps for lack of memory. Run the same command again to go on.")


def main() -> None:
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_IGN)  # the runs take them, and the owner decides when this process ends
    owner = psutil.Process(int(sys.argv[1]))
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb", buffering=0)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what libraries print is no reply
    if _PROCESSES.get_start_method() == "fork":
        _load_from_the_cache(replies.fileno())
    link = _Link()
    while sys.stdin.buffer.peek(1) and _is_alive(owner):  # type: ignore[union-attr]
        order, stop_file = pickle.load(sys.stdin.buffer)
        link.stop.value = False
        outcomes, sender = _PROCESSES.Pipe(duplex=False)
        run = _PROCESSES.Process(target=_run, args=(order, link, sender))
        run.start()
        try:
            pickle.dump(STARTED, replies)
            outcome = _supervise(run, link, outcomes, order.hang_seconds, stop_file, owner)
        finally:
            if run.is_alive():
                kill_tree(run.pid)
            run.join()
        for resource in (run, outcomes, sender):
            resource.close()
        pickle.dump(outcome, replies)


if __name__ == "__main__":
    main()
    os._exit(0)  # unloading torch takes most of a second

"""Wall time of a study of equal runs, with two workers against one."""

import subprocess
import sys
import time
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.timing import saving

STUDY = ["quickstart", "--set", "agents=[ppo]", "--set", "seeds=2", "--set", "steps=3e6"]


def _seconds(workers: int) -> float:
    with TemporaryDirectory() as out:
        command = [sys.executable, "-m", "arcadelab", "run", *STUDY, "--workers", str(workers), "--out", out]
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start


def measure() -> list[dict[str, Any]]:
    """The whole command, with its start, videos and report."""
    two, one = _seconds(2), _seconds(1)
    what = "Two workers against one: two `ppo` runs of 3M steps, the whole command"
    return [saving(what, two, one, "s", 1.8)]

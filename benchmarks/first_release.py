"""Running a built-in study as it is now, and as the first release had it, with the same libraries."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from arcadelab import load_results
from benchmarks.peers import ROOT

COMMIT = "9ef6805"


@contextmanager
def checked_out() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        parts = ["src", "envs", "experiments", "tuning", "pyproject.toml"]
        archive = subprocess.run(["git", "archive", COMMIT, *parts], cwd=ROOT, capture_output=True, check=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        yield Path(folder)


def run(checkout: Path, study: str, out: Path, *settings: str) -> tuple[float, pd.DataFrame]:
    """The command's wall time, and a row for each run of a learner. A brief study first fills numba's cache."""

    def seconds(folder: Path, *changes: str) -> float:
        command = [sys.executable, "-m", "arcadelab", "run", study, "--out", str(folder), "--workers", "2"]
        command += [word for change in changes for word in ("--set", change)]
        environment, start = os.environ | {"PYTHONPATH": str(checkout / "src")}, time.perf_counter()
        subprocess.run(command, cwd=checkout, env=environment, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    with TemporaryDirectory() as scratch:
        seconds(Path(scratch), "seeds=1", "steps=12000", "reuse=[]")
    wall = seconds(out, "reuse=[]", *settings)
    return wall, load_results(out, "runs").query("agent != 'random'")

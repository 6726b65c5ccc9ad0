"""Names and safe writes for the files of a study."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

RECORD = "run.json"
EVALUATIONS = "evaluations.csv"
PROGRESS = "progress.csv"
MONITOR = "monitor.csv"
MODEL = "model.zip"
VIDEO = "video.mp4"
TENSORBOARD = "tensorboard"
CHECKPOINTS = "checkpoints"
WORKER_LOG = "worker.log"
SUMMARY = "summary.csv"
VERDICTS = "verdicts.csv"
CLAIMS = "claims.json"
REPORT = "report"
STUDY_RUNS = "study-runs.json"
RUN_TABLE = "runs.jsonl"
SET_ASIDE = "set-aside"

_WAITS_FOR_A_READER = (0.001, 0.004, 0.02, 0.075, 0.2, 0.2, 0.5)  # seconds
_LONGEST_NAME = 80
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def safe_name(name: str) -> str:
    """A file name for any text. Plain names stay as they are; others gain a hash, so that no two collide."""
    plain = re.sub(r"[^A-Za-z0-9_.,=+-]+", "_", name).strip("._=+,-")[:_LONGEST_NAME]
    if plain and plain == name and not _RESERVED_ON_WINDOWS.match(name):
        return name
    return f"{plain.replace('.', '_') or 'name'}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def run_folder(out: Path, game: str, agent: str, seed: int) -> Path:
    return out / "runs" / safe_name(game) / safe_name(agent) / f"seed-{seed}"


def is_set_aside(relative: Path) -> bool:
    return any(first == SET_ASIDE and second.isdecimal() for first, second in pairwise(relative.parts))


@contextmanager
def atomic_write(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """Readers see the old file or the whole new one. With `durable`, that also holds after a power cut."""
    partial = path.with_name(f"{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        _replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def _replace(new: Path, old: Path) -> None:
    """Windows refuses to replace a file while another program has it open."""
    for seconds in _WAITS_FOR_A_READER:
        try:
            new.replace(old)
            return
        except PermissionError:
            time.sleep(seconds)
    shutil.copyfile(new, old)  # a reader that keeps it open still lets it be written in place

"""Copying a run to another folder."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from arcadelab.results.files import EVALUATIONS, MODEL, MONITOR, PROGRESS, VIDEO
from arcadelab.results.record import RunRecord, write_record

FOR_A_REPORT = (EVALUATIONS, PROGRESS)
WHOLE_RUN = (*FOR_A_REPORT, MONITOR, MODEL, VIDEO)


def copy_run(source: Path, target: Path, record: RunRecord, names: Sequence[str]) -> None:
    """The record goes last, so a copy that is interrupted does not count as a run."""
    target.mkdir(parents=True, exist_ok=True)
    for name in names:
        # A link in a stranger's folder could point at any of the user's files.
        if (source / name).is_file() and not (source / name).is_symlink():
            shutil.copyfile(source / name, target / name)
    write_record(target, record)

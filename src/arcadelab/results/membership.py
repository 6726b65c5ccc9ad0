"""study-runs.json: which runs of a folder belong to its study as that is now written."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from arcadelab.results.files import STUDY_RUNS, is_set_aside
from arcadelab.results.storage import RunFiles, find_runs
from arcadelab.results.versioned import read_versioned

_FORMAT = 2
_LARGEST_BYTES = 16 * 2**20


class Settling(BaseModel):
    max_seeds: int = Field(ge=3, le=1000)
    margin: Annotated[float, Field(ge=0)] | Annotated[str, Field(pattern=r"^[\d.eE+-]+%$")]


class Membership(BaseModel):
    format: int = _FORMAT
    source: str = ""  # the path from the folder to the study's file, if it has one
    runs: list[str] = []  # their paths in the folder
    ended: bool = False  # every one of them has been carried out
    settle: Settling | None = None  # with `seeds: auto`
    ahead: list[str] = []  # runs that an idle worker began before they were asked for
    verdict_seen_at: dict[str, int] = {}  # by a contender's folder, its seeds when the study first ended

    def to_json(self) -> bytes:
        return self.model_dump_json(indent=1).encode() + b"\n"


def read_membership(out: Path) -> Membership | None:
    """None for a folder of format 1, all of whose runs count."""
    if not os.path.exists(out / STUDY_RUNS):  # noqa: PTH110 (Path.exists raises on an overlong name)
        return None
    fix = "Delete it, and run the study again."
    return read_versioned(out / STUDY_RUNS, Membership, _FORMAT, _LARGEST_BYTES, fix)


@dataclass
class Contents:
    members: list[RunFiles] = field(default_factory=list)
    others: list[RunFiles] = field(default_factory=list)  # kept from the study as it was written earlier
    missing: list[Path] = field(default_factory=list)  # members that had a run.json, and have none now
    studies: dict[Path, Membership] = field(default_factory=dict)  # by their folders


def contents_of(top: Path) -> Contents:
    """Of the study in a folder, or else of all studies below it."""
    contents, runs = Contents(), find_runs(top, with_set_aside=True)
    lists = [top / STUDY_RUNS] if (top / STUDY_RUNS).is_file() else sorted(top.rglob(STUDY_RUNS))
    studies = {path.parent: read_membership(path.parent) or Membership() for path in lists}
    contents.studies = studies
    ahead = {out / run for out, study in studies.items() for run in study.ahead}
    listed = {out / run: study for out, study in studies.items() for run in study.runs}
    for run in runs:
        if run.folder in ahead:
            continue
        in_a_study = any(parent in studies for parent in run.folder.parents)
        if is_set_aside(run.folder.relative_to(top)) or (in_a_study and run.folder not in listed):
            contents.others.append(run)
        else:
            contents.members.append(run)
    present = {run.folder for run in runs}
    for folder, study in listed.items():
        if folder not in present and (study.ended or any(folder.glob("*.zip"))):
            contents.missing.append(folder)
    return contents

"""claims.json: the statements that a study tests, as they stood when it ran."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, TypeAdapter, ValidationError

from arcadelab.errors import InputError
from arcadelab.results.files import CLAIMS, RUN_TABLE, STUDY_RUNS, is_set_aside
from arcadelab.results.record import LARGEST_RECORD_BYTES

Measure = Literal[
    "score", "success", "curve", "peak", "fall", "flattery", "equal-cpu", "step-reward-lead", "cpu", "memory"
]
Names = tuple[str, str]  # of a game and an agent


class Claim(BaseModel):
    """The measure of one contender, less that of another if there is one, lies between the bounds."""

    claim: str
    by: str
    measure: Measure
    of: Names
    against: Names | None
    above: float | None
    below: float | None
    margin: float | None = None


_LIST = TypeAdapter(list[Claim])


def claims_json(claims: Sequence[Claim]) -> bytes:
    return _LIST.dump_json(list(claims), indent=1) + b"\n"


def read_claims(out: Path) -> list[Claim]:
    path = out / CLAIMS
    if path.stat().st_size > LARGEST_RECORD_BYTES:
        raise InputError(f"{path}: is over the limit of {LARGEST_RECORD_BYTES // 2**20} MB. Delete it.")
    try:
        return _LIST.validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
    except ValidationError as error:
        raise InputError(f"{path}: {error.errors()[0]['msg']}. Run its study again, which rewrites it.") from None


def find_claims(folders: Sequence[Path]) -> list[Path]:
    """The output folders of studies with claims, at or below these. A study's folder stands for it alone."""
    found = set()
    for top in map(Path, folders):
        paths = top.glob(CLAIMS) if (top / STUDY_RUNS).is_file() else top.rglob(CLAIMS)
        for out in (path.parent for path in paths):
            has_runs = (out / "runs").is_dir() or (out / RUN_TABLE).is_file()
            if has_runs and not is_set_aside(out.relative_to(top)):
                found.add(out.resolve())
    return sorted(found)

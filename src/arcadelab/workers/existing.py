"""What an output folder already holds of a plan."""

from typing import Any, Literal

from arcadelab.errors import InputError
from arcadelab.results.files import RECORD
from arcadelab.results.record import RunRecord, cut_files, read_record, write_record
from arcadelab.study.job import Job

State = Literal["new", "unfinished", "damaged", "finished"]
_SIDES = ("game", "agent", "evaluation")


def state_of(job: Job) -> State:
    """Raises InputError if the folder holds a run with other settings."""
    if not (job.folder / RECORD).exists():
        return "new"
    stored = read_record(job.folder)
    before, now = settings_of(stored, job), settings_of(job.record, job)
    if differing := [key for key in now | before if before.get(key) != now.get(key)]:
        changes = ", ".join(f"{key} was {before.get(key)} and is now {now.get(key)}" for key in differing[:3])
        raise InputError(
            f"{job.folder}: holds a run with other settings: {changes}. "
            f"Choose another --out, give the entry another name, or delete {job.folder.parent}."
        )
    if stored.status != "finished":
        return "unfinished"
    return "damaged" if cut_files(job.folder, stored) else "finished"


def add_newer_settings(job: Job) -> None:
    """Give a finished run the settings that came after it, so that the report counts it with its later seeds."""
    stored = read_record(job.folder)
    current = {side: getattr(job.record, side) for side in _SIDES}
    if any(getattr(stored, side) != settings for side, settings in current.items()):
        write_record(job.folder, stored.model_copy(update=current))


def settings_of(record: RunRecord, job: Job) -> dict[str, Any]:
    """A setting that is newer than the record counts as its default."""
    flat: dict[str, Any] = {"seed": record.seed, **record.budget.model_dump()}
    for side in _SIDES:
        defaults = type(getattr(job, side)).model_construct().model_dump(mode="json")
        flat |= {f"{side}.{key}": value for key, value in (defaults | record.model_dump()[side]).items()}
    return flat

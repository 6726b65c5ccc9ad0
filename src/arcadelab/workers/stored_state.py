"""The one answer to whether a stored run is the run that a job asks for, and how far it has come."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from arcadelab.errors import InputError
from arcadelab.results.files import (
    CHECKPOINTS,
    EVALUATIONS,
    MODEL,
    MONITOR,
    PROGRESS,
    RECORD,
    TENSORBOARD,
    VIDEO,
    WORKER_LOG,
)
from arcadelab.results.identity import TEST_SETTINGS, Change, identity_of
from arcadelab.results.storage import RunFiles
from arcadelab.results.versioned import NewerFormatError
from arcadelab.study.job import Job

RUN_FILES = (EVALUATIONS, MONITOR, PROGRESS, MODEL, VIDEO, WORKER_LOG, TENSORBOARD, CHECKPOINTS, RECORD)

# untested: trained, but tested in another way. stale: another run, from before an edit.
State = Literal["new", "unfinished", "untested", "finished", "damaged", "stale"]


@dataclass(frozen=True)
class StoredState:
    state: State
    changes: list[Change] = field(default_factory=list)  # since the stored run
    fault: str = ""  # of a damaged one

    @property
    def can_go_on(self) -> bool:
        return self.state in ("unfinished", "untested", "finished")


def stored_state(
    job: Job,
    stored: RunFiles | None = None,
    *,
    edits_are_harmless: bool = False,
    unrecorded_edits: Callable[[Job], list[Change]] = lambda job: [],
) -> StoredState:
    """`stored` is the run in the job's own folder, unless another is given.

    `unrecorded_edits` is asked about a run that has no record of its sources.
    """
    if stored is None and not (job.folder / RECORD).exists():
        has_leftovers = any((job.folder / name).exists() for name in RUN_FILES if name != WORKER_LOG)
        return StoredState("damaged", fault=f"{RECORD} is missing") if has_leftovers else StoredState("new")
    stored = stored or RunFiles(job.folder)
    try:
        record = stored.record
    except NewerFormatError:
        raise
    except InputError:
        return StoredState("damaged", fault=f"{RECORD} cannot be read")
    changes = job.identity.changes_since(identity_of(record.as_asked()))
    if record.sources is None:
        changes += unrecorded_edits(job)
    of_training = [change for change in changes if change.key not in TEST_SETTINGS]
    if any(not (edits_are_harmless and change.may_be_harmless) for change in of_training):
        return StoredState("stale", of_training)
    if record.status != "finished":
        return StoredState("unfinished", of_training)
    if damage := stored.damage():
        return StoredState("damaged", fault=", ".join(f"{name} {fault}" for name, fault in damage.items()))
    missed_its_noise = job.evaluation.deterministic is False and record.acting == "greedy"
    if not job.test or (changes == of_training and not missed_its_noise):
        return StoredState("finished", of_training)
    return StoredState("untested", of_training) if stored.size(MODEL) else StoredState("stale", changes)


def is_finished(job: Job) -> bool:
    return stored_state(job).state == "finished"

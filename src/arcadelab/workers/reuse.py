"""Taking finished runs from other output folders, in place of training them again."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from arcadelab.errors import InputError
from arcadelab.paths import user_path
from arcadelab.results.copies import WHOLE_RUN, copy_run
from arcadelab.results.record import RunRecord, cut_files, find_runs, read_record
from arcadelab.results.trials import studies_without_trials
from arcadelab.study.job import Job
from arcadelab.workers.existing import settings_of, state_of

Stored = tuple[Path, RunRecord]


def reusable(jobs: Sequence[Job], folders: Sequence[str]) -> dict[Path, Stored]:
    """By the folder of each job that has not begun, a finished run that differs from it in names alone."""
    by_kinds: dict[tuple[str, str], list[Job]] = defaultdict(list)
    for job in jobs if folders else ():
        if state_of(job) == "new":
            by_kinds[_kinds(job.record)].append(job)
    finished: dict[str, Stored] = {}
    for folder, record in _finished_runs(folders):
        if alike := by_kinds.get(_kinds(record)):
            finished.setdefault(_identity(record, alike[0]), (folder, record))
    wanted = {job.folder: _identity(job.record, job) for alike in by_kinds.values() for job in alike}
    return {folder: finished[identity] for folder, identity in wanted.items() if identity in finished}


def reuse_runs(jobs: Sequence[Job], folders: Sequence[str]) -> int:
    """Copy the reusable runs into their jobs' folders, and count them."""
    found = reusable(jobs, folders)
    for job in jobs:
        if job.folder in found:
            source, stored = found[job.folder]
            origin = stored.context.reused_from or stored.context.study
            context = job.record.context.model_copy(update={"reused_from": origin})
            renamed = {"game": job.record.game, "agent": job.record.agent, "context": context}
            copy_run(source, job.folder, stored.model_copy(update=renamed), WHOLE_RUN)
    return len(found)


def _finished_runs(folders: Sequence[str]) -> Iterator[Stored]:
    paths = [user_path(name) for name in folders]
    for top in studies_without_trials([path for path in paths if path.is_dir()]):
        for folder in find_runs(top):
            try:
                record = read_record(folder)
            except InputError:
                continue  # the run is trained afresh
            if record.status == "finished" and not cut_files(folder, record):
                yield folder, record


def _kinds(record: RunRecord) -> tuple[str, str]:
    return record.game.kind, record.agent.kind


def _identity(record: RunRecord, job: Job) -> str:
    settings = {key: value for key, value in settings_of(record, job).items() if key not in ("game.name", "agent.name")}
    return json.dumps(settings, sort_keys=True)

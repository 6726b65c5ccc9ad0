"""Which jobs still need doing, given what their output folder and the folders in `reuse` hold."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from arcadelab import machine
from arcadelab.errors import InputError
from arcadelab.paths import user_path
from arcadelab.results.checkpoints import Checkpoints
from arcadelab.results.files import CHECKPOINTS, RECORD, TENSORBOARD, WORKER_LOG
from arcadelab.results.folder import next_set_aside
from arcadelab.results.identity import TIMED_STEPS, Change, Identity, identity_of, in_words
from arcadelab.results.locks import LOCK
from arcadelab.results.membership import read_membership
from arcadelab.results.record import RunRecord, write_record
from arcadelab.results.storage import RunFiles, find_runs
from arcadelab.results.trials import studies_without_trials
from arcadelab.study.job import Job
from arcadelab.workers.stored_state import RUN_FILES, StoredState, stored_state
from arcadelab.workers.unrecorded import unrecorded_edits

# What to do with stored runs from before an edit.
OnEdit = Literal["refuse", "retrain", "harmless"]
_BEST_FIRST = ("finished", "untested", "unfinished")
_FIRST_DEFAULTS = {"agent.adam_epsilon": 1e-8, "game.scale_images": False}  # those that have changed since


@dataclass(frozen=True)
class Item:
    job: Job
    held: StoredState  # of its own folder
    source: RunFiles | None = None  # the same run elsewhere, to be copied
    copied: StoredState | None = None
    is_reused: bool = False  # the source belongs to another study

    @property
    def found(self) -> StoredState:
        return self.copied or self.held


class Backlog:
    """Making one changes nothing, and raises InputError rather than lose a run or mix two."""

    def __init__(self, jobs: Sequence[Job], out: Path, reuse: Sequence[str] = (), on_edit: OnEdit = "refuse") -> None:
        self._out, self._reuse, self._on_edit = out, reuse, on_edit
        self._edits_by_game: dict[str, list[Change]] = {}
        self.items = [self._item(job) for job in jobs]
        self._refuse_foreign_files()
        if on_edit != "retrain":
            self._refuse_stale_runs()

    @property
    def pending(self) -> list[Job]:
        return [item.job for item in self.items if item.found.state != "finished"]

    def _item(self, job: Job) -> Item:
        held = stored_state(
            job, edits_are_harmless=self._on_edit == "harmless", unrecorded_edits=self._unrecorded_edits
        )
        if held.can_go_on:
            return Item(job, held)
        found = [*self._in_this_folder(job), *self._in_other_studies(job)]
        return min(found, key=lambda item: _BEST_FIRST.index(item.found.state), default=Item(job, held))

    def _held(self, job: Job) -> StoredState:
        return stored_state(job, unrecorded_edits=self._unrecorded_edits)

    def _unrecorded_edits(self, job: Job) -> list[Change]:
        game = job.identity.of_game.key
        if game not in self._edits_by_game:
            self._edits_by_game[game] = unrecorded_edits(job, chain.from_iterable(self._own_runs.values()))
        return self._edits_by_game[game]

    def _in_this_folder(self, job: Job) -> Iterator[Item]:
        """Under another name, or set aside."""
        for stored in self._own_runs.get(_key(job.identity), ()):
            if (found := stored_state(job, stored, unrecorded_edits=self._unrecorded_edits)).can_go_on:
                yield Item(job, self._held(job), stored, found)

    def _in_other_studies(self, job: Job) -> Iterator[Item]:
        has_code_or_data = job.game.sources.code or job.game.sources.files
        for stored in self._other_runs.get(_key(job.identity), ()):
            found = stored_state(job, stored)
            can_be_checked = stored.record.sources is not None or not has_code_or_data
            if found.state in ("finished", "untested") and can_be_checked and _ran_as_here(job, stored.record):
                yield Item(job, self._held(job), stored, found, is_reused=True)

    @cached_property
    def _own_runs(self) -> dict[str, list[RunFiles]]:
        return _by_key(find_runs(self._out, with_set_aside=True) if self._out.is_dir() else ())

    @cached_property
    def _other_runs(self) -> dict[str, list[RunFiles]]:
        folders = [path for path in map(user_path, self._reuse) if path.is_dir()]
        found = (run for top in studies_without_trials(folders) for run in find_runs(top))
        return _by_key(run for run in found if not run.folder.resolve().is_relative_to(self._out.resolve() / "runs"))

    def _refuse_foreign_files(self) -> None:
        """Without a readable run.json, only our own log or list shows that a run's files are ours."""
        membership = read_membership(self._out)
        listed = {self._out / run for run in membership.runs} if membership else set()
        for item in self.items:
            folder = item.job.folder
            if item.held.fault.startswith(RECORD) and folder not in listed and not (folder / WORKER_LOG).exists():
                raise InputError(
                    f"{folder}: holds files that arcadelab did not write. Move them, or choose another --out."
                )

    def _refuse_stale_runs(self) -> None:
        renamed = {item.source.folder for item in self.items if item.source}
        stale = [item for item in self.items if item.held.state == "stale" and item.job.folder not in renamed]
        if stale:
            runs = f"{len(stale):,} runs" if len(stale) > 1 else stale[0].job.label
            raise edit_error(self._out, runs, [change for item in stale for change in item.held.changes])

    def prepare(self) -> list[Job]:
        """Give each job's folder its own run or none, and return the pending jobs. The caller holds the folder."""
        aside, moved = next_set_aside(self._out), {}
        for item in self.items:
            if item.held.state in ("stale", "damaged"):
                moved[item.job.folder] = aside / item.job.folder.relative_to(self._out)
                _move_run(item.job.folder, moved[item.job.folder])
        pending = []
        for item in self.items:
            job = item.job
            if item.found.can_go_on:
                source = item.source or RunFiles(job.folder)
                if item.source and source.folder in moved:
                    source = RunFiles(moved[source.folder])
                job = _take_over(item, source)
            if item.found.state != "finished":
                pending.append(job)
        return pending


def edit_error(out: Path, what: str, changes: Sequence[Change]) -> InputError:
    distinct = list({str(change): change for change in changes}.values())
    remedy = "Add --retrain to train again and keep the old ones aside"
    if all(change.may_be_harmless for change in distinct):
        remedy += ", or --harmless-edit if it changes no result"
    elif all((change.key, change.before) in _FIRST_DEFAULTS.items() for change in distinct):
        earlier = ", ".join(f"{change.key.partition('.')[2]}: {json.dumps(change.before)}" for change in distinct)
        remedy += f", or keep them by giving their entry the first release's '{earlier}'"
    elif {"agent.normalize.norm_obs", "agent.learning_rate"} <= {change.key for change in distinct}:
        remedy += ", or keep them by giving their entry the first release's defaults with 'recipe: false'"
    return InputError(f"{out}: holds {what} from before an edit: {in_words(distinct)}. {remedy}.")


def _key(identity: Identity) -> str:
    """Narrows the search. The paths of data files may differ, and the sources may not have been recorded."""
    free = [
        key
        for key in identity.settings
        if key.startswith(("game.kwargs", "game.rom", "agent.kwargs", "agent.network_kwargs"))
    ]
    return identity.of_training.without([*free, TIMED_STEPS]).without_sources().key


def _by_key(runs: Iterable[RunFiles]) -> dict[str, list[RunFiles]]:
    found = defaultdict(list)
    for stored in runs:
        with suppress(InputError):  # the run is trained afresh
            found[_key(identity_of(stored.record.as_asked()))].append(stored)
    return found


def _ran_as_here(job: Job, record: RunRecord) -> bool:
    """Whether it ran as the job would on this machine."""
    if job.budget.cpu_seconds and record.hardware.get("cpu") != machine.hardware()["cpu"]:
        return False
    if job.agent.record.precision != "bfloat16":
        return True
    from arcadelab.agents.build import precision_used  # it loads torch

    return record.agent.precision == precision_used(job.agent.settings)


def _move_run(folder: Path, target: Path) -> None:
    """Any file of the user's stays where it is."""
    target.mkdir(parents=True)
    for name in RUN_FILES:
        if (folder / name).exists():
            (folder / name).rename(target / name)


def discard_run(folder: Path) -> None:
    """Of a run that has never counted. Any file of the user's stays."""
    Checkpoints(folder).drop()
    for path in (*folder.glob(f"{TENSORBOARD}/events.out.*"), *(folder / name for name in (*RUN_FILES, LOCK))):
        if path.is_file():
            path.unlink()
    for empty in (folder / TENSORBOARD, folder, folder.parent):
        with suppress(OSError):
            empty.rmdir()


def _take_over(item: Item, source: RunFiles) -> Job:
    """Make a stored run the job's own: in its folder, under its names, and with its sources."""
    job, stored = item.job, source.record
    edits = list(
        dict.fromkeys([*stored.context.harmless_edits, *job.context.harmless_edits, *map(str, item.found.changes)])
    )
    origin = stored.context.reused_from or (stored.context.study if item.is_reused else "")
    context = job.context.model_copy(update={"harmless_edits": edits, "reused_from": origin})
    job = replace(job, context=context)
    if not item.source:
        context = context.model_copy(update={"command": stored.context.command})  # the one that trained it
    labels: dict[str, Any] = {
        "game": job.game.record,
        "agent": job.agent.record,
        "sources": job.game.sources,
        "context": context,
    }
    labels |= {"agent_sources": job.agent.sources, "origin": job.agent.origin}
    record = stored.as_asked().model_copy(update=labels | {"budget": job.budget}).run_in(stored.agent.precision)
    if item.source:
        _copy_files(source, job.folder)
    if item.source or record != stored:
        write_record(job.folder, record)  # last, so that an interrupted copy does not count as a run
    return job


def _copy_files(source: RunFiles, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for name in RUN_FILES:
        if name in (CHECKPOINTS, TENSORBOARD) and (source.folder / name).is_dir():
            shutil.copytree(source.folder / name, target / name, symlinks=True, dirs_exist_ok=True)
        elif name != RECORD and source.size(name) is not None:
            (target / name).write_bytes(source.read(name))

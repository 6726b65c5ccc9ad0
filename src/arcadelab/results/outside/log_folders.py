"""Finding the logs beneath a folder, and reading each run from the best that it has."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from arcadelab.errors import InputError
from arcadelab.results.files import EVALUATIONS, MONITOR, PROGRESS, RECORD, RUN_TABLE, STUDY_RUNS
from arcadelab.results.outside import sb3
from arcadelab.results.outside.folder_names import PLUMBING
from arcadelab.results.outside.runs import OutsideRun, kind_of
from arcadelab.results.outside.scalars import Scalars, run_of, score_tags
from arcadelab.results.searches import SEARCH

_OURS = {RECORD, RUN_TABLE, STUDY_RUNS, EVALUATIONS, SEARCH}
_SB3_BOARD = re.compile(r"([A-Za-z0-9]+)_\d+")


@dataclass
class Logs:
    """The files of one run, by their format."""

    path: Path
    depth: int
    files: dict[str, list[Path]] = field(default_factory=dict)


def format_of(path: Path) -> str | None:
    if path.name.endswith(MONITOR):
        return "monitor"
    if path.name.endswith(PROGRESS) and sb3.is_progress_log(path):
        return "progress"
    if path.suffix == ".npz" and "eval" in path.name:
        return "evaluations"
    return "events" if ".tfevents." in path.name else None


def find_logs(sources: Sequence[Path]) -> list[Logs]:
    """In the order of the numbers in their paths. A file that is given twice counts once."""
    found: dict[Path, Logs] = {}
    seen = set()
    for source in (Path(os.path.abspath(each)) for each in sources):  # noqa: PTH100 (a link's own name counts)
        top = source if source.is_dir() else source.parent
        for file in _files(source):
            if (form := format_of(file)) and file.resolve() not in seen:
                seen.add(file.resolve())
                path = _run_path(file, top)
                logs = found.setdefault(path, Logs(path, max(1, len(path.parts) - len(top.parts) + 1)))
                logs.files.setdefault(form, []).append(file)
    return sorted(found.values(), key=lambda logs: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(logs.path)))


def _files(source: Path) -> Iterator[Path]:
    if not source.is_dir():
        yield source
    for folder, subfolders, names in os.walk(source):
        is_ours = bool(_OURS & set(names))
        subfolders[:] = [] if is_ours else sorted(name for name in subfolders if not name.startswith("."))
        if not is_ours:
            paths = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
            yield from filter(Path.is_file, paths)


def _run_path(file: Path, top: Path) -> Path:
    """A run may keep its logs in folders such as eval/ and tb/PPO_1/. A file such as ppo_1.monitor.csv is a run."""
    prefix = re.sub(r"[._-]?(monitor\.csv|progress\.csv|eval\w*\.npz)$|.*\.tfevents\..*", "", file.name)
    if not PLUMBING.fullmatch(prefix.rstrip("0123456789._-")):
        return file.parent / prefix
    folder = file.parent
    board = _SB3_BOARD.fullmatch(folder.name)
    if board and folder != top and ".tfevents." in file.name:
        above = "/".join(folder.parent.relative_to(top.parent).parts)
        if board[1].casefold() in above.casefold() and re.search(r"seed[_=-]?\d", above, re.IGNORECASE):
            folder = folder.parent
    while folder != top and PLUMBING.fullmatch(folder.name):
        folder = folder.parent
    return folder


def read_logs(logs: Logs, tag: str | None, copies: int) -> OutsideRun:
    """From a tag if one is named; else from evaluations if there are any; else from the training games."""
    for form in ("evaluations", "progress"):
        if len(paths := logs.files.get(form, [])) > 1:
            raise InputError(f"{paths[0]} and {paths[1]}: seem to be of one run. Give each run a folder of its own.")
    monitors = logs.files.get("monitor", [])
    in_training = [path for path in monitors if not _is_of_evaluation(path, logs)] or monitors
    training = sb3.read_monitors(in_training, copies) if monitors else None
    has_tags = "progress" in logs.files or "events" in logs.files
    if "evaluations" in logs.files and not (tag and has_tags):
        run = sb3.read_evaluations(logs.files["evaluations"][0])
    else:
        scalars, source, game = _scalars(logs, tag)
        evaluated = any(kind_of(each) == "evaluation" for each in score_tags(scalars))
        if training and not evaluated and not (tag and has_tags):
            return training
        run = run_of(scalars, tag, source, str(logs.path))
        run.game = game
    if training:
        run.game, run.episodes = training.game or run.game, training.episodes
    return run


def _is_of_evaluation(monitor: Path, logs: Logs) -> bool:
    return monitor.is_relative_to(logs.path) and kind_of(str(monitor.relative_to(logs.path))) == "evaluation"


def _scalars(logs: Logs, tag: str | None) -> tuple[Scalars, str, str]:
    """With the name of their format, and their game if they give it."""
    scalars = sb3.read_progress(logs.files["progress"][0]) if "progress" in logs.files else {}
    if "events" not in logs.files or (tag in scalars if tag else score_tags(scalars)):
        return scalars, PROGRESS, ""
    from arcadelab.results.outside.events import read_events  # protobuf is slow to import

    scalars, game = read_events(logs.files["events"])
    return scalars, "TensorBoard", game

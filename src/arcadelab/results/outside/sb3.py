"""Stable-Baselines3's logs: evaluations.npz, Monitor files and progress.csv."""

import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from arcadelab.errors import InputError
from arcadelab.results.outside.limits import check_size
from arcadelab.results.outside.runs import Episodes, OutsideRun, Reading, last_tenth
from arcadelab.results.outside.scalars import Scalars

_STEPS = ("time/total_timesteps", "time/total timesteps", "total_timesteps")
_OF_EVALUATIONS = Reading("evaluations.npz", "evaluation", "the mean of the games of its last evaluation")
_OF_MONITORS = Reading("Monitor files", "training", "the mean of its training games in the last tenth of its steps")


class _Monitor(NamedTuple):
    path: Path
    game: str
    start: float
    games: pd.DataFrame  # reward, length, and the time at which each ended


def read_evaluations(path: Path) -> OutsideRun:
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, size=sum(member.file_size for member in archive.infolist()))
        with np.load(path, allow_pickle=False) as arrays:
            steps = arrays["timesteps"].astype(float).ravel()
            games = arrays["results"].astype(float).reshape(len(steps), -1)
    except InputError:
        raise
    except (KeyError, ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        cause = "holds pickled objects, which are never loaded" if "pickle" in str(error) else "is empty or damaged"
        raise InputError(f"{path}: {cause}. It needs the arrays of numbers 'timesteps' and 'results'.") from None
    if not games.size or (np.diff(steps) < 0).any():
        raise InputError(f"{path}: its steps are missing or start again, so it is not one run. Give a table instead.")
    return OutsideRun(float(games[-1].mean()), _OF_EVALUATIONS, str(path.parent), steps=steps, curve=games)


def read_monitors(paths: Sequence[Path], copies: int = 0) -> OutsideRun:
    """Of one run: a file for each copy of its game. They step together, so some files tell the steps of all."""
    monitors = [_monitor(path) for path in paths]
    _check_one_run(monitors)
    games = pd.concat([each.games for each in monitors]).dropna().sort_values("t", kind="stable")
    run = OutsideRun(np.nan, _OF_MONITORS, str(paths[0].parent), game=max(each.game for each in monitors))
    if len(games):
        run.episodes = Episodes(games["r"].to_numpy(), games["l"].to_numpy())
        run.steps = run.episodes.lengths.cumsum() * max(1, copies / len(paths))
        run.curve = run.episodes.rewards[:, None]
        run.score = last_tenth(run.steps, run.episodes.rewards)
    return run


def _check_one_run(monitors: Sequence[_Monitor]) -> None:
    """The copies of a run play the same game at the same time."""
    fix = "so they are not one run. Give each run a folder of its own."
    named = [each for each in monitors if each.game]
    if other := next((each for each in named if each.game != named[0].game), None):
        raise InputError(f"{named[0].path} and {other.path}: are of {named[0].game} and {other.game}, {fix}")
    last = max(monitors, key=lambda each: each.start)
    if earlier := next((each for each in monitors if each.games["t"].max() < last.start), None):
        raise InputError(f"{earlier.path} and {last.path}: one began after the other ended, {fix}")


def _monitor(path: Path) -> _Monitor:
    lines = _whole_lines(path)
    try:
        header = json.loads(lines.readline().removeprefix(b"#"))
        start, game = float(header.get("t_start", 0)), str(header.get("env_id") or "None")
        games = pd.read_csv(lines, usecols=["r", "l", "t"], dtype=float, index_col=False)
        return _Monitor(path, "" if game == "None" else game, start, games.assign(t=games["t"] + start))
    except (ValueError, TypeError, AttributeError):
        raise InputError(
            f"{path}: is not as SB3's Monitor wrote it: a line that starts with #, then numbers under r, l and t."
        ) from None


def is_progress_log(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.readline(100_000)
    return any(name.encode() in header for name in _STEPS)


def read_progress(path: Path) -> Scalars:
    try:
        log = pd.read_csv(_whole_lines(path), index_col=False, low_memory=False)
        steps = next(log[name] for name in _STEPS if name in log).to_numpy(dtype=float)
    except (ValueError, StopIteration):
        raise InputError(f"{path}: is not as SB3's logger wrote it, with numbers under {_STEPS[0]}.") from None
    scalars = {}
    for tag, column in log.items():
        values = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float)
        if (logged := np.isfinite(values) & np.isfinite(steps)).any():
            scalars[str(tag)] = steps[logged], values[logged]
    return scalars


def _whole_lines(path: Path) -> io.BytesIO:
    """A live run may be halfway through its last."""
    check_size(path)
    data = path.read_bytes()
    return io.BytesIO(data[: data.rfind(b"\n") + 1])

"""Studies as data frames. Only JSON and CSV are read, so a stranger's folder is safe to open."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from arcadelab.errors import InputError
from arcadelab.results.claims import find_claims
from arcadelab.results.files import RECORD
from arcadelab.results.record import find_runs, read_record
from arcadelab.results.run import Run
from arcadelab.results.versioned import NewerFormatError

_LONGEST_LABEL = 40


@dataclass
class Results:
    """The runs of one or more studies. Every frame starts with the columns game, agent and seed."""

    each: list[Run] = field(repr=False)
    unreadable: list[str]
    studies_with_claims: Sequence[Path] = ()

    @property
    def problems(self) -> list[str]:
        """A sentence per damaged file."""
        return [*self.unreadable, *(problem for run in self.each for problem in run.problems)]

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row per run. The means over test games are empty unless its status is "finished"."""
        return pd.DataFrame([_row(run) for run in self.each])

    @cached_property
    def evaluations(self) -> pd.DataFrame:
        """A row per validation or test game."""
        return self._stack(lambda run: run.evaluations)

    @cached_property
    def training(self) -> pd.DataFrame:
        """A row per training game. Read from the folders on first use."""
        return self._stack(Run.read_training)

    @cached_property
    def progress(self) -> pd.DataFrame:
        """The learner's log: loss, epsilon, learning rate. Read from the folders on first use."""
        return self._stack(Run.read_progress)

    def _stack(self, read: Callable[[Run], pd.DataFrame]) -> pd.DataFrame:
        frames = [read(run) for run in self.each]
        owners = np.repeat(np.arange(len(frames)), [len(frame) for frame in frames])
        names = self.runs[["game", "agent", "seed"]].take(owners).reset_index(drop=True)
        rows = pd.concat(frames, ignore_index=True).drop(columns=names.columns, errors="ignore")
        counts = {name: int for name in ("step", "episode", "length", "l") if name in rows and not rows[name].hasnans}
        return pd.concat([names, rows.astype(counts)], axis=1)


def read_results(folders: Sequence[Path]) -> Results:
    """Every run at or below the folders. A run met twice counts once, and its most complete copy is kept."""
    runs: dict[str, Run] = {}
    unreadable: dict[Path, str] = {}
    for top in map(Path, folders):
        for folder in find_runs(top):
            shown_as = (top.resolve().name / folder.relative_to(top)).as_posix()
            try:
                record = read_record(folder)
            except NewerFormatError:
                raise
            except InputError as error:
                message = str(error).replace(str(folder / RECORD), f"{shown_as}/{RECORD}")
                unreadable[folder.resolve()] = message
                continue
            run = Run(record.game.name, record.agent.name, record, folder.resolve(), shown_as, record.status)
            identity = _text([record.game.model_dump(), _agent_settings(run), record.seed])
            runs[identity] = max(runs.get(identity, run), run, key=_completeness)
    if not runs:
        reason = next(iter(unreadable.values()), "Give the output folder of a study.")
        raise InputError(f"{', '.join(map(str, folders))}: no readable runs here. {reason}")
    found = list(runs.values())
    _keep_apart(found, "game", lambda run: run.record.game.model_dump())
    for game in _grouped(found, lambda run: run.game):
        _keep_apart(game, "agent", _agent_settings)
    found.sort(key=lambda run: (run.game, run.agent, run.record.seed))
    return Results(found, list(unreadable.values()), find_claims(folders))


def _row(run: Run) -> dict[str, Any]:
    record = run.record
    means = {
        name: run.test_games[column].mean() if run.status == "finished" else np.nan
        for name, column in (
            ("score", "score"),
            ("reward", "reward"),
            ("length", "length"),
            ("success_rate", "success"),
        )
    }
    costs = ("steps", "episodes", "cpu_seconds", "evaluation_cpu_seconds", "wall_seconds", "peak_rss_mb", "parameters")
    return {
        **{"game": run.game, "agent": run.agent, "seed": record.seed, "status": run.status},
        **means,
        "test_games": len(run.test_games),
        **{name: getattr(record, name) for name in costs},
        **{"study": record.context.study, "error": record.error, "folder": run.folder},
    }


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def _completeness(run: Run) -> tuple[bool, int, int, int]:
    return run.status == "finished", len(run.test_games), run.record.steps, -len(run.problems)


def _agent_settings(run: Run) -> dict[str, Any]:
    budget = {} if run.is_baseline else run.record.budget.model_dump(exclude_none=True)
    return {
        **run.record.agent.model_dump(),
        **budget,
        **{f"evaluation.{key}": value for key, value in run.protocol.items()},
    }


def _grouped(runs: Sequence[Run], key: Callable[[Run], str]) -> list[list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return [groups[name] for name in sorted(groups)]


def _keep_apart(runs: Sequence[Run], side: str, settings: Callable[[Run], Mapping[str, Any]]) -> None:
    """Label the runs whose game or agent shares its name with one of other settings."""
    for namesakes in _grouped(runs, lambda run: getattr(run, side)):
        variants = _grouped(namesakes, lambda run: _text(settings(run)))
        if len(variants) == 1:
            continue
        values = [settings(variant[0]) for variant in variants]
        keys = [key for key in sorted(set().union(*values)) if len({_text(each.get(key)) for each in values}) > 1]
        by_study = [min(run.record.context.study for run in variant) for variant in variants]
        by_setting = [", ".join(f"{key}={each[key]}" for key in keys if key in each) for each in values]
        by_number = [str(number + 1) for number in range(len(variants))]
        labels = next(
            labels
            for labels in (by_study, by_setting, by_number)
            if len(set(labels)) == len(variants) and all(0 < len(label) <= _LONGEST_LABEL for label in labels)
        )
        for variant, label in zip(variants, labels, strict=True):
            for run in variant:
                setattr(run, side, f"{getattr(run, side)} ({label})")

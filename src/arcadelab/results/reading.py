"""Studies as data frames. Only JSON and CSV are read, so a stranger's folder is safe to open."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from arcadelab.errors import InputError
from arcadelab.groups import grouped
from arcadelab.results.files import RECORD, is_set_aside
from arcadelab.results.identity import identity_of
from arcadelab.results.membership import Membership, contents_of
from arcadelab.results.merging import merged
from arcadelab.results.privacy import place_under_shared_names, shareable
from arcadelab.results.record import RunRecord
from arcadelab.results.run import Run
from arcadelab.results.storage import RunFiles
from arcadelab.results.stored_claims import find_claims
from arcadelab.results.versioned import NewerFormatError


@dataclass
class Results:
    """The runs of one or more studies. Every frame starts with the columns game, agent and seed."""

    each: list[Run] = field(repr=False)
    unreadable: list[str]
    studies_with_claims: Sequence[Path] = ()
    missing: Sequence[str] = ()  # the folders of runs whose run.json is gone
    others: Sequence[str] = ()  # a sentence per contender whose runs are kept, but are no part of its study now

    @property
    def problems(self) -> list[str]:
        """A sentence per damaged file."""
        gone = [
            f"{folder}/{RECORD} is missing, so the run is left out. Run its study again." for folder in self.missing
        ]
        return [*self.unreadable, *gone, *(problem for run in self.each for problem in run.problems)]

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
    """The runs of every study at or below the folders, as it is now written. They hold nothing private."""
    runs: list[Run] = []
    unreadable: dict[Path, str] = {}
    missing: dict[Path, str] = {}
    others: dict[Path, tuple[RunRecord, bool]] = {}
    for top in map(Path, folders):
        contents = contents_of(top)
        prefix = Path(top.resolve().name if len(folders) > 1 else "")
        for files in contents.members:
            place = prefix / files.folder.relative_to(top)
            try:
                record = shareable(files.record)
            except NewerFormatError:
                raise
            except InputError as error:
                shown_as = (place / RECORD).as_posix()
                unreadable[files.folder.resolve()] = str(error).replace(str(files.folder / RECORD), shown_as)
            else:
                studies = (contents.studies[out] for out in files.folder.parents if out in contents.studies)
                shown_as = place_under_shared_names(place, files.record, record).as_posix()
                runs.append(Run(files, record, shown_as, next(studies, Membership())))
        missing |= {folder.resolve(): (prefix / folder.relative_to(top)).as_posix() for folder in contents.missing}
        for files in filter(_is_readable, contents.others):
            others[files.folder.resolve()] = shareable(files.record), is_set_aside(files.folder.relative_to(top))
    if not runs:
        reason = next(iter(unreadable.values()), "Give the output folder of a study.")
        raise InputError(f"{', '.join(map(str, folders))}: no readable runs here. {reason}")
    kept = _in_words(list(others.values()), runs)
    runs = merged(runs)
    for same_game in grouped(runs, lambda run: json.dumps(run.rules, sort_keys=True)):
        if any(run.evaluations["success"].notna().any() for run in same_game):
            for run in same_game:
                run.count_silence_as_failure()
    return Results(runs, list(unreadable.values()), find_claims(folders), list(missing.values()), kept)


def _is_readable(files: RunFiles) -> bool:
    try:
        return bool(files.record)
    except InputError:
        return False


def _in_words(others: Sequence[tuple[RunRecord, bool]], members: Sequence[Run]) -> list[str]:
    """A run that goes on under another name is left out."""
    current = {run.identity.of_training.key for run in members} if others else set()
    distinct = [each for each in others if identity_of(each[0].as_asked()).of_training.key not in current]
    sentences = []
    for group in grouped(distinct, lambda each: (each[0].game.name, each[0].agent.name, each[1])):
        record, is_aside = group[0]
        seeds = sorted({each.seed for each, _ in group})
        listed = f"{'seed' if len(seeds) == 1 else 'seeds'} {', '.join(map(str, seeds))}"
        reason = "set aside after an edit or damage" if is_aside else "no part of the study as it is now written"
        sentences.append(f"{record.game.name} / {record.agent.name}, {listed}: {reason}.")
    return sorted(sentences)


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
        "acting": record.acting,
        "test_games": len(run.test_games),
        **{name: getattr(record, name) for name in costs},
        **{"study": record.context.study, "error": record.error, "folder": run.folder},
    }

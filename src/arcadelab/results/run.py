"""One run's logs as data frames, with a note of whatever is damaged."""

import io
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from arcadelab.errors import InputError
from arcadelab.results.files import EVALUATIONS, MODEL, MONITOR, PROGRESS, VIDEO
from arcadelab.results.identity import Identity, identity_of
from arcadelab.results.logs import EVALUATION_COLUMNS, MONITOR_COLUMNS, PROGRESS_COLUMNS
from arcadelab.results.membership import Membership
from arcadelab.results.record import RunRecord, Sources
from arcadelab.results.storage import RunFiles

_COLUMNS = {EVALUATIONS: EVALUATION_COLUMNS, MONITOR: MONITOR_COLUMNS, PROGRESS: PROGRESS_COLUMNS}
# How often and how much a run is measured does not change what it learns.
AMOUNTS_OF_EVALUATION = ("every", "episodes", "test_episodes")


@dataclass
class Run:
    """One run. `game` and `agent` are its names, with a label added where merged studies use one name twice."""

    files: RunFiles
    record: RunRecord
    shown_as: str  # the folder, without the part that belongs to this machine
    membership: Membership = field(default_factory=Membership, repr=False)  # of its study
    game: str = field(init=False)
    agent: str = field(init=False)
    status: str = field(init=False)  # the record's, or "damaged" for a finished run that lacks test games
    problems: list[str] = field(default_factory=list)
    evaluations: pd.DataFrame = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.game, self.agent, self.status = self.record.game.name, self.record.agent.name, self.record.status
        self.evaluations = self._read(EVALUATIONS)
        if self.status == "finished":
            self._check_test_games()
            self._check_other_files()

    @cached_property
    def folder(self) -> Path:
        return self.files.folder.resolve()

    @cached_property
    def identity(self) -> Identity:
        """With the precision that was asked for, so that a contender's runs stay together on any hardware."""
        return identity_of(self.record.as_asked())

    def replace_sources(self, sources: Sources) -> None:
        self.record = self.record.model_copy(update={"sources": sources})
        self.identity = replace(self.identity, sources=sources)

    @property
    def study_folder(self) -> Path:
        """Its own folder, for a run that lies in no study's."""
        return self.folder.parents[3] if self.folder.parts[-4:-3] == ("runs",) else self.folder

    @property
    def verdict_seen_at(self) -> int | None:
        """How many seeds its contender had when its study first gave a verdict."""
        return self.membership.verdict_seen_at.get("/".join(self.files.folder.parts[-4:-1]))

    @property
    def processor(self) -> tuple[object, ...]:
        return self.record.processor

    @property
    def rules(self) -> dict[str, Any]:
        """What makes its game this one. Names and training aids are left out, since they leave scores comparable."""
        game, aids = self.record.game, self.record.context.training_aids
        rules = {"game": game.kind} | {key: value for key, value in game.settings.items() if key not in aids}
        sources = self.record.sources or Sources()
        if "wrappers" in aids:
            sources = sources.without_wrappers()
        if sources.code or sources.packages:
            rules["code"] = sources.model_dump(exclude={"files", "of_wrappers"})
        if sources.files:
            rules["data"] = sources.files
        return rules

    @cached_property
    def test_games(self) -> pd.DataFrame:
        return self.evaluations[self.evaluations["phase"] == "test"]

    def count_silence_as_failure(self) -> None:
        """For a game that can be won, since many environments speak of success only when they see it."""
        if self.evaluations["success"].hasnans:
            self.evaluations = self.evaluations.fillna({"success": 0.0})
            self.test_games = self.test_games.fillna({"success": 0.0})

    @property
    def is_baseline(self) -> bool:
        return not self.record.agent.learns

    @property
    def protocol(self) -> dict[str, Any]:
        """The evaluation settings that can change a score."""
        return {key: value for key, value in self.record.evaluation.items() if key not in AMOUNTS_OF_EVALUATION}

    @property
    def video(self) -> Path | None:
        return self.folder / VIDEO if self.record.video and self.files.size(VIDEO) is not None else None

    def read_training(self) -> pd.DataFrame:
        """A row per training game. It can be long, so it is read on demand and not kept."""
        training = self._read(MONITOR)
        return training.fillna({"success": 0.0}) if self.evaluations["success"].notna().any() else training

    def read_progress(self) -> pd.DataFrame:
        return self._read(PROGRESS)

    def _read(self, name: str) -> pd.DataFrame:
        types = {column: str if column == "phase" else float for column in _COLUMNS[name]}
        try:
            data = self.files.read(name)
            whole_lines = data[: data.rfind(b"\n") + 1]  # a live run may be halfway through its last
            frame = pd.read_csv(io.BytesIO(whole_lines), skiprows=int(name == MONITOR), dtype=types)
            if not set(types) <= set(frame.columns):
                raise ValueError("columns are missing")
            return frame
        except (FileNotFoundError, pd.errors.EmptyDataError):
            pass  # not written yet, or dropped to save space; missing test games are reported by their count
        except InputError:
            raise  # a table that all the study's runs share
        except (OSError, ValueError) as error:
            reason = error.strerror if isinstance(error, OSError) else str(error).strip()[:100]
            self._complain(name, f"cannot be read ({reason}).")
        return pd.DataFrame({column: pd.Series(dtype=kind) for column, kind in types.items()})

    def _check_test_games(self) -> None:
        found = int(np.isfinite(self.test_games["score"]).sum())
        expected = self.record.evaluation.get("test_episodes", max(found, 1))
        if not 0 < found == expected == len(self.test_games):
            self.status = "damaged"
            self._complain(EVALUATIONS, f"holds scores for {found} of {expected} test games, so the run is left out.")

    def _check_other_files(self) -> None:
        for name, fault in self.files.damage().items():
            if name != EVALUATIONS:  # its test games are counted
                loss = "it cannot play" if name == MODEL else "its curves end early"
                self._complain(name, f"{fault}, so {loss}. The run's score is not affected.")

    def _complain(self, name: str, complaint: str) -> None:
        sentence = f"{self.shown_as}/{name} {complaint}"
        if sentence not in self.problems:
            self.problems.append(sentence)

"""run.json: what a run is, how far it has come and what it cost."""

import os
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from arcadelab.errors import InputError
from arcadelab.results.files import EVALUATIONS, MODEL, MONITOR, PROGRESS, RECORD, atomic_write
from arcadelab.results.versioned import read_versioned

FORMAT = 1
LARGEST_RECORD_BYTES = 8 * 2**20


class Budget(BaseModel):
    """Exactly one of the two is set."""

    steps: int | None = None
    episodes: int | None = None


class PublishedScore(BaseModel):
    label: str
    score: float
    source: str


class Context(BaseModel):
    """What a report needs to know beyond the settings. None of it changes a run's numbers."""

    study: str = ""
    command: str = ""  # repeats the study
    target_score: float | None = None
    published: list[PublishedScore] = []
    training_aids: list[str] = []  # keys of `game` that leave scores comparable: preprocessing and reward shaping
    game_entry: str = ""  # the names before `vary` made several of each
    agent_entry: str = ""
    varied_game: dict[str, Any] = {}  # the values that `vary` gave this run
    varied_agent: dict[str, Any] = {}
    tuning_trials: int = 0  # of the recorded search behind the agent's settings
    reused_from: str = ""  # the study that trained this run, if this one copied it


class Video(BaseModel):
    """video.mp4 shows this test game, the run's median one."""

    episode: int
    score: float
    seconds: float
    cut: bool  # the game went on for longer


class _Configured(BaseModel):
    """A name, and beside it every resolved setting."""

    model_config = ConfigDict(extra="allow", serialize_by_alias=True, ser_json_inf_nan="constants")

    name: str

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class GameRecord(_Configured):
    kind: str = Field(alias="game")  # a built-in game or a Gymnasium id


class AgentRecord(_Configured):
    kind: str = Field(alias="agent")

    @property
    def learns(self) -> bool:
        return self.kind != "random"


class RunRecord(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    format: int = FORMAT
    status: Literal["running", "finished", "failed"] = "running"
    error: str | None = None
    game: GameRecord
    agent: AgentRecord
    seed: int
    budget: Budget
    evaluation: dict[str, Any]
    context: Context = Field(default_factory=Context)

    steps: int = 0  # trained so far
    episodes: int = 0
    latest_score: float | None = None  # mean of the last validation, or of the test once finished
    cpu_seconds: float = 0.0  # training alone
    evaluation_cpu_seconds: float = 0.0
    checkpoint_wall_seconds: float = 0.0
    wall_seconds: float = 0.0
    peak_rss_mb: float = 0.0
    parameters: int = 0
    resumed_at: list[int] = []
    resumed_exactly: bool = True  # false once a game that cannot be saved has restarted at fresh episodes

    policy: dict[str, Any] = {}  # the spaces and layout that rebuild the network
    video: Video | None = None
    file_sizes: dict[str, int] = {}  # of a finished run's logs and model, so that a cut file is noticed
    versions: dict[str, str] = {}
    hardware: dict[str, Any] = {}


def write_record(folder: Path, record: RunRecord, *, durable: bool = True) -> None:
    with atomic_write(folder / RECORD, durable=durable) as file:
        file.write(record.model_dump_json(indent=1).encode() + b"\n")


def read_record(folder: Path) -> RunRecord:
    if not os.path.exists(folder / RECORD):  # noqa: PTH110 (Path.exists raises on an overlong name)
        raise InputError(f"{folder}: no {RECORD} here. Give a run's folder, OUT/runs/GAME/AGENT/seed-N.")
    fix = "Restore it, or delete the run to repeat it."
    return read_versioned(folder / RECORD, RunRecord, FORMAT, LARGEST_RECORD_BYTES, fix)


def find_runs(folder: Path) -> list[Path]:
    """The run folders at or below a folder, which may be a run, a study or a folder of studies."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder. Give the output folder of a study.")
    return sorted(path.parent for path in folder.rglob(RECORD))


def cut_files(folder: Path, record: RunRecord) -> list[str]:
    """A finished run's files that are shorter than it left them. Only the evaluations must be there at all."""
    paths = {name: folder / name for name in (EVALUATIONS, MONITOR, PROGRESS, MODEL)}
    return [
        name
        for name, path in paths.items()
        if (path.stat().st_size < record.file_sizes.get(name, 0) if path.exists() else name == EVALUATIONS)
    ]

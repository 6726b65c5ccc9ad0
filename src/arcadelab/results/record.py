"""run.json: what a run is, how far it has come and what it cost."""

import os
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from arcadelab.errors import InputError
from arcadelab.results.budget import Budget
from arcadelab.results.files import RECORD, atomic_write
from arcadelab.results.migrations import migrated
from arcadelab.results.versioned import parse_versioned, read_limited

FORMAT = 2
LARGEST_RECORD_BYTES = 8 * 2**20
_FIX = "Restore it, or run its study again."

Acting = Literal["greedy", "noisy"]


class _Stored(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")  # a setting of .inf comes back as it was given


class PublishedScore(BaseModel):
    label: str
    score: float
    source: str


class Context(_Stored):
    """What a report needs to know beyond the settings. None of it changes a run's numbers."""

    study: str = ""
    command: str = ""  # repeats the study
    target_score: float | None = None
    published: list[PublishedScore] = []
    score_range: tuple[float | None, float | None] = (None, None)
    training_aids: list[str] = []  # keys of `game` that leave scores comparable: preprocessing and reward shaping
    game_entry: str = ""  # the names before `vary` made several of each
    agent_entry: str = ""
    varied_game: dict[str, Any] = {}  # the values that `vary` gave this run
    varied_agent: dict[str, Any] = {}
    tuning_trials: int = 0  # of the recorded search behind the agent's settings
    reused_from: str = ""  # the study that trained this run, if this one copied it
    harmless_edits: list[str] = []  # what changed after it began, and was declared not to matter


class Sources(BaseModel):
    """What decides a game or an agent beside its settings."""

    code: dict[str, str] = {}  # a digest of each of the user's modules
    files: dict[str, str] = {}  # a digest of each data file, by the setting that names it or by its own name
    packages: dict[str, str] = {}  # the version of each package that provides the game
    registration: str = ""  # a digest of what `gymnasium.register` was told, for an id without a module
    of_wrappers: list[str] = []  # the modules, files and packages above that only the study's wrappers bring

    def without_wrappers(self) -> Self:
        parts = {"code": self.code, "files": self.files, "packages": self.packages}
        for part, found in parts.items():
            parts[part] = {name: value for name, value in found.items() if name not in self.of_wrappers}
        return self.model_copy(update=parts)


class Origin(BaseModel):
    """The run whose weights this one began with. The costs include those of the runs that it in turn went on from."""

    weights: str  # a digest
    contender: str  # a digest of its settings, which its other seeds share
    steps: int = 0
    cpu_seconds: float = 0.0
    processor: tuple[Any, ...] | None = None  # None if there were several


class Video(BaseModel):
    """video.mp4 shows this test game, the run's median one."""

    episode: int
    score: float
    seconds: float
    cut: bool  # the game went on for longer


class _Configured(_Stored):
    """A name, and beside it every resolved setting."""

    model_config = ConfigDict(extra="allow", serialize_by_alias=True)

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

    @property
    def precision(self) -> str | None:
        return self.settings.get("precision")


class RunRecord(_Stored):
    format: int = FORMAT
    status: Literal["running", "finished", "failed"] = "running"
    error: str | None = None
    game: GameRecord
    agent: AgentRecord
    seed: int
    budget: Budget
    evaluation: dict[str, Any]
    sources: Sources | None = None  # unknown for a run of format 1
    agent_sources: Sources | None = None  # None for an agent without code or data of the user's
    origin: Origin | None = None
    context: Context = Field(default_factory=Context)

    steps: int = 0  # trained so far
    episodes: int = 0
    latest_score: float | None = None  # mean of the last validation, or of the test once finished
    acting: Acting | None = None  # in its test games
    precision_asked: str | None = None  # where the hardware lacked it, so that `agent` holds another
    cpu_seconds: float = 0.0  # training alone
    evaluation_cpu_seconds: float = 0.0
    checkpoint_wall_seconds: float = 0.0
    wall_seconds: float = 0.0
    peak_rss_mb: float = 0.0
    parameters: int = 0
    resumed_at: list[int] = []
    resumed_exactly: bool = True  # false once a game that cannot be repeated has restarted at fresh episodes

    policy: dict[str, Any] = {}  # the spaces and layout that rebuild the network
    video: Video | None = None
    file_sizes: dict[str, int] = {}  # of a finished run's logs and model, so that a cut file is noticed
    versions: dict[str, str] = {}
    hardware: dict[str, Any] = {}

    @property
    def share_done(self) -> float:
        if self.status == "finished" and not self.budget.amount:
            return 1.0
        return min(1.0, self.budget.parts_spent(1000, steps=self.steps, episodes=self.episodes) / 1000)

    @property
    def processor(self) -> tuple[Any, ...]:
        """What it trained on. Virtual machines give one name to processors of several generations."""
        return tuple(self.hardware.get(key) for key in ("cpu", "device", "native_bfloat16"))

    def as_asked(self) -> Self:
        """With the precision that its study asked for."""
        if self.precision_asked is None:
            return self
        agent = self.agent.model_copy(update={"precision": self.precision_asked})
        return self.model_copy(update={"agent": agent, "precision_asked": None})

    def run_in(self, precision: str | None) -> Self:
        """With the precision that the hardware gives it."""
        asked = self.as_asked()
        if precision == asked.agent.precision:
            return asked
        agent = asked.agent.model_copy(update={"precision": precision})
        return asked.model_copy(update={"agent": agent, "precision_asked": asked.agent.precision})

    def to_json(self) -> bytes:
        return self.model_dump_json(indent=1).encode() + b"\n"


def write_record(folder: Path, record: RunRecord, *, durable: bool = True) -> None:
    with atomic_write(folder / RECORD, durable=durable) as file:
        file.write(record.to_json())


def parse_record(text: bytes, path: Path) -> RunRecord:
    return parse_versioned(text, path, RunRecord, FORMAT, _FIX, migrated)


def read_record(folder: Path) -> RunRecord:
    path = folder / RECORD
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on an overlong name)
        raise InputError(f"{folder}: no {RECORD} here. Give a run's folder, OUT/runs/GAME/AGENT/seed-N.")
    return parse_record(read_limited(path, LARGEST_RECORD_BYTES, _FIX), path)

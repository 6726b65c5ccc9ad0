"""One run, as it is handed to a worker, and what comes back."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from arcadelab.agents.settings import AgentSettings
from arcadelab.envs.batch import GameBatch
from arcadelab.envs.registry import make_batch
from arcadelab.envs.settings import GameSettings
from arcadelab.results.budget import Budget
from arcadelab.results.identity import Identity, identity_of
from arcadelab.results.record import AgentRecord, Context, GameRecord, Origin, RunRecord, Sources
from arcadelab.study.schema import Evaluation, Options


@dataclass(frozen=True)
class Game:
    name: str
    kind: str  # a built-in game or a Gymnasium id
    settings: GameSettings
    sources: Sources = field(default_factory=Sources)
    spec: Any = None  # the Gymnasium registration of an id that a worker would not know

    def make_batch(self, size: int, *, draw: bool = False) -> GameBatch:
        return make_batch(self.kind, self.settings, size, draw=draw)

    def changed(self, changes: dict[str, Any]) -> "Game":
        return replace(self, settings=self.settings.model_copy(update=changes))

    @property
    def record(self) -> GameRecord:
        return GameRecord(name=self.name, game=self.kind, **self.settings.as_stored())


@dataclass(frozen=True)
class Agent:
    name: str
    kind: str
    settings: AgentSettings
    sources: Sources | None = None
    from_script: dict[str, Any] = field(default_factory=dict)  # by name: classes that a worker could not import
    start_from: str | None = None  # a folder
    origin: Origin | None = None  # of the run in it

    @property
    def record(self) -> AgentRecord:
        return AgentRecord(name=self.name, agent=self.kind, **self.settings.as_stored())


@dataclass(frozen=True)
class Job:
    folder: Path
    game: Game
    agent: Agent
    seed: int
    budget: Budget
    evaluation: Evaluation
    context: Context
    options: Options
    memory_mb: float = 0.0  # an estimate
    pause_at: int | None = None  # checkpoint and return after the first validation at this step or later
    test: bool = True  # a search's trial never meets the test games

    @property
    def names(self) -> tuple[str, str]:
        """Of its contender."""
        return self.game.name, self.agent.name

    @property
    def label(self) -> str:
        return f"{self.game.name} / {self.agent.name} / seed {self.seed}"

    @property
    def record(self) -> RunRecord:
        """As it is before the first step."""
        return RunRecord(
            game=self.game.record,
            agent=self.agent.record,
            seed=self.seed,
            budget=self.budget,
            evaluation=self.evaluation.as_stored(),
            sources=self.game.sources,
            agent_sources=self.agent.sources,
            origin=self.agent.origin,
            context=self.context,
        )

    @cached_property
    def identity(self) -> Identity:
        return identity_of(self.record)

    @property
    def cannot_learn(self) -> bool:
        """Whether its budget ends before its first update."""
        return 0 < (self.budget.steps or 0) <= self.agent.settings.first_update_step()


@dataclass(frozen=True)
class Outcome:
    status: Literal["finished", "paused", "stopped", "diverged", "failed", "timed"]
    message: str = ""
    steps: int = 0  # that fit in the CPU time of a job that was only timed

    @property
    def is_failure(self) -> bool:
        return self.status in ("diverged", "failed")

"""One run, as it is handed to a worker, and what comes back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from arcadelab.agents.settings import AgentSettings
from arcadelab.envs.settings import GameSettings
from arcadelab.results.record import RunRecord
from arcadelab.study.schema import Evaluation, Options


@dataclass(frozen=True)
class Job:
    folder: Path
    record: RunRecord  # as it is before the first step
    game: GameSettings
    agent: AgentSettings
    evaluation: Evaluation
    options: Options
    memory_mb: float = 0.0  # an estimate
    spec: Any = None  # the Gymnasium registration of an outside game
    pause_at: int | None = None  # checkpoint and return after the first validation at this step or later
    test: bool = True  # a search's trial never meets the test games

    @property
    def label(self) -> str:
        return f"{self.record.game.name} / {self.record.agent.name} / seed {self.record.seed}"


@dataclass(frozen=True)
class Outcome:
    status: Literal["finished", "paused", "stopped", "diverged", "failed"]
    message: str = ""

    @property
    def is_failure(self) -> bool:
        return self.status in ("diverged", "failed")

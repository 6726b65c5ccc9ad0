"""How long a run trains."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

Unit = Literal["steps", "episodes", "cpu_seconds"]
UNITS: tuple[Unit, ...] = ("steps", "episodes", "cpu_seconds")


class Budget(BaseModel):
    """In one unit. CPU time is turned into steps before the first run. An agent that does not learn has 0 steps."""

    model_config = ConfigDict(frozen=True)

    steps: int | None = None
    episodes: int | None = None
    cpu_seconds: float | None = None

    @property
    def unit(self) -> Unit:
        """As the study gave it."""
        return "cpu_seconds" if self.cpu_seconds else "episodes" if self.episodes else "steps"

    @property
    def amount(self) -> float:
        return self.cpu_seconds or self.episodes or self.steps or 0

    @property
    def lacks_steps(self) -> bool:
        return self.cpu_seconds is not None and self.steps is None

    def with_steps(self, steps: int) -> Self:
        return self.model_copy(update={"steps": steps})

    def parts_spent(self, parts: int, *, steps: int, episodes: int) -> int:
        """How many of this many equal parts are over, after that much training."""
        if self.episodes:
            return episodes * parts // self.episodes
        return steps * parts // self.steps if self.steps else 0

    def __str__(self) -> str:
        unit = self.unit.replace("cpu_", "CPU ")
        return f"{self.amount:,.12g} {unit.removesuffix('s') if self.amount == 1 else unit}"

"""How long a run trains."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Unit = Literal["steps", "episodes"]
UNITS: tuple[Unit, ...] = ("steps", "episodes")


class Budget(BaseModel):
    """Exactly one of the two is set. An agent that does not learn has 0 steps."""

    model_config = ConfigDict(frozen=True)

    steps: int | None = None
    episodes: int | None = None

    @property
    def unit(self) -> Unit:
        return "steps" if self.episodes is None else "episodes"

    @property
    def amount(self) -> int:
        return self.episodes or self.steps or 0

    def parts_spent(self, parts: int, *, steps: int, episodes: int) -> int:
        """How many of this many equal parts are over, after that much training."""
        if not self.amount:
            return 0
        spent = steps if self.unit == "steps" else episodes
        return spent * parts // self.amount

    def __str__(self) -> str:
        unit = self.unit.removesuffix("s") if self.amount == 1 else self.unit
        return f"{self.amount:,} {unit}"

"""What the settings of every game share."""

from typing import Any, ClassVar

from pydantic import Field

from arcadelab.settings import Positive, Settings


class GameSettings(Settings):
    """Settings are flat, and importing them loads no simulator: `registry.make_batch` does that."""

    # The keys that change what the agent sees or learns from but not the game, so that scores stay comparable.
    training_aids: ClassVar[frozenset[str]] = frozenset({"reward_scale"})
    # For `arcadelab play`: pygame key names -> action. The entry that matches the most held keys wins; else action 0.
    keys: ClassVar[dict[tuple[str, ...], int]] = {}
    # Measured: what a row of 84 pixels compresses to in replay memory. A plan plays a game that does not say.
    bytes_per_row: ClassVar[float | None] = None

    frame_skip: int = Field(default=1, ge=1, le=1000)
    """Frames for which each action is repeated."""
    reward_scale: Positive = 1.0
    """Multiplies the reward that the agent learns from."""

    def layout(self) -> dict[str, Any] | None:
        """How a vector observation is organised, for networks that can use it.

        `scale`: a factor per number that brings it near unit size. `objects`: where interchangeable objects lie, as
        `start`, `count` and `width`; an absent object is all zeros. `context`: indices of the numbers that each object
        should be read with. `nearest`: how many of the first objects also go to the network as they are.
        """
        return None

    def score_range(self) -> tuple[float | None, float | None]:
        """The lowest and the highest score that a game can give, as far as they are known."""
        return None, None

    def channels_per_frame(self) -> int | None:
        """For stacked images, how many channels each step adds."""
        return None

    def for_people(self) -> "GameSettings":
        """The same game as a person plays it: every frame, and without handicaps."""
        return self.model_copy(update={"frame_skip": 1})

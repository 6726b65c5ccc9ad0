"""What the settings of every game share."""

import re
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, Field

from arcadelab.settings import UNSTORED_DEFAULT, Positive, Settings

_MODULE, _NAME = r"[^\W\d]\w*(?:\.\w+)*", r"[^\W\d]\w*"


def _names_a_wrapper(text: str) -> str:
    if text.startswith("__main__:"):
        raise ValueError("workers cannot import from a script. Move the wrapper to a module in the current folder")
    if not re.fullmatch(f"{_MODULE}:{_NAME}", text):
        is_dotted = "." in text and re.fullmatch(_MODULE, text) and ".py" not in text
        example = ":".join(text.rsplit(".", 1)) if is_dotted else "gymnasium.wrappers:ClipReward"
        raise ValueError(f"write module:Class, such as {example}")
    return text


def _names_a_module(text: str) -> str:
    if not re.fullmatch(f"{_MODULE}(?::{_NAME})?", text) or text.endswith(".py"):
        raise ValueError("write a module's name, such as minigrid, or module:function")
    return text


def _as_a_list(value: Any) -> Any:
    return [value] if isinstance(value, str | dict) else value or []


def _in_full(value: Any) -> Any:
    if isinstance(value, dict) and len(value) == 1 and re.search("[.:]", name := str(next(iter(value)))):
        raise ValueError(f"write {{wrapper: {name}, kwargs: {{...}}}}")
    return {"wrapper": value} if isinstance(value, str) else value


class Wrapper(Settings):
    wrapper: Annotated[str, AfterValidator(_names_a_wrapper)]
    kwargs: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)


Wrappers = Annotated[tuple[Annotated[Wrapper, BeforeValidator(_in_full)], ...], BeforeValidator(_as_a_list)]
Imports = Annotated[tuple[Annotated[str, AfterValidator(_names_a_module)], ...], BeforeValidator(_as_a_list)]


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
    wrappers: Annotated[Wrappers, UNSTORED_DEFAULT] = ()
    """Gymnasium wrappers, innermost first: `module:Class` or `{wrapper:, kwargs:}`. Scores are taken beneath them."""
    imports: Annotated[Imports, UNSTORED_DEFAULT] = ()
    """Modules to import first, for a package that registers its games then. `module:function` is also called."""

    def stacked_steps(self) -> int:
        """How many steps are stacked around the wrappers. The pixel pipeline stacks its frames itself."""
        return 1

    def without_wrappers(self) -> Self:
        unstacked = {"frame_stack": 1} if self.stacked_steps() > 1 else {}
        return self.model_copy(update={"wrappers": (), **unstacked})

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


class StackingSettings(GameSettings):
    """Of a game that does not go through the pixel pipeline."""

    frame_stack: Annotated[int, Field(ge=1, le=32), UNSTORED_DEFAULT] = 1
    """How many of the latest steps' observations are joined into one, oldest first, as by SB3's `VecFrameStack`."""

    def stacked_steps(self) -> int:
        return self.frame_stack

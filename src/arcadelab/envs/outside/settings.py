"""The settings of a user's own environment."""

from typing import Any, ClassVar, Literal

from arcadelab.envs.pixels.settings import PixelSettings
from arcadelab.envs.settings import GameSettings, StackingSettings


class AnyOutsideSettings(GameSettings):
    """What it has whether or not it goes through the pixel pipeline."""

    kwargs: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Passed to `gymnasium.make`."""
    success_score: float | None = None
    """A game is a success at this score or more. Without it, the environment's `info["is_success"]` decides."""
    score_from: Literal["auto", "info", "rewards"] = "auto"
    """The latest `info["score"]`, from 0 (`info`), or the sum of `rewards`. `auto` takes `info` if it is reported."""
    repeatable: bool = True
    """False admits an environment that no seed can repeat, such as a device. Its runs cannot be repeated either."""


class OutsideSettings(AnyOutsideSettings, StackingSettings):
    training_aids: ClassVar[frozenset[str]] = GameSettings.training_aids | {"scale_images", "frame_stack"}

    scale_images: bool = True
    """Images of 0 to 255 reach the network as 0 to 1 also where they are floats, lack channels, or are in a dict."""


class OutsidePixelSettings(PixelSettings, AnyOutsideSettings):
    pixels: bool = True
    """Puts the environment's image observations through the pixel pipeline, and brings in its settings."""

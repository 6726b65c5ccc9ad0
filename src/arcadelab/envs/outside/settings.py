"""The settings of a user's own environment."""

from typing import Any

from arcadelab.envs.pixels.settings import PixelSettings
from arcadelab.envs.settings import GameSettings


class OutsideSettings(GameSettings):
    kwargs: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Passed to `gymnasium.make`."""
    success_score: float | None = None
    """A game is a success at this score or more. Without it, the environment's `info["is_success"]` decides."""


class OutsidePixelSettings(PixelSettings):
    pixels: bool = True
    """Puts the environment's image observations through the pixel pipeline, and brings in its settings."""
    kwargs: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Passed to `gymnasium.make`."""
    success_score: float | None = None
    """A game is a success at this score or more. Without it, the environment's `info["is_success"]` decides."""

"""The settings of a user's own image environment, played through the pipeline."""

from typing import TYPE_CHECKING, Any

from arcadelab.envs.pixels.settings import PixelSettings

if TYPE_CHECKING:
    from arcadelab.envs.pixels.source import FrameSource


class OutsidePixelSettings(PixelSettings):
    pixels: bool = True
    """Puts the environment's image observations through the pixel pipeline, and brings in its settings."""
    kwargs: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Passed to `gymnasium.make`."""
    success_score: float | None = None
    """A game is a success at this score or more. Without it, the environment's `info["is_success"]` decides."""

    def make_source(self, game: str, size: int) -> "FrameSource":
        from arcadelab.envs.outside import make_outside_env
        from arcadelab.envs.pixels.image_envs import ImageEnvs

        return ImageEnvs([make_outside_env(game, self.kwargs) for _ in range(size)], self)

"""Pairs each game's name with its settings, and its settings with its simulator."""

from typing import TYPE_CHECKING

from arcadelab.envs.atari.settings import AleSettings, AtariSettings, FroggerSettings
from arcadelab.envs.batch import GameBatch
from arcadelab.envs.flappy_bird.settings import FlappyBirdSettings
from arcadelab.envs.mario.settings import MarioSettings
from arcadelab.envs.outside.settings import AnyOutsideSettings, OutsidePixelSettings, OutsideSettings
from arcadelab.envs.pixels.settings import PixelSettings
from arcadelab.envs.settings import GameSettings
from arcadelab.envs.space_survival.settings import SpaceSurvivalPixelSettings, SpaceSurvivalSettings
from arcadelab.envs.wrappers.loading import run_imports

if TYPE_CHECKING:
    from arcadelab.envs.pixels.source import FrameSource

GAMES: dict[str, type[GameSettings]] = {
    "space-survival": SpaceSurvivalSettings,
    "space-survival-pixels": SpaceSurvivalPixelSettings,
    "frogger": FroggerSettings,
    "mario": MarioSettings,
    "flappy-bird": FlappyBirdSettings,
}


def settings_class(game: str, *, pixels: bool = False) -> type[GameSettings]:
    """`game` is a built-in name or a Gymnasium id. `pixels` puts an outside image game through the pixel pipeline."""
    if game in GAMES:
        return GAMES[game]
    if game.startswith("ALE/"):
        return AleSettings
    return OutsidePixelSettings if pixels else OutsideSettings


def make_batch(game: str, settings: GameSettings, size: int, *, draw: bool = False) -> GameBatch:
    """`draw` says that `picture` will be called. Raises InputError, with the fix, if the game lacks something."""
    run_imports(settings.imports)
    # Simulators are imported only here, so that reading settings loads none.
    if settings.wrappers and not isinstance(settings, AnyOutsideSettings):
        from arcadelab.envs.wrappers.built_in import WrappedBatch

        return WrappedBatch(make_batch(game, settings.without_wrappers(), size), settings)
    match settings:
        case SpaceSurvivalSettings():
            from arcadelab.envs.space_survival.batch import SpaceSurvivalBatch

            return SpaceSurvivalBatch(settings, size)
        case OutsideSettings():
            from arcadelab.envs.outside.batch import OutsideBatch
            from arcadelab.envs.outside.env import make_env

            return OutsideBatch([make_env(game, settings.kwargs, draw=draw) for _ in range(size)], settings)
        case PixelSettings():
            from arcadelab.envs.pixels.pipeline import PixelBatch

            return PixelBatch(_make_source(game, settings, size), settings)
    raise TypeError(f"{type(settings).__name__} has no simulator")


def _make_source(game: str, settings: PixelSettings, size: int) -> "FrameSource":
    match settings:
        case SpaceSurvivalPixelSettings():
            from arcadelab.envs.space_survival.source import SpaceSurvivalSource

            return SpaceSurvivalSource(settings, size)
        case FroggerSettings():
            from arcadelab.envs.atari.frogger import FroggerSource

            return FroggerSource(settings, size)
        case AleSettings(protocol="sb3"):
            from arcadelab.envs.atari.sb3_protocol import Sb3AtariSource

            return Sb3AtariSource(game, settings, size)
        case AtariSettings():
            from arcadelab.envs.atari.source import AtariSource

            return AtariSource(game, settings, size)
        case MarioSettings():
            from arcadelab.envs.mario.source import MarioSource

            return MarioSource(settings, size)
        case FlappyBirdSettings():
            from arcadelab.envs.flappy_bird.source import FlappyBirdSource

            return FlappyBirdSource(settings, size)
        case OutsidePixelSettings():
            from arcadelab.envs.outside.env import make_env
            from arcadelab.envs.outside.source import OutsideSource

            return OutsideSource([make_env(game, settings.kwargs) for _ in range(size)], settings)
    raise TypeError(f"{type(settings).__name__} has no simulator")

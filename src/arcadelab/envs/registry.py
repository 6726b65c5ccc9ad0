"""Game name -> settings class."""

from importlib import import_module

from arcadelab.envs.batch import GameBatch
from arcadelab.envs.settings import GameSettings

GAMES = {
    "space-survival": "arcadelab.envs.space_survival.settings:SpaceSurvivalSettings",
    "space-survival-pixels": "arcadelab.envs.space_survival.settings:SpaceSurvivalPixelSettings",
    "frogger": "arcadelab.envs.atari.settings:FroggerSettings",
    "mario": "arcadelab.envs.mario.settings:MarioSettings",
    "flappy-bird": "arcadelab.envs.flappy_bird.settings:FlappyBirdSettings",
}
_ATARI = "arcadelab.envs.atari.settings:AtariSettings"
_OUTSIDE = "arcadelab.envs.outside:OutsideSettings"
_OUTSIDE_PIXELS = "arcadelab.envs.pixels.outside:OutsidePixelSettings"


def settings_class(game: str, *, pixels: bool = False) -> type[GameSettings]:
    """`game` is a built-in name or a Gymnasium id. `pixels` puts an outside image game through the pixel pipeline."""
    other = _ATARI if game.startswith("ALE/") else _OUTSIDE_PIXELS if pixels else _OUTSIDE
    module, name = GAMES.get(game, other).split(":")
    found: type[GameSettings] = getattr(import_module(module), name)
    return found


def make_batch(game: str, settings: GameSettings, size: int, *, draw: bool = False) -> GameBatch:
    return settings.make_batch(game, size, draw=draw)

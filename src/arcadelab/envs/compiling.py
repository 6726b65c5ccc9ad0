"""Having a built-in game's kernels compiled before any run's clock starts."""

from collections.abc import Iterable
from contextlib import closing

import numpy as np

from arcadelab.envs.batch import GameBatch
from arcadelab.envs.registry import GAMES, make_batch
from arcadelab.envs.settings import GameSettings


def compile_games(games: Iterable[tuple[str, GameSettings]]) -> None:
    """Fills numba's cache for all workers, so that the compiler's memory is in no run's peak."""
    for game, settings in {(game, settings.without_wrappers()) for game, settings in games if game in GAMES}:
        with closing(make_batch(game, settings, 1)) as batch:
            warm_up(game, batch)


def warm_up(game: str, batch: GameBatch) -> None:
    """Begins a game, and runs every kernel of a built-in one. They are compiled here where there is no cache."""
    batch.start(0, 0)
    if game in GAMES:
        actions = np.zeros((batch.size, *(batch.action_space.shape or ())), batch.action_space.dtype)
        batch.step(actions, np.arange(batch.size) == 0)

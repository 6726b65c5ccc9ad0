"""Pictures of a game as an agent plays it."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from arcadelab.agents.players import Player
from arcadelab.envs.batch import GameBatch
from arcadelab.envs.display import beside, write_video
from arcadelab.errors import InputError
from arcadelab.results.record import Video
from arcadelab.study.job import Game
from arcadelab.training.evaluation import PlayedGame, masks_for

_RECORDED_PER_SECOND = 15  # every run records a video, and its cost is in the pictures


def pictures_of(
    batch: GameBatch,
    seed: int,
    act: Callable[[np.ndarray], Any],
    steps: int,
    stride: int = 1,
    channels: int | None = None,
) -> Iterator[np.ndarray]:
    """Every `stride`th picture and the last. With `channels` per frame, what the agent sees stands beside each."""
    observations = batch.start(0, seed)[None]
    over = False
    for number in range(steps + 1):
        if number % stride == 0 or over:
            picture = batch.picture(0)
            if picture is None:
                raise InputError("this game cannot be drawn. Give its environment the render mode 'rgb_array'.")
            yield beside(picture, observations[0], channels) if channels else picture
        if over or number == steps:
            return
        step = batch.step(act(observations), np.ones(1, bool))
        observations, over = step.observations, bool(step.terminated[0] or step.truncated[0])


def played_by(player: Player, batch: GameBatch, noisy: bool) -> Callable[[np.ndarray], np.ndarray]:
    """The `act` of `pictures_of`, for one game."""
    player.begin(0)
    return lambda observations: player.choose(observations, [0], masks_for(player, batch, [0]), noisy)[0]


def record_median_game(played: Game, games: Sequence[PlayedGame], path: Path, on_step: Callable[[], object]) -> Video:
    """Replays the game's own actions, since a network's rounding can differ between a batch and a single game."""
    game = sorted(games, key=lambda each: each.row["score"])[(len(games) - 1) // 2]
    actions = iter(game.actions)

    def act(_: np.ndarray) -> np.ndarray:
        on_step()
        return np.array([next(actions)])

    with closing(played.make_batch(1, draw=True)) as batch:
        stride = math.ceil(batch.steps_per_second / _RECORDED_PER_SECOND - 0.1)
        pictures = pictures_of(batch, game.seed, act, len(game.actions), max(1, stride))
        first = list(islice(pictures, 1))  # a game that cannot be drawn says so before a file is made
        write_video(chain(first, pictures), path, batch.steps_per_second / max(1, stride))
        seconds = len(game.actions) / batch.steps_per_second
    cut = len(game.actions) < game.row["length"]
    return Video(episode=game.row["episode"], score=game.row["score"], seconds=round(seconds, 2), cut=cut)

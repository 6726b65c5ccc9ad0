"""Flappy Bird as a source of frames. One compiled call plays the whole batch."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numba import njit

from arcadelab.envs.flappy_bird import physics
from arcadelab.envs.flappy_bird.art import draw
from arcadelab.envs.flappy_bird.frames import Canvas, paint
from arcadelab.envs.flappy_bird.physics import Record
from arcadelab.envs.flappy_bird.settings import FlappyBirdSettings
from arcadelab.envs.pixels.source import LAST, PREVIOUS, FrameSource
from arcadelab.envs.pixels.view import View

_OPTIONS = np.dtype(
    [
        ("height_penalty", "f8"),
        ("max_pipes", "i8"),
        ("original", "?"),
        ("head_start", "?"),
        ("on_press", "?"),
        ("merges", "?"),
        ("follow_bird", "?"),
    ],
    align=True,
)


class FlappyBirdSource(FrameSource):
    frames_per_second = 30

    def __init__(self, settings: FlappyBirdSettings, size: int) -> None:
        self.action_space = spaces.Discrete(2)
        self.view = View(settings, physics.HEIGHT, physics.WIDTH)
        self.scores = np.zeros(size)
        self.games = np.zeros(size, dtype=physics.GAME)
        self._canvas = tuple(Canvas.of(self.view))  # numba is slow to take a named tuple from Python
        self._options = np.zeros(1, dtype=_OPTIONS)
        self._options[0] = (
            settings.height_penalty,
            settings.max_pipes,
            settings.rules == "original",
            settings.head_start,
            settings.flap == "on-press",
            self.view.merges,
            settings.follow_bird,
        )

    def start(self, index: int, seed: int, wait: int, frames: np.ndarray) -> None:
        _start(self.games, index, seed, wait, self._options, frames, *self._canvas)

    def play(self, actions: np.ndarray, playing: np.ndarray, frames: np.ndarray, outcomes: np.ndarray) -> None:
        _play(self.games, actions, playing, self._options, frames, outcomes, self.scores, *self._canvas)

    def success(self, index: int) -> bool:
        return bool(self.scores[index] >= self._options["max_pipes"][0])

    def picture(self, index: int) -> np.ndarray:
        return draw(self.games[index])

    def state_dict(self) -> dict[str, Any]:
        return {"games": self.games.tobytes()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.games[:] = np.frombuffer(state["games"], dtype=physics.GAME)


@njit(cache=True)
def _start(
    games: np.ndarray, index: int, seed: int, wait: int, options: np.ndarray, frames: np.ndarray, *canvas: np.ndarray
) -> None:
    game = games[index]
    physics.begin(game, seed, options[0].original)
    for _ in range(wait):
        physics.advance(game, False)
    if options[0].head_start:
        physics.fly_head_start(game)
    for place in (PREVIOUS, LAST):
        paint(game, Canvas(*canvas), frames[place], options[0].follow_bird)


@njit(cache=True)
def _play(
    games: np.ndarray,
    actions: np.ndarray,
    playing: np.ndarray,
    options: np.ndarray,
    frames: np.ndarray,
    outcomes: np.ndarray,
    scores: np.ndarray,
    *canvas: np.ndarray,
) -> None:
    for index, game in enumerate(games):
        if playing[index]:
            _play_step(game, actions[index], options[0], Canvas(*canvas), frames[index], outcomes[index])
            scores[index] = game.score


@njit(cache=True)
def _play_step(
    game: Record, actions: np.ndarray, options: Record, canvas: Canvas, frames: np.ndarray, outcome: Record
) -> None:
    for number, action in enumerate(actions):
        flap = action == 1 and not (options.on_press and game.button_down)
        game.button_down = action == 1
        reward, crashed = physics.advance(game, flap)
        outcome.reward += reward
        outcome.penalty += options.height_penalty * physics.distance_from_middle(game)
        outcome.died = outcome.terminated = crashed
        outcome.truncated = game.score >= options.max_pipes and not crashed
        if outcome.terminated or outcome.truncated:
            break
        if options.merges and number == len(actions) - 2:
            paint(game, canvas, frames[PREVIOUS], options.follow_bird)
    paint(game, canvas, frames[LAST], options.follow_bird)

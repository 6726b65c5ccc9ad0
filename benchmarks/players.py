"""Timing random play."""

import time
from collections.abc import Callable
from statistics import median
from typing import Any

import numpy as np

from arcadelab.envs.vec_env import make_vec_env
from benchmarks.timing import row

ROUNDS = 5
Player = Callable[[], int]  # plays for a while, and returns how many steps


def random_player(game: str, games: int, steps: int, **settings: Any) -> Player:
    env, generator = make_vec_env(game, games, seed=0, **settings), np.random.default_rng(0)
    env.reset()

    def play() -> int:
        for actions in generator.integers(env.action_space.n, size=(steps, games)):
            env.step(actions)
        return steps * games

    return play


def speed(what: str, ours: Player, peer: Player, target: float | None = None) -> dict[str, Any]:
    def rate(play: Player) -> float:
        start = time.process_time()
        return play() / (time.process_time() - start)

    ours(), peer()
    fast, slow = map(median, zip(*[(rate(ours), rate(peer)) for _ in range(ROUNDS)], strict=True))
    return row(what, fast, slow, "steps/s", target)

"""Space Survival's native VecEnv against a DummyVecEnv of its own Gymnasium environment."""

import time
from statistics import median
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

from arcadelab.envs.vec_env import make_vec_env
from benchmarks.timing import row

GAMES = 256
ROUNDS = 5
WARM_UP_STEPS = 1000  # past the first game's end for most, so that restarts are part of what is timed


def _steps_per_second(env: VecEnv, steps: int) -> float:
    actions = np.random.default_rng(steps).integers(4, size=(steps, env.num_envs))
    start = time.process_time()
    for each in actions:
        env.step(each)
    return actions.size / (time.process_time() - start)


def measure() -> list[dict[str, Any]]:
    """Both play 256 games at random, one frame a step, in alternating rounds. Each figure is the median round."""
    native = make_vec_env("space-survival", GAMES)
    dummy = DummyVecEnv([lambda: gym.make("arcadelab/SpaceSurvival-v0")] * GAMES)
    for env in (native, dummy):
        env.seed(0)
        env.reset()
        _steps_per_second(env, WARM_UP_STEPS)
    rounds = [(_steps_per_second(native, 3000), _steps_per_second(dummy, 80)) for _ in range(ROUNDS)]
    ours, peer = map(median, zip(*rounds, strict=True))
    what = f"Native VecEnv against DummyVecEnv, {GAMES} games of Space Survival"
    return [row(what, ours, peer, "steps/s", 30)]

"""Steps per second on Frogger against stock SB3, once updates have begun."""

from typing import Any

import numpy as np

from arcadelab.envs.atari.consoles import SWAPS_PER_LOAD
from benchmarks import zoo
from benchmarks.timing import our_agent, row, steps_per_second

LIKE_THE_ZOO = {"agent": "dqn", "recipe": False, "network": "nature-cnn", "batch_size": 32, "n_steps": 1}


def settle(env: Any) -> None:
    """Our games share an emulator for their first steps, which is no part of the steady pace."""
    env.reset()
    for _ in range(SWAPS_PER_LOAD + 10):
        env.step(np.zeros(env.num_envs, dtype=int))


def measure() -> list[dict[str, Any]]:
    """Like for like, ours steps 4 games between updates where the peer takes 4 steps of one."""
    alike = [
        our_agent("frogger", **LIKE_THE_ZOO, n_envs=4, learning_starts=64, target_update_interval=1000, precision=each)
        for each in ("bfloat16", "float32")
    ]
    recipes = our_agent("frogger", agent="ddqn", learning_starts=1000), our_agent("frogger", agent="pqn")
    for agent in (*alike, *recipes):
        settle(agent.env)
    halved, plain, ddqn, pqn, stock_dqn, stock_ppo = steps_per_second(
        *((agent, 400) for agent in alike),
        (recipes[0], 2048),
        (recipes[1], 3072),
        (zoo.dqn(learning_starts=64), 300),
        (zoo.ppo(), 1024),
    )
    same = "DQN against stock DQN on Frogger: Nature CNN, batch 32, an update per 4 steps"
    return [
        row(f"{same}, bfloat16", halved, stock_dqn, "steps/s", 2),
        row(f"{same}, float32", plain, stock_dqn, "steps/s"),
        row("`ddqn` recipe against RL Zoo's DQN on Frogger (the settings differ)", ddqn, stock_dqn, "steps/s", 6),
        row("`pqn` recipe against RL Zoo's DQN on Frogger (the settings differ)", pqn, stock_dqn, "steps/s", 15),
        row("`pqn` recipe against RL Zoo's PPO on Frogger (the settings differ)", pqn, stock_ppo, "steps/s", 7),
    ]

"""Our DQN against stock SB3's on Space Survival, with the same game, network, batch and updates per step."""

from typing import Any

import stable_baselines3 as sb3

from arcadelab.envs.vec_env import make_vec_env
from benchmarks.timing import our_agent, row, steps_per_second

SHARED = {"buffer_size": 60_000, "learning_starts": 128, "train_freq": 1, "n_steps": 1, "target_update_interval": 2000}
GAME = {"game": "space-survival", "frame_skip": 1}


def _contest(n_envs: int, batch_size: int, steps: int) -> list[dict[str, Any]]:
    shared = SHARED | {"batch_size": batch_size}
    ours = our_agent(GAME, agent="dqn", recipe=False, n_envs=n_envs, **shared)
    # The peer gets our native VecEnv too, and its epsilon falls as quickly, so only the agents differ.
    env, network = make_vec_env("space-survival", n_envs), {"net_arch": [128, 128]}
    stock = sb3.DQN("MlpPolicy", env, policy_kwargs=network, exploration_fraction=0.2, device="cpu", seed=0, **shared)
    rates = steps_per_second((ours, steps), (stock, steps))
    what = f"DQN against stock DQN: MLP, {n_envs} game{'s' * (n_envs > 1)}, batch {batch_size}"
    return [row(what, *rates, "steps/s", 1.5)]


def measure() -> list[dict[str, Any]]:
    """With the write-up's one game and batch, and with our recipe's."""
    return _contest(1, 64, 1500) + _contest(128, 512, 64_000)

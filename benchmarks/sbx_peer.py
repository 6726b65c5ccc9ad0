"""The side of `sbx_speed.py` that runs where SBX is installed. Both get the same games, network and updates."""

import json
import os
from typing import Any

import psutil
import torch
from stable_baselines3.common.env_util import make_vec_env

from arcadelab import agents
from arcadelab.agents.warming import warm_up
from benchmarks.timing import row, steps_per_second

# Epsilon stays at its final value, as it does for most of a run.
DQN_CARTPOLE = {"batch_size": 64, "train_freq": 256, "gradient_steps": 128, "target_update_interval": 10}
DQN_CARTPOLE |= {"learning_rate": 2.3e-3, "exploration_initial_eps": 0.04, "exploration_final_eps": 0.04}
DQN_LANDER = {"batch_size": 128, "train_freq": 4, "gradient_steps": 4, "target_update_interval": 250}
DQN_LANDER |= {"learning_rate": 6.3e-4, "exploration_initial_eps": 0.1, "exploration_final_eps": 0.1}
PPO_CARTPOLE = {"n_steps": 32, "batch_size": 256, "n_epochs": 20, "gamma": 0.98, "gae_lambda": 0.8}
PPO_LANDER = {"n_steps": 1024, "batch_size": 64, "n_epochs": 4, "gamma": 0.999, "gae_lambda": 0.98, "ent_coef": 0.01}
# The algorithm, its game, the games at once, its settings and layers, the steps in a round, and the target.
CONTESTS = (
    ("DQN", "CartPole-v1", 1, DQN_CARTPOLE, [256, 256], 2048, 1.5),
    ("DQN", "LunarLander-v3", 1, DQN_LANDER, [256, 256], 800, 1.5),
    ("PPO", "CartPole-v1", 8, PPO_CARTPOLE, [64, 64], 5120, 2),
    ("PPO", "LunarLander-v3", 16, PPO_LANDER, [64, 64], 16_384, 2),
    ("SAC", "Pendulum-v1", 1, {"learning_rate": 1e-3}, [256, 256], 150, None),
)


def _agent(library: Any, algorithm: str, game: str, n_envs: int, settings: dict[str, Any], layers: list[int]) -> Any:
    if algorithm == "DQN" and library is agents:
        settings = settings | {"max_grad_norm": None}  # SBX's DQN does not clip
    env, network = make_vec_env(game, n_envs), {"net_arch": layers}
    return getattr(library, algorithm)("MlpPolicy", env, policy_kwargs=network, seed=0, device="cpu", **settings)


if __name__ == "__main__":
    if hasattr(os, "sched_setaffinity"):  # XLA starts a thread for each core that it may use
        psutil.Process().cpu_affinity(psutil.Process().cpu_affinity()[:1])
    import sbx

    torch.set_num_threads(1)
    warm_up()
    for *contest, steps, target in CONTESTS:
        ours, theirs = steps_per_second(*((_agent(library, *contest), steps) for library in (agents, sbx)))
        what = f"Against SBX {sbx.__version__}, with RL Zoo's settings: {contest[0]} on {contest[1]}"
        print(json.dumps(row(what, ours, theirs, "steps/s", target)))

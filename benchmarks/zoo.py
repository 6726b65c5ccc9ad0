"""Stock SB3 on Frogger, with the Atari settings of RL Baselines3 Zoo."""

from typing import Any

import ale_py
import gymnasium as gym
import stable_baselines3 as sb3
from stable_baselines3.common.env_util import make_atari_env
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecEnv, VecFrameStack

STEPS = 10_000_000


def frogger(n_envs: int, seed: int = 0, **wrapper: Any) -> VecEnv:
    gym.register_envs(ale_py)
    env = make_atari_env("ALE/Frogger-v5", n_envs, seed, env_kwargs={"frameskip": 1}, wrapper_kwargs=wrapper)
    return VecFrameStack(env, 4)


def dqn(learning_starts: int = 100_000) -> sb3.DQN:
    schedule = {"exploration_fraction": 0.1, "exploration_final_eps": 0.01, "target_update_interval": 1000}
    updates = {"learning_rate": 1e-4, "batch_size": 32, "train_freq": 4, "learning_starts": learning_starts}
    return sb3.DQN("CnnPolicy", frogger(1), buffer_size=100_000, device="cpu", seed=0, **schedule, **updates)


def ppo() -> sb3.PPO:
    falling = {"learning_rate": LinearSchedule(2.5e-4, 0, 1), "clip_range": LinearSchedule(0.1, 0, 1)}
    updates = {"n_steps": 128, "n_epochs": 4, "batch_size": 256, "ent_coef": 0.01}
    return sb3.PPO("CnnPolicy", frogger(8), device="cpu", seed=0, **falling, **updates)

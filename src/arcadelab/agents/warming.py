"""Loading or compiling the kernels, and finishing torch's late imports, so that no run is charged for them."""

from typing import Any

import gymnasium as gym
import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.vec_env import DummyVecEnv

from arcadelab.agents.actor_critic import A2C, PPO
from arcadelab.agents.bodies import SetBody
from arcadelab.agents.dqn import DQN
from arcadelab.agents.kernels import convolutions, sparse_layer
from arcadelab.agents.kernels.channels import channels_last
from arcadelab.agents.kernels.lanes import LANES
from arcadelab.agents.kernels.running_statistics import CompiledNormalize
from arcadelab.agents.kernels.shifts import shifted
from arcadelab.agents.qrdqn import QRDQN
from arcadelab.agents.task import CONVOLUTIONS


class _Still(gym.Env[Any, Any]):
    observation_space = spaces.Box(0, 1, (2,))

    def __init__(self, action_space: spaces.Space[Any]) -> None:
        self.action_space = action_space

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        return np.zeros(2, np.float32), {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        return np.zeros(2, np.float32), 0.0, False, False, {}


def warm_up() -> None:
    """The caller may fork afterwards, so nothing here starts CUDA or autograd's engine."""
    discrete = DummyVecEnv([lambda: _Still(spaces.Discrete(2))])
    continuous = DummyVecEnv([lambda: _Still(spaces.Box(0, 1, (1,)))])
    body = {"objects": {"start": 0, "count": 1, "width": 1}, "context": [1], "nearest": 1, "layer_norm": True}
    on_sets = {"features_extractor_class": SetBody, "features_extractor_kwargs": body, "net_arch": []}
    replay: dict[str, Any] = {"buffer_size": 2, "learning_starts": 0, "train_freq": 1, "device": "cpu"}
    replay["batch_size"] = 2 * LANES  # numba compiles a batch of one tile apart
    # Between them, these use every kernel of the fast path.
    for agent in (
        DQN("MlpPolicy", discrete, dueling=True, prioritized=True, policy_kwargs=on_sets, **replay),
        DQN("MlpPolicy", discrete, categorical=True, noisy=True, **replay),
        QRDQN("MlpPolicy", CompiledNormalize(discrete), n_quantiles=2, **replay),
        PPO("MlpPolicy", discrete, n_steps=2, batch_size=2, n_epochs=1, device="cpu"),
        A2C("MlpPolicy", continuous, n_steps=2, device="cpu"),
    ):
        agent.learn(2)
    CompiledNormalize(discrete).normalize_obs(np.zeros(2))  # in float64, as MuJoCo's observations are
    for dtype in (torch.float32, torch.bfloat16):
        channels_last(torch.zeros((1, 4, 1, 1), dtype=torch.uint8), dtype)
    for depth in {len(layers) for layers in CONVOLUTIONS.values()}:
        convolutions.compile_kernels(depth)
    sparse_layer.compile_kernels()
    shifted(np.zeros((1, 1, 1, 1), np.uint8), np.zeros((1, 2), np.int64))

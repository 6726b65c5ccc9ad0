"""Settings -> an SB3 algorithm, or its policy alone. The settings have been through `with_network_chosen`."""

from pkgutil import resolve_name
from typing import Any, Literal

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.utils import get_device
from stable_baselines3.common.vec_env import VecEnv

from arcadelab.agents.bodies import CnnBody, MlpBody, SetBody, has_native_bfloat16
from arcadelab.agents.kernels import small_cnn
from arcadelab.agents.kernels.channels import channels_last
from arcadelab.agents.needs import Network
from arcadelab.agents.optimizer import FusedAdam, trained_by
from arcadelab.agents.replay.buffer import Replay
from arcadelab.agents.settings import AgentSettings
from arcadelab.agents.task import Task

_BODIES = {"mlp": MlpBody, "set": SetBody, "small-cnn": CnnBody, "nature-cnn": CnnBody}


def _policy_kwargs(network: Network) -> dict[str, Any]:
    kwargs = {
        **network.head_arguments,
        "features_extractor_class": _BODIES[network.body],
        "features_extractor_kwargs": network.body_arguments,
        "net_arch": [],  # the body has the dense layers
    }
    if network.adam_epsilon is not None:
        kwargs |= {"optimizer_class": FusedAdam, "optimizer_kwargs": {"eps": network.adam_epsilon}}
    return kwargs


def build_agent(settings: AgentSettings, task: Task, env: VecEnv, seed: int) -> BaseAlgorithm:
    algorithm = resolve_name(settings.algorithm)
    arguments = settings.algorithm_arguments(task)
    if network := settings.network_on(task):
        arguments["policy_kwargs"] = _policy_kwargs(network)
    agent: BaseAlgorithm = algorithm("MlpPolicy", env, seed=seed, device=settings.sb3_device(), **arguments)
    return agent


def build_policy(settings: AgentSettings, task: Task) -> Any:
    """An untrained policy of the same shape as the agent's. It needs no game and leaves torch's random stream alone."""
    policy_class = resolve_name(settings.algorithm).policy_aliases["MlpPolicy"]
    network = settings.network_on(task)
    if network is None:
        return policy_class(task.observation_space, task.action_space)
    with torch.random.fork_rng(devices=[]):
        return policy_class(task.observation_space, task.action_space, lambda _: 0.0, **_policy_kwargs(network))


def precision_used(settings: AgentSettings) -> Literal["bfloat16", "float32"] | None:
    """What the body really computes in on this machine."""
    if not settings.learns:
        return None
    if settings.wants_bfloat16() and has_native_bfloat16(get_device(settings.sb3_device())):
        return "bfloat16"
    return "float32"


def count_parameters(policy: Any) -> int:
    """Those that learn, so without a target network's."""
    if not hasattr(policy, "optimizer"):
        return 0
    return sum(parameter.numel() for parameter in trained_by(policy.optimizer))


def warm_up() -> None:
    """Compile the kernels and finish torch's late imports, so that no run is charged for them.

    The caller may fork afterwards, so nothing here starts CUDA or autograd's engine.
    """
    replay = Replay(2, spaces.Box(0, 1, (1,)), spaces.Discrete(2), priority_alpha=1.0)
    zeros = np.zeros((1, 1), np.float32)
    replay.add(zeros, zeros, zeros, zeros[0], np.zeros(1, bool), [{}])
    replay.sample_by_priority(1, 1.0)
    for dtype in (torch.float32, torch.bfloat16):
        channels_last(torch.zeros((1, 4, 1, 1), dtype=torch.uint8), dtype)
    small_cnn.compile_kernels()
    FusedAdam([torch.zeros(1)])

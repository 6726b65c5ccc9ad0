"""Settings -> an SB3 algorithm, or its policy alone."""

import math
from importlib import import_module
from typing import Any, Literal

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.utils import get_device
from stable_baselines3.common.vec_env import VecEnv

from arcadelab.agents.bodies import CnnBody, MlpBody, SetBody, channels_last, has_native_bfloat16
from arcadelab.agents.optimizer import FusedAdam
from arcadelab.agents.replay.buffer import Replay
from arcadelab.agents.schedules import LearningRate
from arcadelab.agents.settings import ActorCriticSettings, AgentSettings, BodySettings, LearnerSettings, ReplaySettings
from arcadelab.agents.task import CONVOLUTIONS, Task

# Handled here. Every other setting is an argument of the algorithm, under its own name.
_NOT_ARGUMENTS = {
    *BodySettings.model_fields,
    *("n_envs", "learning_rate_schedule", "learning_rate_hold", "share_features_extractor", "dueling", "n_quantiles"),
}


def _algorithm(settings: AgentSettings) -> Any:
    module, name = settings.algorithm.split(":")
    return getattr(import_module(module), name)


def _body(settings: BodySettings, task: Task) -> tuple[type, dict[str, Any]]:
    dense = settings.model_dump(include={"net_arch", "activation", "layer_norm"})
    dense["bfloat16"] = settings.precision == "bfloat16"
    if settings.network in CONVOLUTIONS:
        return CnnBody, {"network": settings.network, **dense}
    layout = task.layout or {}
    scale = (1 / 255 if task.has_images else layout.get("scale")) if settings.scale_inputs else None
    if settings.network == "set":
        return SetBody, {key: layout[key] for key in ("objects", "context", "nearest")} | {"scale": scale, **dense}
    return MlpBody, {"scale": scale, **dense}


def policy_kwargs(settings: LearnerSettings, task: Task) -> dict[str, Any]:
    body, body_kwargs = _body(settings, task)
    kwargs = settings.model_dump(include={"share_features_extractor", "dueling", "n_quantiles"})
    kwargs |= {"features_extractor_class": body, "features_extractor_kwargs": body_kwargs, "net_arch": []}
    if not getattr(settings, "use_rms_prop", False):
        epsilon = 1e-5 if isinstance(settings, ActorCriticSettings) else 1e-8  # SB3's choice for each family
        kwargs |= {"optimizer_class": FusedAdam, "optimizer_kwargs": {"eps": epsilon}}
    return kwargs


def choose_device(settings: LearnerSettings) -> str:
    if settings.device == "auto":
        return "cuda" if settings.network in CONVOLUTIONS and torch.cuda.is_available() else "cpu"
    return settings.device


def precision_used(settings: AgentSettings) -> Literal["bfloat16", "float32"] | None:
    """What the body really computes in on this machine. `settings` has been through `with_network_chosen`."""
    if not isinstance(settings, LearnerSettings):
        return None
    device = get_device(choose_device(settings))
    return "bfloat16" if settings.precision == "bfloat16" and has_native_bfloat16(device) else "float32"


def build_agent(settings: AgentSettings, task: Task, env: VecEnv, seed: int) -> BaseAlgorithm:
    """`settings` has been through `with_network_chosen`."""
    arguments: dict[str, Any] = {"device": "cpu"}
    if isinstance(settings, LearnerSettings):
        arguments = settings.model_dump(exclude=_NOT_ARGUMENTS) | {
            "learning_rate": LearningRate(
                settings.learning_rate, settings.learning_rate_schedule, settings.learning_rate_hold
            ),
            "policy_kwargs": policy_kwargs(settings, task),
            "device": choose_device(settings),
        }
    if isinstance(settings, ActorCriticSettings):
        arguments["max_grad_norm"] = settings.max_grad_norm or math.inf
    if isinstance(settings, ReplaySettings):
        arguments["channels_per_frame"] = task.channels_per_frame
    agent: BaseAlgorithm = _algorithm(settings)("MlpPolicy", env, seed=seed, **arguments)
    return agent


def build_policy(settings: AgentSettings, task: Task) -> Any:
    """An untrained policy of the same shape as the agent's. It needs no game and leaves torch's random stream alone."""
    policy_class = _algorithm(settings).policy_aliases["MlpPolicy"]
    if not isinstance(settings, LearnerSettings):
        return policy_class(task.observation_space, task.action_space)
    with torch.random.fork_rng(devices=[]):
        return policy_class(task.observation_space, task.action_space, lambda _: 0.0, **policy_kwargs(settings, task))


def count_parameters(policy: Any) -> int:
    """Those that learn, so without a target network's."""
    groups = policy.optimizer.param_groups if hasattr(policy, "optimizer") else []
    return sum(parameter.numel() for group in groups for parameter in group["params"])


def warm_up() -> None:
    """Compile the kernels and finish torch's late imports, so that no run is charged for them."""
    replay = Replay(2, spaces.Box(0, 1, (1,)), spaces.Discrete(2), priority_alpha=1.0)
    zeros = np.zeros((1, 1), np.float32)
    replay.add(zeros, zeros, zeros, zeros[0], np.zeros(1, bool), [{}])
    replay.sample_by_priority(1, 1.0)
    for dtype in (torch.float32, torch.bfloat16):
        channels_last(torch.zeros((1, 4, 1, 1), dtype=torch.uint8), dtype)
    body = CnnBody(spaces.Box(0, 255, (1, 20, 20), np.uint8))
    body(torch.zeros((1, 1, 20, 20), dtype=torch.uint8)).sum().backward()
    FusedAdam([torch.zeros(1)])

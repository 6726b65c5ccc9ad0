"""Running statistics of observations and rewards: SB3's VecNormalize in training, and then part of the policy."""

import warnings
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.vec_env import VecEnv, VecNormalize
from torch import Tensor, nn

from arcadelab.agents.kernels.running_statistics import CompiledNormalize
from arcadelab.agents.settings import Normalization
from arcadelab.errors import InputError

PREFIX = "normalizer."  # of the statistics among a policy's weights
_MOMENTS = ("mean", "var", "count")


def statistics_of(env: VecNormalize) -> dict[str, np.ndarray]:
    kept = {"returns": env.ret_rms} | ({"observations": env.obs_rms} if env.norm_obs else {})
    return {
        f"{name}_{each}": np.array(getattr(rms, each), np.float64) for name, rms in kept.items() for each in _MOMENTS
    }


def load_statistics(env: VecNormalize, statistics: dict[str, np.ndarray]) -> None:
    for key, own in statistics_of(env).items():
        name, moment = key.split("_")
        setattr(env.ret_rms if name == "returns" else env.obs_rms, moment, statistics[key].reshape(own.shape)[()])


def normalized(env: VecEnv, wanted: Normalization, observation_space: Any, *, as_in_sb3: bool) -> VecNormalize:
    """`as_in_sb3` is slower, and rounds exactly as SB3 does."""
    wrapped = (VecNormalize if as_in_sb3 else CompiledNormalize)(env, **wanted.model_dump())
    wrapped.observation_space = observation_space  # SB3's buffers would round to the game's dtype, such as bool
    return wrapped


def state_of(env: VecNormalize) -> dict[str, Any]:
    return {"statistics": statistics_of(env), "returns": env.returns}


def load_state(env: VecNormalize, state: dict[str, Any]) -> None:
    load_statistics(env, state["statistics"])
    env.returns = state["returns"]


class Normalizer(nn.Module):
    """Frozen statistics. It computes as VecNormalize does."""

    observations_mean: Tensor
    observations_var: Tensor

    def __init__(self, statistics: dict[str, np.ndarray], clip: float, epsilon: float) -> None:
        super().__init__()
        self.clip, self.epsilon = clip, epsilon
        for name, array in statistics.items():
            self.register_buffer(name, torch.tensor(array))

    def forward(self, observations: Tensor) -> Tensor:
        if not hasattr(self, "observations_mean"):
            return observations
        scaled = (observations.double() - self.observations_mean) / (self.observations_var + self.epsilon).sqrt()
        return scaled.clamp(-self.clip, self.clip).float()


class NormalizingPolicy(BasePolicy):
    """What SB3's `load` builds from a model that was trained with `normalize`. Its `predict` takes raw observations."""

    normalizer_arguments: tuple[Any, ...]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.normalizer = Normalizer(*self.normalizer_arguments)

    def obs_to_tensor(self, observation: Any) -> tuple[Any, bool]:
        tensor, is_batch = super().obs_to_tensor(observation)
        return self.normalizer(tensor), is_batch

    def set_training_mode(self, mode: bool) -> None:
        if mode and hasattr(self.normalizer, "observations_mean"):
            warnings.warn(
                "this model was trained on normalized observations, and only its predict applies the statistics. "
                "To train it further, name its run in start_from",
                stacklevel=2,
            )
        super().set_training_mode(mode)


def freeze_into_policy(agent: Any) -> None:
    """For an agent that is about to be saved, and trains no more."""
    env = agent.get_vec_normalize_env()
    if env is None:
        return
    if not isinstance(getattr(agent, "policy", None), BasePolicy):
        raise InputError("it has no SB3 policy in which to keep the statistics of normalize. Remove normalize.")
    arguments = (statistics_of(env), env.clip_obs, env.epsilon)
    agent.policy.normalizer = Normalizer(*arguments)
    bases = (NormalizingPolicy, type(agent.policy))
    agent.policy_class = type(bases[1].__name__, bases, {"normalizer_arguments": arguments})

"""What every agent shares: a budget in steps or episodes, and state that can be saved between rollouts."""

import math
from collections import deque
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.save_util import recursive_getattr

from arcadelab.agents.classes import is_from_a_library


def _arrays(tensors: dict[str, torch.Tensor]) -> dict[str, np.ndarray]:
    return {name: tensor.cpu().numpy() for name, tensor in tensors.items()}


def _tensors(arrays: dict[str, np.ndarray]) -> dict[str, torch.Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}


class Budgeted(BaseAlgorithm):
    episode_budget: int | None = None  # if set, schedules follow episodes in place of steps
    episodes_finished = 0  # whole games, as Monitor reports them

    def _setup_learn(
        self, total_timesteps: int, callback: Any = None, reset_num_timesteps: bool = True, *args: Any, **kwargs: Any
    ) -> Any:
        if reset_num_timesteps:
            self.episodes_finished, self._current_progress_remaining = 0, 1.0
        # Left alone, SB3 makes a folder in the temporary directory even when it has nothing to write.
        own_logger = self._custom_logger
        silent = self.verbose == 0 and self.tensorboard_log is None
        if silent and not own_logger:
            self.set_logger(Logger(None, []))
        try:
            prepared = super()._setup_learn(total_timesteps, callback, reset_num_timesteps, *args, **kwargs)
        finally:
            self._custom_logger = own_logger
        if self.num_timesteps:  # a longer budget has more left than the finished one, whose learning rate may be zero
            self._update_current_progress_remaining(self.num_timesteps, self._total_timesteps)
        return prepared

    def _update_info_buffer(self, infos: list[dict[str, Any]], dones: np.ndarray | None = None) -> None:
        dones = np.ones(len(infos), bool) if dones is None else dones
        ended = dones.nonzero()[0]
        if not is_from_a_library(super()._update_info_buffer):
            super()._update_info_buffer(infos, dones)
        elif len(ended):  # SB3's looks for nothing else, and is slow over many games
            super()._update_info_buffer([infos[index] for index in ended], dones[ended])
        self.episodes_finished += sum("episode" in infos[index] for index in ended)

    def _update_current_progress_remaining(self, num_timesteps: int, total_timesteps: int) -> None:
        spent = self.episodes_finished / self.episode_budget if self.episode_budget else num_timesteps / total_timesteps
        self._current_progress_remaining = max(0.0, 1.0 - spent)

    @property
    def share_spent(self) -> float:
        return 1 - self._current_progress_remaining

    def vector_steps_left(self) -> int:
        return math.ceil((self._total_timesteps - self.num_timesteps) / self.n_envs)


class Resumable(Budgeted):
    """With the environment's state and the global random streams, `state_dict` continues a run bit for bit."""

    _plain_state: tuple[str, ...] = (
        "num_timesteps",
        "episodes_finished",
        "_episode_num",
        "_n_updates",
        "_current_progress_remaining",
        "_last_obs",
        "_last_episode_starts",
    )

    def can_be_saved(self) -> bool:
        return True

    def optimizers(self) -> dict[str, torch.optim.Optimizer]:
        named = {name: recursive_getattr(self, name) for name in self._get_torch_save_params()[0]}
        return {name.removeprefix("policy."): each for name, each in named.items() if hasattr(each, "param_groups")}

    def _plain_names(self) -> tuple[str, ...]:
        """A subclass lists its own numbers and arrays in `checkpointed`."""
        unnormalized = ("_last_original_obs",) if self._vec_normalize_env else ()
        return *self._plain_state, *unnormalized, *getattr(self, "checkpointed", ())

    def state_dict(self) -> dict[str, Any]:
        """Its arrays are the live ones, so write it out before training goes on."""
        state = {
            "plain": {name: getattr(self, name) for name in self._plain_names()},
            "policy": _arrays(self.policy.state_dict()),
            "recent_episodes": list(self.ep_info_buffer or ()),
            "recent_successes": list(self.ep_success_buffer or ()),
        }
        for name, optimizer in self.optimizers().items():
            state[name] = {str(index): _arrays(moments) for index, moments in optimizer.state_dict()["state"].items()}
        return state

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name in self._plain_names():
            setattr(self, name, state["plain"][name])
        self.policy.load_state_dict(_tensors(state["policy"]))
        for name, optimizer in self.optimizers().items():
            moments = {int(index): _tensors(arrays) for index, arrays in state[name].items()}
            optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
        self.ep_info_buffer = deque(state["recent_episodes"], self._stats_window_size)
        self.ep_success_buffer = deque(state["recent_successes"], self._stats_window_size)

    def restart_episodes(self) -> None:
        """Make the next `learn` reset the environment."""
        self._last_obs = None

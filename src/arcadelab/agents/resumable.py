"""What every agent shares: a budget in steps or episodes, and state that can be saved between rollouts."""

import math
from collections import deque
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.logger import Logger


def _arrays(tensors: dict[str, torch.Tensor]) -> dict[str, np.ndarray]:
    return {name: tensor.cpu().numpy() for name, tensor in tensors.items()}


def _tensors(arrays: dict[str, np.ndarray]) -> dict[str, torch.Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}


class Resumable(BaseAlgorithm):
    """With the environment's state and the global random streams, `state_dict` continues a run bit for bit."""

    episode_budget: int | None = None  # if set, schedules follow episodes in place of steps
    episodes_finished = 0  # whole games, as Monitor reports them
    _plain_state: tuple[str, ...] = (
        "num_timesteps",
        "episodes_finished",
        "_episode_num",
        "_n_updates",
        "_current_progress_remaining",
        "_last_obs",
        "_last_episode_starts",
    )

    def _setup_learn(
        self,
        total_timesteps: int,
        callback: Any = None,
        reset_num_timesteps: bool = True,
        tb_log_name: str = "run",
        progress_bar: bool = False,
    ) -> Any:
        if reset_num_timesteps:
            self.episodes_finished, self._current_progress_remaining = 0, 1.0
        # Left alone, SB3 makes a folder in the temporary directory even when it has nothing to write.
        own_logger = self._custom_logger
        silent = self.verbose == 0 and self.tensorboard_log is None
        if silent and not own_logger:
            self.set_logger(Logger(None, []))
        try:
            prepared = super()._setup_learn(total_timesteps, callback, reset_num_timesteps, tb_log_name, progress_bar)
        finally:
            self._custom_logger = own_logger
        if self.num_timesteps:  # a longer budget has more left than the finished one, whose learning rate may be zero
            self._update_current_progress_remaining(self.num_timesteps, self._total_timesteps)
        return prepared

    def _update_info_buffer(self, infos: list[dict[str, Any]], dones: np.ndarray | None = None) -> None:
        assert dones is not None
        ended = dones.nonzero()[0]
        if len(ended):
            super()._update_info_buffer([infos[index] for index in ended], dones[ended])
            self.episodes_finished += sum("episode" in infos[index] for index in ended)

    def _update_current_progress_remaining(self, num_timesteps: int, total_timesteps: int) -> None:
        spent = self.episodes_finished / self.episode_budget if self.episode_budget else num_timesteps / total_timesteps
        self._current_progress_remaining = max(0.0, 1.0 - spent)

    @property
    def progress(self) -> float:
        """The share of the budget that is spent."""
        return 1 - self._current_progress_remaining

    def vector_steps_left(self) -> int:
        return math.ceil((self._total_timesteps - self.num_timesteps) / self.n_envs)

    def state_dict(self) -> dict[str, Any]:
        """Its arrays are the live ones, so write it out before training goes on."""
        moments = self.policy.optimizer.state_dict()["state"]
        return {
            "plain": {name: getattr(self, name) for name in self._plain_state},
            "policy": _arrays(self.policy.state_dict()),
            "optimizer": {str(index): _arrays(state) for index, state in moments.items()},
            "recent_episodes": list(self.ep_info_buffer or ()),
            "recent_successes": list(self.ep_success_buffer or ()),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name in self._plain_state:
            setattr(self, name, state["plain"][name])
        self.policy.load_state_dict(_tensors(state["policy"]))
        moments = {int(index): _tensors(arrays) for index, arrays in state["optimizer"].items()}
        self.policy.optimizer.load_state_dict(self.policy.optimizer.state_dict() | {"state": moments})
        self.ep_info_buffer = deque(state["recent_episodes"], self._stats_window_size)
        self.ep_success_buffer = deque(state["recent_successes"], self._stats_window_size)

    def restart_episodes(self) -> None:
        """Make the next `learn` reset the environment."""
        self._last_obs = None

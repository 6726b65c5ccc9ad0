"""Epsilon-greedy acting in which each environment explores on its own draw."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecMonitor, is_vecenv_wrapped

from arcadelab.agents.resumable import Resumable
from arcadelab.agents.schedules import Epsilon


class EpsilonGreedy(Resumable):
    action_space: spaces.Discrete
    exploration_rate: float
    exploration_initial_eps: float
    exploration_final_eps: float
    exploration_fraction: float

    def __init__(
        self,
        *args: Any,
        epsilon_schedule: str = "linear",
        epsilon_decay: float | None = None,
        epsilon_window: int = 50,
        random_action_weights: Sequence[float] | None = None,
        **kwargs: Any,
    ) -> None:
        self.epsilon_schedule = epsilon_schedule
        self.epsilon_decay = epsilon_decay
        self.epsilon_window = epsilon_window
        self.random_action_weights = random_action_weights
        super().__init__(*args, **kwargs)

    def _epsilon_settings(self) -> dict[str, Any]:
        return {
            "schedule": self.epsilon_schedule,
            "initial": self.exploration_initial_eps,
            "final": self.exploration_final_eps,
            "fraction": self.exploration_fraction,
            "decay": self.epsilon_decay,
            "window": self.epsilon_window,
        }

    def _setup_exploration(self) -> None:
        # After `load`, the saved history stays and the settings are taken anew, since the caller may change them.
        history = asdict(self._epsilon) if hasattr(self, "_epsilon") else {}
        self._epsilon: Epsilon = Epsilon(**history | self._epsilon_settings())
        self._explorer = np.random.default_rng(None if self.seed is None else [self.seed, 0])
        count = int(self.action_space.n)
        weights = np.ones(count) if self.random_action_weights is None else np.array(self.random_action_weights, float)
        if weights.shape != (count,) or not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
            raise ValueError(f"random_action_weights needs {count} weights, none negative and one above 0")
        self._action_thresholds = np.cumsum(weights / weights.sum())[:-1]

    def _setup_learn(self, *args: Any, **kwargs: Any) -> Any:
        prepared = super()._setup_learn(*args, **kwargs)
        if self.num_timesteps == 0:
            self._epsilon = Epsilon(**self._epsilon_settings())
        if self.epsilon_schedule in ("exponential-episode", "adaptive") and not self._is_monitored():
            warnings.warn(
                f"epsilon_schedule {self.epsilon_schedule!r} stands still unless episodes are reported: "
                "wrap the environment in Monitor or VecMonitor",
                stacklevel=2,
            )
        self._update_epsilon()
        return prepared

    def _is_monitored(self) -> bool:
        assert self.env is not None
        return is_vecenv_wrapped(self.env, VecMonitor) or self.env.env_is_wrapped(Monitor)[0]

    def _update_info_buffer(self, infos: list[dict[str, Any]], dones: np.ndarray | None = None) -> None:
        super()._update_info_buffer(infos, dones)
        assert dones is not None
        for index in dones.nonzero()[0]:
            if "episode" in infos[index]:
                self._epsilon.end_episode(float(infos[index]["episode"]["r"]), 1 - self._current_progress_remaining)

    def _update_epsilon(self) -> None:
        self.exploration_rate = self._epsilon.value(self.num_timesteps, 1 - self._current_progress_remaining)
        self.logger.record("rollout/exploration_rate", self.exploration_rate)

    def _random_actions(self, count: int) -> np.ndarray:
        return self._action_thresholds.searchsorted(self._explorer.random(count), side="right")

    def _explore(self, greedy: np.ndarray) -> np.ndarray:
        explores = self._explorer.random(greedy.size) < self.exploration_rate
        return np.where(explores, self._random_actions(greedy.size), greedy.ravel()).reshape(greedy.shape)

    def _to_tensors(self, observations: Any) -> Any:
        if isinstance(observations, dict):
            return {key: self._to_tensors(value) for key, value in observations.items()}
        return torch.as_tensor(observations, device=self.device)

    def predict(
        self,
        observation: np.ndarray | dict[str, np.ndarray],
        state: tuple[np.ndarray, ...] | None = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = False,
    ) -> tuple[np.ndarray, tuple[np.ndarray, ...] | None]:
        greedy, state = self.policy.predict(observation, state, episode_start, deterministic=True)
        return (greedy if deterministic else self._explore(greedy)), state

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"epsilon": asdict(self._epsilon), "explorer": self._explorer.bit_generator.state}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self._epsilon = Epsilon(**state["epsilon"])
        self._explorer.bit_generator.state = state["explorer"]

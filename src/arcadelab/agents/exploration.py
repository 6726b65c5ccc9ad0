"""Epsilon-greedy acting in which each environment explores on its own draw."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecMonitor, is_vecenv_wrapped

from arcadelab.agents.resumable import Resumable
from arcadelab.agents.schedules import Epsilon


class Explorer:
    """Draws random actions from a stream of its own."""

    def __init__(
        self, action_count: int, action_weights: Sequence[float] | None, seed: int | None, longest_run: int = 1
    ) -> None:
        weights = np.ones(action_count) if action_weights is None else np.array(action_weights, float)
        if weights.shape != (action_count,) or not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
            raise ValueError(f"random_action_weights needs {action_count} weights, none negative and one above 0")
        self._thresholds = _thresholds(weights)
        self.stream = np.random.default_rng(None if seed is None else [seed, 0])
        lengths = np.arange(1.0, longest_run + 1)
        self._length_thresholds = _thresholds(lengths**-2)
        self._mean_length = float(np.average(lengths, weights=lengths**-2))
        self._runs = np.zeros((2, 0), np.int64)  # each game's held action, and the steps that it has left

    def random_actions(self, count: int) -> np.ndarray:
        return self._thresholds.searchsorted(self.stream.random(count), side="right")

    def explore(self, greedy: np.ndarray, epsilon: float) -> np.ndarray:
        explores = self.stream.random(greedy.size) < epsilon
        actions = np.where(explores, self.random_actions(greedy.size), greedy.ravel())
        return actions.reshape(greedy.shape)

    def explore_in_runs(self, greedy: np.ndarray, epsilon: float) -> np.ndarray:
        """Each random action is held for n steps, with a chance in proportion to 1 / n².

        Dabney et al. (2021), "Temporally-Extended ε-Greedy Exploration". Here epsilon stays the share of random steps.
        """
        if self._mean_length == 1:
            return self.explore(greedy, epsilon)
        if self._runs.shape[1] != len(greedy):
            self._runs = np.zeros((2, len(greedy)), np.int64)
        held, left = self._runs
        chance = epsilon / (epsilon + (1 - epsilon) * self._mean_length)
        (starting,) = ((self.stream.random(len(greedy)) < chance) & (left == 0)).nonzero()
        if len(starting):
            held[starting] = self.random_actions(len(starting))
            left[starting] = 1 + self._length_thresholds.searchsorted(self.stream.random(len(starting)), side="right")
        is_running = left > 0
        left -= is_running
        return np.where(is_running, held, greedy)

    def state_dict(self) -> dict[str, Any]:
        return {"explorer": self.stream.bit_generator.state, "random_runs": self._runs}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.stream.bit_generator.state = state["explorer"]
        self._runs = np.array(state.get("random_runs", self._runs))  # format 1 has none


def _thresholds(weights: np.ndarray) -> np.ndarray:
    return np.cumsum(weights / weights.sum())[:-1]


class EpsilonGreedy(Resumable):
    """An agent's schedule of epsilon and its explorer, which it sets up, saves and restores."""

    action_space: spaces.Discrete
    exploration_initial_eps: float
    exploration_final_eps: float
    exploration_fraction: float
    epsilon_schedule: str
    epsilon_decay: float | None
    epsilon_window: int
    random_action_weights: Sequence[float] | None
    longest_random_run: int

    def _setup_exploration(self) -> None:
        self._epsilon: Epsilon = self._schedule(history=getattr(self, "_epsilon", None))  # `load` brings one
        self._explorer = Explorer(
            int(self.action_space.n), self.random_action_weights, self.seed, self.longest_random_run
        )

    def _schedule(self, history: Epsilon | None = None) -> Epsilon:
        """The one that the settings give now, with the episodes that `history` has counted."""
        settings: dict[str, Any] = {
            "schedule": self.epsilon_schedule,
            "initial": self.exploration_initial_eps,
            "final": self.exploration_final_eps,
            "fraction": self.exploration_fraction,
            "decay": self.epsilon_decay,
            "window": self.epsilon_window,
        }
        return Epsilon(**settings) if history is None else replace(history, **settings)

    def _setup_learn(self, *args: Any, **kwargs: Any) -> Any:
        prepared = super()._setup_learn(*args, **kwargs)
        if self.num_timesteps == 0:
            self._epsilon = self._schedule()
        self._warn_of_unreported_episodes()
        self._update_epsilon()
        return prepared

    def _warn_of_unreported_episodes(self) -> None:
        if self.env is None or self.epsilon_schedule not in ("exponential-episode", "adaptive"):
            return
        if not (is_vecenv_wrapped(self.env, VecMonitor) or self.env.env_is_wrapped(Monitor)[0]):
            warnings.warn(
                f"epsilon_schedule {self.epsilon_schedule!r} stands still unless episodes are reported: "
                "wrap the environment in Monitor or VecMonitor",
                stacklevel=2,
            )

    def _update_info_buffer(self, infos: list[dict[str, Any]], dones: np.ndarray | None = None) -> None:
        assert dones is not None
        super()._update_info_buffer(infos, dones)
        for index in dones.nonzero()[0]:
            if "episode" in infos[index]:
                self._epsilon.end_episode(float(infos[index]["episode"]["r"]), self.share_spent)

    def _update_epsilon(self) -> None:
        self.exploration_rate = self._epsilon.value(self.num_timesteps, self.share_spent)
        self.logger.record("rollout/exploration_rate", self.exploration_rate)

    def predict(
        self,
        observation: np.ndarray | dict[str, np.ndarray],
        state: tuple[np.ndarray, ...] | None = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = False,
    ) -> tuple[np.ndarray, tuple[np.ndarray, ...] | None]:
        actions, state = self.policy.predict(observation, state, episode_start, deterministic=True)
        if not deterministic:
            actions = self._explorer.explore(actions, self.exploration_rate)
        return actions, state

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"epsilon": asdict(self._epsilon)} | self._explorer.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self._epsilon = Epsilon(**state["epsilon"])
        self._explorer.load_state_dict(state)

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_explorer"]

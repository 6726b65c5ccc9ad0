"""A user's own Gymnasium environment as a batch of games."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from arcadelab.envs.batch import GameBatch, Step
from arcadelab.envs.outside.observations import network_observation, network_space
from arcadelab.envs.outside.settings import OutsideSettings
from arcadelab.errors import InputError

_STATE_METHODS = ("state_dict", "load_state_dict")


def make_outside_env(game: str, kwargs: dict[str, Any], *, draw: bool = False) -> gym.Env[Any, Any]:
    try:
        env = gym.make(game, **kwargs)
    except Exception as error:
        raise InputError(f"cannot make '{game}' ({type(error).__name__}: {error}). Check its id and kwargs.") from error
    if draw and "rgb_array" in env.metadata.get("render_modes", ()):
        env.close()
        return gym.make(game, **{**kwargs, "render_mode": "rgb_array"})
    return env


def classes_of(env: gym.Env[Any, Any]) -> list[type]:
    return [*classes_of(env.env), type(env)] if isinstance(env, gym.Wrapper) else [type(env)]


def _time_limits(env: gym.Env[Any, Any]) -> list[Any]:
    if not isinstance(env, gym.Wrapper):
        return []
    return [env, *_time_limits(env.env)] if isinstance(env, gym.wrappers.TimeLimit) else _time_limits(env.env)


def save_outside_env(env: gym.Env[Any, Any]) -> dict[str, Any] | None:
    """An environment takes part in exact resume by having `state_dict` and `load_state_dict`."""
    core: Any = env.unwrapped
    if not all(hasattr(core, method) for method in _STATE_METHODS):
        return None
    return {"own": core.state_dict(), "elapsed": [limit._elapsed_steps for limit in _time_limits(env)]}


def restore_outside_env(env: gym.Env[Any, Any], state: dict[str, Any]) -> None:
    core: Any = env.unwrapped
    env.reset(seed=0)  # Gymnasium's wrappers refuse a step before a reset
    core.load_state_dict(state["own"])
    for limit, elapsed in zip(_time_limits(env), state["elapsed"], strict=True):
        limit._elapsed_steps = elapsed


def _as_gymnasium(returned: Any, method: str, count: int) -> Any:
    if not isinstance(returned, tuple) or len(returned) != count:
        raise InputError(f"the environment's {method} must return {count} values, as in Gymnasium and unlike old Gym.")
    return returned


class OutsideBatch(GameBatch):
    """The score is `info["score"]` if there is one, else the sum of rewards. Dicts and tuples are flattened."""

    def __init__(self, game: str, settings: OutsideSettings, size: int, *, draw: bool = False) -> None:
        self.size = size
        self._settings = settings
        self._envs = [make_outside_env(game, settings.kwargs, draw=draw) for _ in range(size)]
        first = self._envs[0]
        self.observation_space = network_space(first.observation_space)
        self.action_space = first.action_space
        if isinstance(first.action_space, spaces.Discrete):
            self.action_space, self.first_action = spaces.Discrete(first.action_space.n), int(first.action_space.start)
        self.steps_per_second = (first.metadata.get("render_fps") or 30) / settings.frame_skip
        self._scores = np.zeros(size)
        self._reported_success: list[bool | None] = [None] * size

    @property
    def raw_observation_space(self) -> spaces.Space[Any]:
        return self._envs[0].observation_space

    def _observe(self, observation: Any) -> np.ndarray:
        return np.array(network_observation(self.raw_observation_space, observation), self.observation_space.dtype)

    def start(self, index: int, seed: int) -> np.ndarray:
        # Many environments hand their seed to libraries that take 32 bits.
        observation, _ = _as_gymnasium(self._envs[index].reset(seed=seed % 2**32), "reset", 2)
        self._scores[index], self._reported_success[index] = 0, None
        return self._observe(observation)

    def step(self, actions: np.ndarray, playing: np.ndarray) -> Step:
        observations = np.zeros((self.size, *(self.observation_space.shape or ())), self.observation_space.dtype)
        rewards = np.zeros(self.size)
        terminated, truncated, life_ended = np.zeros((3, self.size), dtype=bool)
        is_discrete = isinstance(self.action_space, spaces.Discrete)
        for index in playing.nonzero()[0].tolist():
            action = int(actions[index]) + self.first_action if is_discrete else actions[index]
            for _ in range(self._settings.frame_skip):
                observation, reward, ended, timed_out, info = _as_gymnasium(self._envs[index].step(action), "step", 5)
                rewards[index] += float(reward)
                self._scores[index] = info.get("score", self._scores[index] + float(reward))
                if ended or timed_out:
                    break
            observations[index] = self._observe(observation)
            terminated[index], truncated[index] = ended, timed_out and not ended
            if "is_success" in info:
                self._reported_success[index] = bool(info["is_success"])
        scaled = (rewards * self._settings.reward_scale).astype(np.float32)
        return Step(observations, scaled, rewards, terminated, truncated, life_ended)

    def scores(self) -> np.ndarray:
        return self._scores

    def success(self, index: int) -> bool | None:
        if self._settings.success_score is None:
            return self._reported_success[index]
        return bool(self._scores[index] >= self._settings.success_score)

    def picture(self, index: int) -> np.ndarray | None:
        env = self._envs[index]
        return np.asarray(env.render()) if env.render_mode == "rgb_array" else None

    def state_dict(self) -> dict[str, Any] | None:
        states = [save_outside_env(env) for env in self._envs]
        if states[0] is None:
            return None
        return {"envs": states, "scores": self._scores.copy(), "success": list(self._reported_success)}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for env, saved in zip(self._envs, state["envs"], strict=True):
            restore_outside_env(env, saved)
        self._scores[:], self._reported_success = state["scores"], list(state["success"])

    def definitions(self) -> list[type]:
        return classes_of(self._envs[0])

    def close(self) -> None:
        for env in self._envs:
            env.close()

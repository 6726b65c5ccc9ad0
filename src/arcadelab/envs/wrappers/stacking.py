"""The observations of the latest steps as one."""

from copy import deepcopy
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from arcadelab.envs.outside.observations import as_declared, channel_axis, is_image


class StackedSteps(gym.Wrapper[Any, Any, Any, Any]):
    """As SB3's VecFrameStack: each Box is joined end to end, oldest first, with zeros for the steps before the game.

    A gray image is stacked as channels. Any other space becomes a tuple, in which the first observation repeats.
    """

    def __init__(self, env: gym.Env[Any, Any], count: int, frames_per_step: int = 1) -> None:
        super().__init__(env)
        self.observation_space = _stacked_space(env.observation_space, count)
        self._count, self._frames_per_step = count, frames_per_step
        self._latest: list[Any] = []
        self._frames = 0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._latest, self._frames = [deepcopy(observation)], 0
        return _stacked(self.env.observation_space, self._latest, self._count), info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if self._frames % self._frames_per_step:
            self._latest.pop()  # an earlier frame of the same step
        self._frames += 1
        self._latest = [*self._latest, deepcopy(observation)][-self._count :]
        return _stacked(self.env.observation_space, self._latest, self._count), reward, terminated, truncated, info


def _stacked_space(space: spaces.Space[Any], count: int) -> spaces.Space[Any]:
    if isinstance(space, spaces.Dict):
        return spaces.Dict([(key, _stacked_space(part, count)) for key, part in space.items()])
    if isinstance(space, spaces.Tuple):
        return spaces.Tuple(_stacked_space(part, count) for part in space)
    if isinstance(space, spaces.Box):
        low, high = _joined(space, [space.low] * count), _joined(space, [space.high] * count)
        return spaces.Box(low, high, dtype=low.dtype.type)
    return spaces.Tuple([space] * count)


def _stacked(space: spaces.Space[Any], latest: list[Any], count: int) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: _stacked(part, [each[key] for each in latest], count) for key, part in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(_stacked(part, [each[place] for each in latest], count) for place, part in enumerate(space))
    missing = count - len(latest)
    if isinstance(space, spaces.Box):
        arrays = [as_declared(space, each) for each in latest]
        return _joined(space, [np.zeros_like(arrays[0])] * missing + arrays)
    return tuple(latest[:1] * missing + latest)


def _joined(space: spaces.Box, arrays: list[np.ndarray]) -> np.ndarray:
    if not space.shape or (len(space.shape) == 2 and is_image(space)):
        return np.stack(arrays)
    return np.concatenate(arrays, axis=0 if channel_axis(space) == 0 else -1)

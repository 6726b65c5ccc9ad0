"""Gymnasium environments with image observations as a source of frames."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from arcadelab.envs.outside.batch import classes_of, restore_outside_env, save_outside_env
from arcadelab.envs.outside.settings import OutsidePixelSettings
from arcadelab.envs.pixels.source import LAST, PREVIOUS, FrameByFrame
from arcadelab.envs.pixels.view import View
from arcadelab.errors import InputError

_CHANNEL_COUNTS = (1, 3)


def _channels_last(image: np.ndarray) -> np.ndarray:
    """Height x width x channels, where a single channel is gray."""
    if image.ndim == 2:
        return image[:, :, None]
    return image if image.shape[2] in _CHANNEL_COUNTS else image.transpose(1, 2, 0)


def _screen_size(space: spaces.Space[Any]) -> tuple[int, int]:
    if isinstance(space, spaces.Box) and space.dtype == np.uint8 and len(space.shape) in (2, 3):
        height, width, channels = _channels_last(space.low).shape
        if channels in _CHANNEL_COUNTS:
            return height, width
    raise InputError(
        f"pixels: observations must be gray or RGB images of uint8, not {type(space).__name__} of shape {space.shape} "
        f"and type {space.dtype}. Wrap the environment in gymnasium.wrappers.AddRenderObservation, or drop 'pixels'."
    )


class OutsideSource(FrameByFrame):
    """The score is `info["score"]` if there is one, else the sum of rewards.

    A life is lost when `info["lives"]` falls, or when the game terminates without success.
    """

    def __init__(self, envs: list[gym.Env[Any, Any]], settings: OutsidePixelSettings) -> None:
        self._envs, self._success_score = envs, settings.success_score
        height, width = _screen_size(envs[0].observation_space)
        self.view = View(settings, height, width)
        self.action_space = self._own_actions = envs[0].action_space
        if isinstance(self._own_actions, spaces.Discrete):
            self.action_space = spaces.Discrete(self._own_actions.n)
        self.frames_per_second = envs[0].metadata.get("render_fps") or 30
        self.scores = np.zeros(len(envs))
        self.reset_options: dict[str, Any] | None = None
        self.infos: list[dict[str, Any]] = [{} for _ in envs]
        self._images = [np.empty(0)] * len(envs)
        self._screens = np.zeros((len(envs), height, width, 3), dtype=np.uint8)
        self._lives = [0] * len(envs)
        self._reported_success: list[bool | None] = [None] * len(envs)

    def start(self, index: int, seed: int, wait: int, frames: np.ndarray) -> None:
        # Many environments hand their seed to libraries that take 32 bits.
        self._images[index], self.infos[index] = self._envs[index].reset(seed=seed % 2**32, options=self.reset_options)
        self._lives[index], self._reported_success[index] = int(self.infos[index].get("lives", 0)), None
        self.scores[index] = 0
        self.show(index, frames[LAST])
        frames[PREVIOUS] = frames[LAST]
        if wait:
            _, _, terminated, truncated = self.play_game(index, [0] * wait, frames)
            if terminated or truncated:
                self.start(index, seed, wait // 2, frames)

    def advance(self, index: int, action: Any) -> tuple[float, bool, bool, bool]:
        if isinstance(self._own_actions, spaces.Discrete):
            action += int(self._own_actions.start)
        else:
            action = np.array(action, dtype=self._own_actions.dtype)
        self._images[index], reward, terminated, truncated, info = self._envs[index].step(action)
        self.infos[index] = info
        self.scores[index] = info.get("score", self.scores[index] + float(reward))
        if "is_success" in info:
            self._reported_success[index] = bool(info["is_success"])
        lives_before, self._lives[index] = self._lives[index], int(info.get("lives", self._lives[index]))
        died = self._lives[index] < lives_before or (terminated and not self.success(index))
        return float(reward), bool(died), bool(terminated), bool(truncated)

    def show(self, index: int, frame: np.ndarray) -> None:
        self._screens[index] = _channels_last(np.asarray(self._images[index]))
        self.view.reduce(self._screens[index], frame)

    def success(self, index: int) -> bool | None:
        if self._success_score is None:
            return self._reported_success[index]
        return bool(self.scores[index] >= self._success_score)

    def picture(self, index: int) -> np.ndarray:
        return np.array(self._screens[index])

    def state_dict(self) -> dict[str, Any] | None:
        states = [save_outside_env(env) for env in self._envs]
        if states[0] is None:
            return None
        lives, success = list(self._lives), list(self._reported_success)
        return {"envs": states, "screens": self._screens.copy(), "lives": lives, "success": success}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for env, saved in zip(self._envs, state["envs"], strict=True):
            restore_outside_env(env, saved)
        self._screens[:] = state["screens"]
        self._lives, self._reported_success = list(state["lives"]), list(state["success"])

    def definitions(self) -> list[type]:
        return classes_of(self._envs[0])

    def close(self) -> None:
        for env in self._envs:
            env.close()

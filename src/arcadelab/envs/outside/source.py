"""Gymnasium environments with image observations as a source of frames."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from arcadelab.envs.batch import Step
from arcadelab.envs.outside.copies import Copies
from arcadelab.envs.outside.observations import as_declared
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
        f"and type {space.dtype}. Add gymnasium.wrappers:AddRenderObservation to its wrappers, or drop 'pixels'."
    )


class OutsideSource(FrameByFrame):
    """A life is lost when `info["lives"]` falls, or when the game terminates without success."""

    def __init__(self, envs: list[gym.Env[Any, Any]], settings: OutsidePixelSettings) -> None:
        self._copies = Copies(envs, settings)
        self.games = self._copies.games
        height, width = _screen_size(self.games[0].observation_space)
        self.view = View(settings, height, width)
        self.action_space, self.frames_per_second = self.games[0].action_space, self._copies.frames_per_second
        self.scores = np.zeros(len(envs))
        self.reset_options: dict[str, Any] | None = None
        self._screens = np.zeros((len(envs), height, width, 3), dtype=np.uint8)
        self._lives = [0] * len(envs)

    def start(self, index: int, seed: int, wait: int, frames: np.ndarray) -> None:
        game = self.games[index]
        game.reset(seed, self.reset_options)
        self._lives[index], self.scores[index] = int(game.info.get("lives", 0)), game.tally.score
        self.show(index, frames[LAST])
        frames[PREVIOUS] = frames[LAST]
        if wait:
            _, _, terminated, truncated = self.play_game(index, [0] * wait, frames)
            if terminated or truncated:
                self.start(index, seed, wait // 2, frames)

    def play(self, actions: np.ndarray, playing: np.ndarray, frames: np.ndarray, outcomes: np.ndarray) -> None:
        for game in self.games:
            game.begin_step()
        super().play(actions, playing, frames, outcomes)

    def amend(self, step: Step) -> Step:
        life_ended = np.array([game.life_ended for game in self.games]) & ~step.terminated
        own_rewards = np.array([game.own_reward for game in self.games])
        return step._replace(own_rewards=own_rewards, life_ended=step.life_ended | life_ended)

    def advance(self, index: int, action: Any) -> tuple[float, bool, bool, bool]:
        reward, terminated, truncated = self._copies.step(index, action)
        game, lives_before = self.games[index], self._lives[index]
        self._lives[index], self.scores[index] = int(game.info.get("lives", lives_before)), game.tally.score
        died = self._lives[index] < lives_before or (terminated and not game.tally.success)
        return reward, died, terminated, truncated

    def show(self, index: int, frame: np.ndarray) -> None:
        game = self.games[index]
        self._screens[index] = _channels_last(as_declared(game.observation_space, game.observation))
        self.view.reduce(self._screens[index], frame)

    def success(self, index: int) -> bool | None:
        return self.games[index].tally.success

    def picture(self, index: int) -> np.ndarray:
        return np.array(self._screens[index])

    def state_dict(self) -> dict[str, Any]:
        return self._copies.state_dict() | {"screens": self._screens.copy(), "lives": list(self._lives)}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._copies.load_state_dict(state | {"scores": self.scores})
        self._screens[:], self._lives = state["screens"], list(state["lives"])

    def while_replaying(self, on_step: Callable[[], Any]) -> None:
        self._copies.on_replayed_step = on_step

    def definitions(self) -> list[type]:
        return self.games[0].definitions()

    def close(self) -> None:
        self._copies.close()

"""The pipeline: any source of frames as a batch of games with stacked observations and shaped rewards."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces
from numba import njit

from arcadelab.envs.batch import GameBatch, Step
from arcadelab.envs.pixels.controls import Controls
from arcadelab.envs.pixels.following import follow
from arcadelab.envs.pixels.settings import PixelSettings
from arcadelab.envs.pixels.source import LAST, OUTCOME, PREVIOUS, FrameSource

_MAX, _MEAN, _LAST_ONLY = range(3)
_MERGES = {"max": _MAX, "mean": _MEAN, "last": _LAST_ONLY}
_NO_WINDOW = 0


class PixelBatch(GameBatch):
    """Observations are (stack x channels, size, size), oldest frame first. A new game repeats its first frame."""

    def __init__(self, source: FrameSource, settings: PixelSettings) -> None:
        self.source, self._settings = source, settings
        self.size = len(source.scores)
        channels, side = settings.channels_per_frame(), settings.follow_highlight or settings.size
        self._shape = (settings.frame_stack * channels, side, side)
        self.observation_space = spaces.Box(0, 255, self._shape, np.uint8)
        self.action_space = source.action_space
        self.steps_per_second = source.frames_per_second / settings.frame_skip
        self._controls = Controls(settings, source.action_space, self.size)
        self._merge, self._window_side = _MERGES[settings.merge], settings.follow_highlight or _NO_WINDOW
        self._frames = np.zeros((self.size, 2, *source.view.shape), dtype=np.uint8)
        self._stacks = np.zeros((self.size, settings.frame_stack, channels * side * side), dtype=np.uint8)
        self._centres = np.zeros((self.size, 2), dtype=np.int64)  # where the highlight last showed
        self._over = np.zeros(self.size, dtype=bool)

    def start(self, index: int, seed: int) -> np.ndarray:
        self.source.scores[index], self._over[index] = 0, False
        self.source.start(index, seed, self._controls.start(index, seed), self._frames[index])
        stack = self._stacks[index]
        self._centres[index] = self._settings.size // 2
        _show(self._frames[index], self._merge, self._window_side, self._centres[index], stack[0])
        stack[1:] = stack[0]
        if self._settings.starts_episodes_blank():
            stack[:-1] = 0
        return stack.reshape(self._shape).copy()

    def step(self, actions: np.ndarray, playing: np.ndarray) -> Step:
        outcomes = np.zeros(self.size, dtype=OUTCOME)
        scores_before = self.source.scores.copy()
        moving = playing & ~self._over
        self.source.play(self._controls.per_frame(actions, moving), moving, self._frames, outcomes)
        terminated, truncated = outcomes["terminated"].copy(), outcomes["truncated"].copy()
        self._over |= terminated | truncated
        observations = np.zeros((self.size, *self._shape), dtype=np.uint8)
        _push(self._frames, self._merge, self._window_side, self._centres, moving, self._over, self._stacks)
        life_ended = outcomes["died"] & ~terminated if self._settings.episode_per_life else np.zeros(self.size, bool)
        if self._settings.starts_episodes_blank():
            self._stacks[life_ended, :-1] = 0
        _copy_rows(self._stacks, playing, observations)
        rewards = self._shaped_rewards(outcomes, scores_before)
        step = Step(observations, rewards, outcomes["reward"].copy(), terminated, truncated, life_ended)
        return self.source.amend(step)

    def _shaped_rewards(self, outcomes: np.ndarray, scores_before: np.ndarray) -> np.ndarray:
        settings, rewards = self._settings, outcomes["reward"]
        if settings.reward_transform == "clip":
            rewards = rewards.clip(-1, 1)
        elif settings.reward_transform == "sqrt":
            rewards = np.sign(rewards) * np.sqrt(np.abs(rewards))
        if settings.score_bonus:
            rewards = rewards + settings.score_bonus * (self.source.scores - scores_before)
        if settings.death_penalty:
            rewards = rewards - settings.death_penalty * outcomes["died"]
        return ((rewards - outcomes["penalty"]) * settings.reward_scale).astype(np.float32)

    def scores(self) -> np.ndarray:
        return self.source.scores

    def success(self, index: int) -> bool | None:
        return self.source.success(index)

    def extras(self, index: int) -> dict[str, float]:
        return self.source.extras(index)

    def picture(self, index: int) -> np.ndarray | None:
        return self.source.picture(index)

    def _arrays(self) -> dict[str, np.ndarray]:
        arrays = {"frames": self._frames, "stacks": self._stacks, "over": self._over, "scores": self.source.scores}
        return arrays | ({"centres": self._centres} if self._window_side else {})

    def state_dict(self) -> dict[str, Any]:
        arrays = {name: array.copy() for name, array in self._arrays().items()}
        return {"source": self.source.state_dict(), "controls": self._controls.state_dict(), **arrays}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._controls.load_state_dict(state["controls"])
        for name, array in self._arrays().items():
            array[:] = state[name]
        self.source.load_state_dict(state["source"])

    def while_replaying(self, on_step: Callable[[], Any]) -> None:
        self.source.while_replaying(on_step)

    def provenance(self) -> dict[str, str]:
        return self.source.provenance()

    def definitions(self) -> list[type]:
        return self.source.definitions()

    def close(self) -> None:
        self.source.close()


@njit(cache=True)
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    # Many times faster than numba's slice assignment.
    for x in range(len(source)):
        target[x] = source[x]


@njit(cache=True)
def _merge(frames: np.ndarray, how: int, merged: np.ndarray) -> None:
    previous, last = frames[PREVIOUS].reshape(-1), frames[LAST].reshape(-1)
    if how == _LAST_ONLY:
        _copy(last, merged)
        return
    for x in range(len(merged)):
        merged[x] = max(previous[x], last[x]) if how == _MAX else (previous[x] + last[x] + 1) >> 1
    _copy(last, previous)  # where a step is one frame, this is the frame that the next step merges with


@njit(cache=True)
def _show(frames: np.ndarray, how: int, side: int, centre: np.ndarray, shown: np.ndarray) -> None:
    if side == _NO_WINDOW:
        _merge(frames, how, shown)
        return
    merged = np.empty_like(frames[LAST])
    _merge(frames, how, merged.reshape(-1))
    follow(merged, centre, shown.reshape(len(merged), side, side))


@njit(cache=True)
def _push(
    frames: np.ndarray,
    how: int,
    side: int,
    centres: np.ndarray,
    moving: np.ndarray,
    over: np.ndarray,
    stacks: np.ndarray,
) -> None:
    for index in range(len(moving)):
        if moving[index]:
            stack = stacks[index]
            for age in range(1, len(stack)):
                _copy(stack[age], stack[age - 1])
            # A game may end before the step's PREVIOUS frame is drawn, so its last frame stands alone.
            _show(frames[index], _LAST_ONLY if over[index] else how, side, centres[index], stack[-1])


@njit(cache=True)
def _copy_rows(stacks: np.ndarray, playing: np.ndarray, observations: np.ndarray) -> None:
    for index in range(len(playing)):
        if playing[index]:
            _copy(stacks[index].reshape(-1), observations[index].reshape(-1))

"""From the agent's action to the action on each frame: skip, taps and sticky actions. And the wait at the start."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numba import njit

from arcadelab.envs.pixels.settings import PixelSettings
from arcadelab.envs.random_stream import integer, uniform
from arcadelab.errors import InputError


class Controls:
    """Each game has its own random stream, so its course does not depend on the others."""

    def __init__(self, settings: PixelSettings, action_space: spaces.Space[Any], size: int) -> None:
        self._settings, self._pressed = settings, settings.pressed_frames()
        self._discrete = isinstance(action_space, spaces.Discrete)
        if not self._discrete and (settings.sticky_actions or settings.random_wait):
            raise InputError(
                f"sticky_actions and random_wait need Discrete actions, not {action_space}. Set both to 0."
            )
        self._held = np.zeros(size, dtype=np.int64)
        self._streams = np.zeros(size, dtype=np.uint64)

    def start(self, index: int, seed: int) -> int:
        """Returns the frames to wait."""
        self._held[index] = 0
        # Seeds are below 2**63, so with the top bit set this is never the stream of a game's own simulator.
        self._streams[index] = int(seed) | 1 << 63
        return integer(self._streams[index : index + 1], 0, self._settings.random_wait + 1)

    def per_frame(self, actions: np.ndarray, playing: np.ndarray) -> np.ndarray:
        skip, stickiness = self._settings.frame_skip, self._settings.sticky_actions
        if not self._discrete:
            return np.repeat(actions[:, None], skip, axis=1)
        chosen = np.ascontiguousarray(actions, dtype=np.int64).reshape(len(playing))
        schedule = np.zeros((len(playing), skip), dtype=np.int64)
        _schedule(chosen, playing, self._pressed, stickiness, self._held, self._streams, schedule)
        return schedule

    def state_dict(self) -> dict[str, Any]:
        return {"held": self._held.copy(), "streams": self._streams.copy()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._held[:], self._streams[:] = state["held"], state["streams"]


@njit(cache=True)
def _schedule(
    chosen: np.ndarray,
    playing: np.ndarray,
    pressed: int,
    stickiness: float,
    held: np.ndarray,
    streams: np.ndarray,
    schedule: np.ndarray,
) -> None:
    for index in range(len(playing)):
        if playing[index]:
            for frame in range(schedule.shape[1]):
                if uniform(streams[index : index + 1]) >= stickiness:
                    held[index] = chosen[index] if frame < pressed else 0
                schedule[index, frame] = held[index]

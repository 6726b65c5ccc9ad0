"""Where a replay keeps its observations.

A transition is addressed by its time, which counts vector steps from the start, and its environment.
"""

from typing import Any, Protocol

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.preprocessing import get_obs_shape, is_image_space

from arcadelab.agents.replay.frames import FrameStore

Places = tuple[np.ndarray, np.ndarray]  # times and environments


class Store(Protocol):
    def add(self, time: int, observations: Any, next_observations: Any) -> None: ...

    def get(self, places: Places, next_places: Places) -> tuple[Any, Any]:
        """The observations of the transitions at `places`, and the next observations of those at `next_places`."""

    def state_dict(self) -> dict[str, Any]: ...

    def load_state_dict(self, state: dict[str, Any]) -> None: ...


def make_store(space: spaces.Space[Any], rows: int, n_envs: int, channels_per_frame: int | None) -> Store:
    if isinstance(space, spaces.Dict):
        return DictStore({key: make_store(part, rows, n_envs, channels_per_frame) for key, part in space.items()})
    shape: Any = get_obs_shape(space)
    if is_image_space(space):
        return FrameStore(shape, rows, n_envs, channels_per_frame or 1)
    return ArrayStore(shape, space.dtype, rows, n_envs)


class ArrayStore:
    """A next observation is the following row's observation, unless an episode ended between them."""

    def __init__(self, shape: tuple[int, ...], dtype: Any, rows: int, n_envs: int) -> None:
        self._rows, self._n_envs = rows, n_envs
        self._ring = np.zeros((rows + 1, n_envs, *shape), dtype)
        self._is_last = np.zeros((rows, n_envs), bool)
        self._last: dict[int, np.ndarray] = {}  # by slot: the next observations that the ring does not hold

    def add(self, time: int, observations: np.ndarray, next_observations: np.ndarray) -> None:
        current = self._ring[time % len(self._ring)]
        observations = observations.reshape(current.shape)
        previous_row, row = (time - 1) % self._rows, time % self._rows
        if time > 0:
            has_restarted = (current != observations).reshape(self._n_envs, -1).any(axis=1)
            for env in has_restarted.nonzero()[0].tolist():
                self._is_last[previous_row, env] = True
                self._last[previous_row * self._n_envs + env] = current[env].copy()
        for env in self._is_last[row].nonzero()[0].tolist():
            del self._last[row * self._n_envs + env]
        self._is_last[row] = False
        current[:] = observations
        self._ring[(time + 1) % len(self._ring)] = next_observations.reshape(current.shape)

    def _take(self, times: np.ndarray, envs: np.ndarray) -> np.ndarray:
        flat = self._ring.reshape(-1, *self._ring.shape[2:])
        return flat.take(times % len(self._ring) * self._n_envs + envs, axis=0)

    def get(self, places: Places, next_places: Places) -> tuple[np.ndarray, np.ndarray]:
        next_times, envs = next_places
        following = self._take(next_times + 1, envs)
        slots = next_times % self._rows * self._n_envs + envs
        for position in self._is_last.take(slots).nonzero()[0].tolist():
            following[position] = self._last[slots[position]]
        return self._take(*places), following

    def state_dict(self) -> dict[str, Any]:
        last = np.array([self._last[slot] for slot in sorted(self._last)])
        return {"ring": self._ring, "is_last": self._is_last, "last": last}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._ring, self._is_last = state["ring"], state["is_last"]
        self._last = dict(zip(np.flatnonzero(self._is_last).tolist(), state["last"], strict=True))


class DictStore:
    def __init__(self, stores: dict[str, Store]) -> None:
        self._stores = stores

    def add(self, time: int, observations: dict[str, Any], next_observations: dict[str, Any]) -> None:
        for key, store in self._stores.items():
            store.add(time, observations[key], next_observations[key])

    def get(self, places: Places, next_places: Places) -> tuple[Any, Any]:
        pairs = {key: store.get(places, next_places) for key, store in self._stores.items()}
        return {key: pair[0] for key, pair in pairs.items()}, {key: pair[1] for key, pair in pairs.items()}

    def state_dict(self) -> dict[str, Any]:
        return {key: store.state_dict() for key, store in self._stores.items()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for key, store in self._stores.items():
            store.load_state_dict(state[key])

"""The one interface that every game implements: many copies of it, stepped together."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces


class Step(NamedTuple):
    """One row per game, in arrays that the caller may keep. Rows of games that were not playing mean nothing."""

    observations: np.ndarray
    rewards: np.ndarray  # float32, what the agent learns from: shaped, clipped and scaled
    own_rewards: np.ndarray  # float64, the game's reward before those training aids
    terminated: np.ndarray  # the whole game is over
    truncated: np.ndarray  # it hit a time limit, and is not terminated
    life_ended: np.ndarray  # a training episode ends here although the game goes on


class CannotResume(Exception):
    """The saved games could not be brought back as they were, and need new starts."""


class GameBatch(ABC):
    """A game's course depends on its seed and its actions alone, never on its index or on the other games."""

    size: int
    observation_space: spaces.Space[Any]
    action_space: spaces.Space[Any]
    first_action = 0  # the environment's own number for action 0, where its discrete actions start elsewhere
    has_its_layout = True  # false where wrappers have reshaped the observations that its settings describe
    has_masks = False  # whether it tells which actions are legal
    steps_per_second: float  # of game time, which is the pace of videos and of `play`

    @property
    def raw_observation_space(self) -> spaces.Space[Any]:
        """What the environment itself returns, where `observation_space` is a flattened form of it."""
        return self.observation_space

    @abstractmethod
    def start(self, index: int, seed: int) -> np.ndarray:
        """Begin a new game in this place, from a seed below 2**63, and return its first observation."""

    @abstractmethod
    def step(self, actions: np.ndarray, playing: np.ndarray) -> Step:
        """Advance the games marked in `playing` by one agent step. A game that ends stays as it ended."""

    @abstractmethod
    def scores(self) -> np.ndarray:
        """Each game's own score so far, which no training setting changes."""

    @abstractmethod
    def success(self, index: int) -> bool | None:
        """Whether the game has been won, or None if it has no notion of winning."""

    def action_masks(self, index: int) -> np.ndarray | None:
        """Which actions are legal now, as one flat row of booleans, or None if the game does not say."""
        return None

    def extras(self, index: int) -> dict[str, float]:
        """Further measures of the game so far, such as frogs brought home. The keys never vary."""
        return {}

    @abstractmethod
    def picture(self, index: int) -> np.ndarray | None:
        """What a person would see, as height x width x RGB, or None if the game cannot be drawn. Changes no state."""

    @abstractmethod
    def state_dict(self) -> dict[str, Any]:
        """A copy of all that the future depends on.

        It holds only arrays, bytes, and what JSON holds. Tuples come back as lists.
        """

    @abstractmethod
    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Continue from `state_dict`, perhaps in a new process and on a batch that was never started.

        Raises CannotResume.
        """

    def while_replaying(self, on_step: Callable[[], Any]) -> None:  # noqa: B027 (most games load at once)
        """Where `load_state_dict` plays games again from their start, it is to call this at each step."""

    def provenance(self) -> dict[str, str]:
        """Facts to record with each run, such as a ROM's hash."""
        return {}

    def definitions(self) -> list[type]:
        """The classes outside arcadelab that decide a game's course: an emulator, an environment, its wrappers."""
        return []

    def close(self) -> None:  # noqa: B027 (most games hold nothing to release)
        pass

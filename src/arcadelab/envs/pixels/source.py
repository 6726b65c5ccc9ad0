"""What a game implements to go through the pipeline.

Most subclass `FrameByFrame`. A compiled game that plays a whole batch at once subclasses `FrameSource`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from arcadelab.envs.batch import Step
from arcadelab.envs.pixels.view import View

# The places of a game's last two frames.
PREVIOUS, LAST = 0, 1

# What happened to one game in one step. `penalty` is a game's own training aid, taken from the shaped reward.
OUTCOME = np.dtype(
    [("reward", "f8"), ("penalty", "f8"), ("died", "?"), ("terminated", "?"), ("truncated", "?")], align=True
)


class FrameSource(ABC):
    """Many copies of a game that show their frames through `view`. Undocumented methods are as in `GameBatch`.

    `frames` holds the PREVIOUS and the LAST frame of a game. PREVIOUS is read only if `view.merges`.
    """

    view: View
    action_space: spaces.Space[Any]
    frames_per_second: float
    scores: np.ndarray  # float64, one per game, kept up to date in place

    @abstractmethod
    def start(self, index: int, seed: int, wait: int, frames: np.ndarray) -> None:
        """Begin a game, let `wait` frames pass without input, and fill both of its `frames`."""

    @abstractmethod
    def play(self, actions: np.ndarray, playing: np.ndarray, frames: np.ndarray, outcomes: np.ndarray) -> None:
        """Play `actions[game, frame]` in each playing game, until they run out or it ends, and fill its zeroed outcome.

        The last frame played goes to `frames[game, LAST]`, and that of the last action but one to PREVIOUS.
        """

    def amend(self, step: Step) -> Step:
        """For a game inside wrappers, whose outcomes do not tell its own rewards and lives."""
        return step

    @abstractmethod
    def success(self, index: int) -> bool | None: ...

    def extras(self, index: int) -> dict[str, float]:
        return {}

    @abstractmethod
    def picture(self, index: int) -> np.ndarray | None: ...

    @abstractmethod
    def state_dict(self) -> dict[str, Any]:
        """The pipeline saves `scores`, and restores them before `load_state_dict`."""

    @abstractmethod
    def load_state_dict(self, state: dict[str, Any]) -> None: ...

    def provenance(self) -> dict[str, str]:
        return {}

    def while_replaying(self, on_step: Callable[[], Any]) -> None:  # noqa: B027
        pass

    def definitions(self) -> list[type]:
        return []

    def close(self) -> None:  # noqa: B027 (most games hold nothing to release)
        pass


class FrameByFrame(FrameSource):
    """Plays one game after another, and looks only at the screens that the agent will see."""

    @abstractmethod
    def advance(self, index: int, action: Any) -> tuple[float, bool, bool, bool]:
        """Play one frame, update `scores`, and return the reward, died, terminated and truncated."""

    @abstractmethod
    def show(self, index: int, frame: np.ndarray) -> None:
        """Write the screen of the frame just played into `frame`, as `view.reduce` does."""

    def play(self, actions: np.ndarray, playing: np.ndarray, frames: np.ndarray, outcomes: np.ndarray) -> None:
        for index in playing.nonzero()[0].tolist():
            reward, died, terminated, truncated = self.play_game(index, actions[index].tolist(), frames[index])
            outcomes[index] = reward, 0.0, died, terminated, truncated and not terminated

    def play_game(self, index: int, actions: list[Any], frames: np.ndarray) -> tuple[float, bool, bool, bool]:
        """One game's step, summed up in the form that `advance` returns."""
        previous = len(actions) - 2 if self.view.merges else None
        total, died = 0.0, False
        for number, action in enumerate(actions):
            reward, dies, terminated, truncated = self.advance(index, action)
            total, died = total + reward, died or dies
            if terminated or truncated:
                break
            if number == previous:
                self.show(index, frames[PREVIOUS])
        self.show(index, frames[LAST])
        return total, died, terminated, truncated

"""The range of a game's returns, for a categorical head. A fixed one would clip the values of most games unnoticed."""

from typing import Any

import numpy as np

_ROOM = 2  # see ReturnRange
_BEFORE_ANY_REWARD = (-1.0, 1.0)


class ReturnRange:
    """It holds 0 and every return so far, from any step of an episode.

    It follows the lowest and highest sum of rewards over any run of steps. These sums discount the past, so they are
    known at once. A return, which discounts the future, is at most 1 + gamma times as large.
    """

    def __init__(self, n_envs: int) -> None:
        self._sums = np.zeros((2, n_envs))  # the lowest and highest of the runs that end now, or 0 for none
        self.lowest = self.highest = 0.0

    def add(self, rewards: np.ndarray, dones: np.ndarray, gamma: float) -> None:
        low, high = gamma * self._sums + rewards
        self._sums = np.array([np.minimum(low, 0), np.maximum(high, 0)])
        self.lowest = min(self.lowest, float(self._sums.min()))
        self.highest = max(self.highest, float(self._sums.max()))
        self._sums[:, dones] = 0

    def ends(self, unit: float) -> tuple[float, float]:
        if self.lowest == self.highest:
            return _BEFORE_ANY_REWARD
        return _ROOM * self.lowest / unit, _ROOM * self.highest / unit

    def go_on_from(self, ends: tuple[float, float], unit: float) -> None:
        """Take over an earlier run's `ends`, unless it has a range of its own."""
        if self.lowest == self.highest and ends != _BEFORE_ANY_REWARD:
            self.lowest, self.highest = (end * unit / _ROOM for end in ends)

    def state_dict(self) -> dict[str, Any]:
        return {"sums": self._sums, "ends": [self.lowest, self.highest]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._sums, (self.lowest, self.highest) = state["sums"], state["ends"]

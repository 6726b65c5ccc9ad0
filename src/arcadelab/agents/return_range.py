"""The range of a game's returns, for a categorical head. A fixed one would clip the values of most games unnoticed."""

from typing import Any

import numpy as np

_ROOM = 1.5  # a policy can be better than any stretch of play so far
_BEFORE_ANY_REWARD = (-1.0, 1.0)


class ReturnRange:
    """It holds 0 and each discounted sum of rewards so far.

    The sums discount the past, as VecNormalize's do. They reach about as far as returns, and are known at once.
    """

    def __init__(self, n_envs: int) -> None:
        self._sums = np.zeros(n_envs)
        self.lowest = self.highest = 0.0

    def add(self, rewards: np.ndarray, dones: np.ndarray, gamma: float) -> None:
        self._sums = gamma * self._sums + rewards
        self.lowest = min(self.lowest, float(self._sums.min()))
        self.highest = max(self.highest, float(self._sums.max()))
        self._sums[dones] = 0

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

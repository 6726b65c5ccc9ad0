"""Frogger, which also counts the frogs brought home."""

from typing import Any

import numpy as np

from arcadelab.envs.atari.settings import FroggerSettings
from arcadelab.envs.atari.source import AtariSource

_FILLED_BAYS = 99  # the byte of RAM with a bit for each of the five bays, which are emptied for the next level
_FIVE_BAYS = 0b11111  # the next bit is set while a fly shows


class FroggerSource(AtariSource):
    intro_frames = 437

    def __init__(self, settings: FroggerSettings, size: int) -> None:
        super().__init__("ALE/Frogger-v5", settings, size)
        self._bays, self._frogs_home = [0] * size, [0] * size
        self._penalties = np.array([settings.retreat_penalty * ("DOWN" in each.name) for each in self._actions])

    def start(self, index: int, seed: int, wait: int, frames: np.ndarray) -> None:
        super().start(index, seed, wait, frames)
        self._bays[index] = self._frogs_home[index] = 0

    def play(self, actions: np.ndarray, playing: np.ndarray, frames: np.ndarray, outcomes: np.ndarray) -> None:
        super().play(actions, playing, frames, outcomes)
        outcomes["penalty"] = self._penalties[actions].max(axis=1) * playing

    def advance(self, index: int, action: int) -> tuple[float, bool, bool, bool]:
        reward, died, terminated, truncated = super().advance(index, action)
        if reward:
            bays = int(self.consoles.of(index).getRAM()[_FILLED_BAYS]) & _FIVE_BAYS
            self._frogs_home[index] += (bays & ~self._bays[index]).bit_count()
            self._bays[index] = bays
        # The console counts spare frogs, so the loss of the last one shows only as the end of the game.
        return reward, died or terminated, terminated, truncated

    def success(self, index: int) -> bool:
        return self._frogs_home[index] > 0

    def extras(self, index: int) -> dict[str, float]:
        return {"frogs_home": self._frogs_home[index]}

    def state_dict(self) -> dict[str, Any]:
        return {**super().state_dict(), "bays": list(self._bays), "frogs_home": list(self._frogs_home)}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self._bays, self._frogs_home = list(state["bays"]), list(state["frogs_home"])

"""Frogger, which also counts the frogs brought home."""

from typing import Any, NamedTuple

import numpy as np
from ale_py import ALEInterface, ALEState

from arcadelab.envs.atari.consoles import SharedConsoles
from arcadelab.envs.atari.settings import FroggerSettings
from arcadelab.envs.atari.source import NOOP, AtariSource

_INTRO_FRAMES = 437  # how long the game ignores input after a reset
_FILLED_BAYS = 99  # the byte of RAM with a bit for each of the five bays, which are emptied for the next level
_FIVE_BAYS = 0b11111  # the next bit is set while a fly shows


class _Opening(NamedTuple):
    state: ALEState
    lives: int
    screens: np.ndarray
    frames: np.ndarray


class FroggerSource(AtariSource):
    consoles: SharedConsoles

    def __init__(self, settings: FroggerSettings, size: int) -> None:
        super().__init__("ALE/Frogger-v5", settings, size)
        self._bays, self._frogs_home = [0] * size, [0] * size
        self._openings: dict[int, _Opening] = {}  # by their wait
        self._penalties = np.array([settings.retreat_penalty * ("DOWN" in each.name) for each in self._actions])

    def _open_consoles(self, first: ALEInterface, size: int) -> SharedConsoles:
        first.reset_game()
        for _ in range(_INTRO_FRAMES - 2):  # a restored state has no screen, so a start plays the last two
            first.act(NOOP)
        return SharedConsoles(self._rom, first, size)

    def start(self, index: int, seed: int, wait: int, frames: np.ndarray) -> None:
        if wait not in self._openings:
            super().start(index, seed, wait, frames)
            screens = self._screens[index].copy()
            self._openings[wait] = _Opening(self.consoles.save(index), self._lives[index], screens, frames.copy())
        state, self._lives[index], self._screens[index], frames[:] = self._openings[wait]
        self.consoles.restore(index, state)
        self._frames_played[index] = self._bays[index] = self._frogs_home[index] = 0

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

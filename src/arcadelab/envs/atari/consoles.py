"""The emulators behind a batch of Atari games, and the colours of their screens."""

import numpy as np
from ale_py import ALEInterface, ALEState, LoggerMode
from numba import njit

# Loading an emulator takes as long as about this many swaps of one game's state for another's.
SWAPS_PER_LOAD = 2000


def load_console(rom: str) -> ALEInterface:
    ALEInterface.setLoggerMode(LoggerMode.Error)
    console = ALEInterface()
    console.setInt("random_seed", 0)
    console.setFloat("repeat_action_probability", 0.0)  # ALE's own sticky actions do not survive a saved state
    console.loadROM(rom)
    return console


class Consoles:
    """Games share one emulator at first, so a short evaluation starts at once. One that plays on gets its own."""

    def __init__(self, rom: str, shared: ALEInterface, size: int) -> None:
        self._rom, self._shared = rom, shared
        self._own: dict[int, ALEInterface] = {}
        self._on_shared: int | None = None
        self._parked = [shared.cloneState()] * size
        self._swaps = [0] * size

    def of(self, index: int) -> ALEInterface:
        """An emulator that is in this game's state."""
        if index == self._on_shared:
            return self._shared
        if index in self._own:
            return self._own[index]
        self._swaps[index] += 1
        if self._swaps[index] > SWAPS_PER_LOAD:
            console = self._own[index] = load_console(self._rom)
        else:
            if self._on_shared is not None:
                self._parked[self._on_shared] = self._shared.cloneState()
            console, self._on_shared = self._shared, index
        console.restoreState(self._parked[index])
        return console

    def _holder(self, index: int) -> ALEInterface | None:
        return self._shared if index == self._on_shared else self._own.get(index)

    def save(self, index: int) -> ALEState:
        console = self._holder(index)
        return self._parked[index] if console is None else console.cloneState()

    def restore(self, index: int, state: ALEState) -> None:
        self._parked[index] = state
        if (console := self._holder(index)) is not None:
            console.restoreState(state)


class Palette:
    """ALE gives colour codes far faster than RGB, but not its palette. So each colour is noted when it first shows."""

    def __init__(self) -> None:
        self.colours = np.zeros((256, 3), dtype=np.uint8)  # right from the start for code 0, which is black
        self.known = np.zeros(256, dtype=bool)

    def learn(self, console: ALEInterface, screen: np.ndarray, earlier_screen: np.ndarray) -> bool:
        """Returns whether the console's current `screen` held a new colour. Those of `earlier_screen` are known."""
        if _all_known(screen, earlier_screen, self.known):
            return False
        self.note(screen, console.getScreenRGB())
        return True

    def note(self, codes: np.ndarray, colours: np.ndarray) -> None:
        self.colours[codes], self.known[codes] = colours, True


@njit(cache=True)
def _all_known(screen: np.ndarray, earlier_screen: np.ndarray, known: np.ndarray) -> bool:
    codes = screen.reshape(-1)
    runs, earlier_runs = codes.view(np.uint64), earlier_screen.reshape(-1).view(np.uint64)
    for run in range(len(runs)):  # eight pixels at a time, since few of them change
        if runs[run] != earlier_runs[run]:
            for x in range(8 * run, 8 * run + 8):
                if not known[codes[x]]:
                    return False
    return True

"""The colours of an Atari screen."""

import numpy as np
from ale_py import ALEInterface
from numba import njit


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

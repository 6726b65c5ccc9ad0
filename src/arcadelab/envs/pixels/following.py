"""A window on the frame that stays centred on the highlighted colour, which it finds in the pixels alone."""

import numpy as np
from numba import njit

DIMMED = 127  # the brightest that any other colour can be beside a highlight, and the shade beyond the frame's edge


@njit(cache=True)
def follow(frame: np.ndarray, centre: np.ndarray, window: np.ndarray) -> None:
    """Move `centre`, a row and a column, to the highlight if it shows, and cut `window` from around it."""
    _find_highlight(frame[0], centre)
    channels, side, _ = window.shape
    top, left = centre[0] - side // 2, centre[1] - side // 2
    first, last = max(0, -left), min(side, frame.shape[2] - left)
    window[:] = DIMMED
    for channel in range(channels):
        for row in range(max(0, -top), min(side, frame.shape[1] - top)):
            levels, shown = frame[channel, top + row, left + first :], window[channel, row, first:last]
            for x in range(len(shown)):
                shown[x] = levels[x]


@njit(cache=True)
def _find_highlight(levels: np.ndarray, centre: np.ndarray) -> None:
    """Only the lowest band of rows counts, since players tend to be below what shares their colour."""
    total = rows = columns = 0
    for row in range(len(levels) - 1, -1, -1):
        line, below = levels[row], total
        for x in range(len(line)):
            weight = np.maximum(np.int64(line[x]) - DIMMED, 0)
            total, rows, columns = total + weight, rows + weight * row, columns + weight * x
        if 0 < total == below:
            break
    if total:
        centre[0], centre[1] = (rows + total // 2) // total, (columns + total // 2) // total

"""Moving a batch of images, each by its own number of pixels."""

import numpy as np
from numba import njit


@njit(cache=True)
def shifted(images: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """The view of each image, moved down and right by its row of `shifts`. Edge pixels fill the rim."""
    _, channels, height, width = images.shape
    out = np.empty_like(images)
    for sample in range(len(images)):
        down, across = shifts[sample]
        first, stop = min(max(-across, 0), width), max(min(width - across, width), 0)
        for channel in range(channels):
            for y in range(height):
                line = min(max(y + down, 0), height - 1)
                # Unsigned indices cannot count from the end, which lets the compiler copy many pixels at once.
                for x in range(np.uint64(first), np.uint64(stop)):
                    out[sample, channel, y, x] = images[sample, channel, line, x + np.uint64(across)]
                for x in range(first):
                    out[sample, channel, y, x] = images[sample, channel, line, 0]
                for x in range(stop, width):
                    out[sample, channel, y, x] = images[sample, channel, line, width - 1]
    return out

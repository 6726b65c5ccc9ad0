"""From a game's screen to one frame as the agent sees it: colour, highlight, crop and resize."""

import numpy as np
from numba import njit

from arcadelab.envs.pixels.settings import PixelSettings
from arcadelab.errors import InputError

# A row per output channel: the share of red, green and blue in 256ths. Luma is that of ITU-R BT.601.
_MIXES = {
    "luma": [[77, 150, 29]],
    "red": [[256, 0, 0]],
    "green": [[0, 256, 0]],
    "blue": [[0, 0, 256]],
    "rgb": [[256, 0, 0], [0, 256, 0], [0, 0, 256]],
}


class View:
    """A frame is `shape`: channels x size x size, uint8.

    `row_spans` and `column_spans` give, for each row and column of a frame, where the part of the screen that it
    averages begins and ends. With them and `shades`, a game can draw frames without ever drawing a screen.
    """

    def __init__(self, settings: PixelSettings, height: int, width: int) -> None:
        top, bottom, left, right = settings.crop or (0, height, 0, width)
        if bottom > height or right > width:
            raise InputError(
                f"crop: {[top, bottom, left, right]} leaves the screen. Keep it within {[0, height, 0, width]}."
            )
        self.shape = (settings.channels_per_frame(), settings.size, settings.size)
        self.merges = settings.merge != "last"
        self.row_spans, self.column_spans = _spans(top, bottom, settings), _spans(left, right, settings)
        self._window = (top, bottom, left, right)
        self._mix = np.array(_MIXES[settings.colour], dtype=np.uint16)
        self._marked = np.array([int.from_bytes(bytes(each), "big") for each in settings.highlight or ()], np.int32)
        self._taps = (*_taps(self.row_spans - top, bottom - top), *_taps(self.column_spans - left, right - left))
        self._shaded = np.empty((self.shape[0], bottom - top, right - left), dtype=np.uint8)

    def shades(self, colours: np.ndarray) -> np.ndarray:
        """What each of n RGB colours looks like in a frame, as channels x n."""
        # What `_shade` does, in NumPy, so that opening a game for a plan compiles nothing.
        colours = np.asarray(colours, dtype=np.int64)
        levels = (self._mix @ colours.T + 128) >> 8
        if len(self._marked):
            levels >>= 1
            levels[:, np.isin(colours @ (1 << 16, 1 << 8, 1), self._marked)] = 255
        return levels.astype(np.uint8, order="C")

    def reduce(self, screen: np.ndarray, frame: np.ndarray) -> None:
        """Write a height x width x RGB screen of uint8 into `frame`."""
        top, _, left, _ = self._window
        _shade(np.ascontiguousarray(screen), top, left, self._mix, self._marked, self._shaded)
        _resize(self._shaded, *self._taps, frame)

    def reduce_codes(self, screen: np.ndarray, shades: np.ndarray, frame: np.ndarray) -> None:
        """As `reduce`, for a screen of palette codes and the `shades` of that palette."""
        top, _, left, _ = self._window
        _look_up(screen, top, left, shades, self._shaded)
        _resize(self._shaded, *self._taps, frame)


def _spans(begin: int, end: int, settings: PixelSettings) -> np.ndarray:
    cells = np.arange(settings.size)
    if settings.resize == "nearest":
        centres = begin + (2 * cells + 1) * (end - begin) // (2 * settings.size)
        return np.column_stack([centres, centres + 1]).astype(float)
    return begin + np.column_stack([cells, cells + 1]) * (end - begin) / settings.size


def _taps(spans: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """The pixels that each span touches and the share of it that each covers, both as taps x spans."""
    begin, end = spans.T
    pixels = np.floor(begin) + np.arange((np.ceil(end) - np.floor(begin)).max())[:, None]
    shares = (np.minimum(end, pixels + 1) - np.maximum(begin, pixels)).clip(0) / (end - begin)
    return pixels.clip(max=length - 1).astype(np.uint32), shares.astype(np.float32)


# The kernels loop over one-dimensional slices from zero, which is the form that the compiler vectorises.
@njit(cache=True)
def _shade(screen: np.ndarray, top: int, left: int, mix: np.ndarray, marked: np.ndarray, shaded: np.ndarray) -> None:
    channels, height, width = shaded.shape
    for channel in range(channels):
        red_share, green_share, blue_share = mix[channel]
        for row in range(height):
            pixels, levels = screen[top + row].reshape(-1)[3 * left :], shaded[channel, row]
            for x in range(width):
                red, green, blue = pixels[3 * x], pixels[3 * x + 1], pixels[3 * x + 2]
                level = np.uint16(red * red_share + green * green_share + blue * blue_share + 128) >> 8
                levels[x] = level >> 1 if len(marked) else level
            for colour in marked:
                for x in range(width):
                    code = np.int32(pixels[3 * x] << 16 | pixels[3 * x + 1] << 8 | pixels[3 * x + 2])
                    levels[x] = 255 if code == colour else levels[x]


@njit(cache=True)
def _look_up(screen: np.ndarray, top: int, left: int, shades: np.ndarray, shaded: np.ndarray) -> None:
    channels, height, width = shaded.shape
    for channel in range(channels):
        table = shades[channel]
        for row in range(height):
            codes, levels = screen[top + row, left:], shaded[channel, row]
            for x in range(width):
                levels[x] = table[codes[x]]


@njit(cache=True)
def _resize(
    shaded: np.ndarray,
    rows: np.ndarray,
    row_shares: np.ndarray,
    columns: np.ndarray,
    column_shares: np.ndarray,
    frame: np.ndarray,
) -> None:
    channels, size, _ = frame.shape
    line, cells = np.empty(shaded.shape[2], np.float32), np.empty(size, np.float32)
    for channel in range(channels):
        for y in range(size):
            line[:] = 0
            for tap in range(len(rows)):
                levels, share = shaded[channel, rows[tap, y]], row_shares[tap, y]
                for x in range(len(line)):
                    line[x] += share * np.float32(levels[x])
            cells[:] = 0
            for tap in range(len(columns)):
                pixels, shares = columns[tap], column_shares[tap]
                for x in range(size):
                    cells[x] += shares[x] * line[pixels[x]]
            round_levels(cells, frame[channel, y])


@njit(cache=True)
def round_levels(exact: np.ndarray, levels: np.ndarray) -> None:
    # A little over a half, so that float error cannot send exact halves both ways and speckle a flat area.
    for x in range(len(exact)):
        levels[x] = np.int32(exact[x] + np.float32(0.501))

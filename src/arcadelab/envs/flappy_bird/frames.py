"""The agent's frames, painted at their own size: the bird, the pipes and the ground as flat boxes on a flat sky."""

from typing import NamedTuple

import numpy as np
from numba import njit

from arcadelab.envs.flappy_bird.physics import (
    BIRD_HEIGHT,
    BIRD_WIDTH,
    BIRD_X,
    GAP,
    GROUND,
    HEIGHT,
    PIPE_WIDTH,
    WIDTH,
    Record,
)
from arcadelab.envs.pixels.view import View

# The four stand apart in luma and in each single channel.
COLOURS = np.array([(18, 24, 56), (70, 150, 130), (130, 90, 20), (255, 235, 200)], dtype=np.uint8)
SKY, PIPE, EARTH, BIRD = range(4)


class Canvas(NamedTuple):
    shades: np.ndarray
    row_spans: np.ndarray
    column_spans: np.ndarray

    @classmethod
    def of(cls, view: View) -> "Canvas":
        return cls(np.ascontiguousarray(view.shades(COLOURS)), view.row_spans, view.column_spans)


@njit(cache=True)
def paint(game: Record, canvas: Canvas, frame: np.ndarray, follow_bird: bool) -> None:
    # A bird above the screen is followed no further, since the screen does not show where it is.
    shift = (GROUND - BIRD_HEIGHT) // 2 - max(game.y, 0) if follow_bird else 0
    for channel in range(len(frame)):
        shades, plane = canvas.shades[channel], frame[channel]
        plane.fill(shades[SKY])
        for pipe in game.pipes:
            if pipe.present and pipe.x < WIDTH:
                _paint_pipe(canvas, plane, shades[PIPE], pipe, shift)
        _paint_box(canvas, plane, shades[EARTH], GROUND + shift, HEIGHT + shift, 0, WIDTH)
        top, bottom = max(game.y, 0) + shift, max(game.y + BIRD_HEIGHT, 0) + shift
        _paint_box(canvas, plane, shades[BIRD], top, bottom, BIRD_X, BIRD_X + BIRD_WIDTH)


@njit(cache=True)
def _paint_pipe(canvas: Canvas, plane: np.ndarray, shade: int, pipe: Record, shift: int) -> None:
    _paint_box(canvas, plane, shade, shift, pipe.gap_top + shift, pipe.x, pipe.x + PIPE_WIDTH)
    _paint_box(canvas, plane, shade, pipe.gap_top + GAP + shift, HEIGHT + shift, pipe.x, pipe.x + PIPE_WIDTH)


@njit(cache=True)
def _paint_box(canvas: Canvas, plane: np.ndarray, shade: int, top: int, bottom: int, left: int, right: int) -> None:
    """A cell that the box covers in part is blended, so a frame shows positions finer than its own pixels."""
    first_row, row_shares = _covered(canvas.row_spans, top, bottom)
    first_column, column_shares = _covered(canvas.column_spans, left, right)
    for row, row_share in enumerate(row_shares):
        levels = plane[first_row + row, first_column:]
        for x in range(len(column_shares)):
            below = np.float32(levels[x])
            blend = below + row_share * column_shares[x] * (np.float32(shade) - below)
            levels[x] = np.int32(blend + np.float32(0.501))


@njit(cache=True)
def _covered(spans: np.ndarray, begin: int, end: int) -> tuple[int, np.ndarray]:
    """The first cell that lies partly between `begin` and `end`, and the share of each such cell that does."""
    first, after = np.searchsorted(spans[:, 1], begin, side="right"), np.searchsorted(spans[:, 0], end)
    shares = np.empty(max(int(after - first), 0), dtype=np.float32)
    for number in range(len(shares)):
        low, high = spans[first + number, 0], spans[first + number, 1]
        shares[number] = (min(high, end) - max(low, begin)) / (high - low)
    return int(first), shares

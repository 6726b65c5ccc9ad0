"""A batch as tiles, and matrix products on them.

`tiles[tile, feature, lane]` is a feature of sample `tile * LANES + lane`. Each sample has a lane to itself, so a
layer reads as if for one sample, torch's weights are used as they lie, and no result depends on the rest of the batch.
"""

import numpy as np
from numba import njit

from arcadelab.agents.kernels.lanes import BLOCK, LANES, at_least, load, spread, store, transpose_block


@njit(cache=True)
def empty_aligned(size: int) -> np.ndarray:
    """It starts a cache line, or else every other load of a register would span two."""
    memory = np.empty(size + 16, np.float32)
    start = -(np.int64(memory.ctypes.data) // 4) % 16
    return memory[start : start + size]


@njit(cache=True)
def empty_tiles(tiles: int, features: int) -> np.ndarray:
    return empty_aligned(tiles * features * LANES).reshape(tiles, features, LANES)


@njit(cache=True)
def to_tiles(samples: np.ndarray) -> np.ndarray:
    """From samples x features. The lanes that are left over hold zeros."""
    count, features = samples.shape
    tiles = empty_tiles(-(-count // LANES), features)
    if count % LANES:
        for feature in range(features):
            store(tiles, count // LANES, feature, spread(0))
    for sample in range(count):
        for feature in range(features):
            tiles[sample // LANES, feature, sample % LANES] = samples[sample, feature]
    return tiles


@njit(cache=True)
def from_tiles(tiles: np.ndarray, count: int) -> np.ndarray:
    samples = np.empty((count, tiles.shape[1]), np.float32)
    for sample in range(count):
        for feature in range(tiles.shape[1]):
            samples[sample, feature] = tiles[sample // LANES, feature, sample % LANES]
    return samples


@njit(cache=True)
def transposed(tiles: np.ndarray) -> np.ndarray:
    """The same numbers with a lane for each feature, and a row for each sample."""
    count, features, _ = tiles.shape
    out = empty_tiles(-(-features // LANES), count * LANES)
    if features % LANES:
        for sample in range(count * LANES):
            store(out, features // LANES, sample, spread(0))
    in_blocks = features - features % BLOCK
    for tile in range(count):
        for feature in range(0, in_blocks, BLOCK):
            for lane in range(0, LANES, BLOCK):
                corner = (feature // LANES, tile * LANES + lane, feature % LANES)
                transpose_block(out, corner, tiles, (tile, feature, lane))
        for feature in range(in_blocks, features):
            for lane in range(LANES):
                out[feature // LANES, tile * LANES + lane, feature % LANES] = tiles[tile, feature, lane]
    return out


@njit(cache=True)
def product(left: np.ndarray, right: np.ndarray, bias: np.ndarray, floor: float) -> np.ndarray:
    """`maximum(left @ tile + bias, floor)` for each tile of `right`. The last two axes of `left` count as one."""
    rows, runs, run_length = left.shape
    if runs * run_length != right.shape[1] or len(bias) < rows:
        raise ValueError("a layer's inputs do not fit its weights")
    out = empty_tiles(len(right), rows)
    for tile in range(len(right)):
        a = 0
        while a < rows:
            # Six rows at a time, or four near the end, whose sums stay in registers. Spare ones repeat the last.
            six = rows - a >= 6 and rows - a != 8
            b, c, d = min(a + 1, rows - 1), min(a + 2, rows - 1), min(a + 3, rows - 1)
            sum_a, sum_b, sum_c, sum_d = spread(bias[a]), spread(bias[b]), spread(bias[c]), spread(bias[d])
            sum_e = sum_f = spread(0)
            for run in range(runs):
                for term in range(run_length):
                    factor = load(right, tile, run * run_length + term)
                    sum_a += left[a, run, term] * factor
                    sum_b += left[b, run, term] * factor
                    sum_c += left[c, run, term] * factor
                    sum_d += left[d, run, term] * factor
                    if six:
                        sum_e += left[a + 4, run, term] * factor
                        sum_f += left[a + 5, run, term] * factor
            store(out, tile, a, at_least(sum_a, floor))
            store(out, tile, b, at_least(sum_b, floor))
            store(out, tile, c, at_least(sum_c, floor))
            store(out, tile, d, at_least(sum_d, floor))
            if six:
                store(out, tile, a + 4, at_least(sum_e + bias[a + 4], floor))
                store(out, tile, a + 5, at_least(sum_f + bias[a + 5], floor))
            a += 6 if six else 4
    return out

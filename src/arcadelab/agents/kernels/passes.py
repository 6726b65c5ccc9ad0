"""The forward and backward pass of each kind of layer, on tiles.

`slopes` are the loss's derivatives in a layer's outputs. A backward pass writes the gradients of the layer's weights,
and gives the derivatives in its inputs.
"""

import numpy as np
from numba import njit

from arcadelab.agents.kernels.lanes import LANES, at_least, at_most, load, spread, sqrt, store, total, where_positive
from arcadelab.agents.kernels.tiles import empty_tiles


def _tanh_as_a_fraction(depth: int) -> tuple[tuple[float, ...], ...]:
    """Lambert's x / (1 + x² / (3 + x² / (5 + ...))) as x P(x²) / Q(x²), with the highest powers first."""
    above, below = np.poly1d([1.0]), np.poly1d([2.0 * depth + 1])
    for level in reversed(range(depth)):
        above, below = below, (2 * level + 1) * below + np.poly1d([1.0, 0.0]) * above
    return tuple(tuple(map(float, each.coefficients / below(0))) for each in (above, below))


_TANH_ABOVE, _TANH_BELOW = _tanh_as_a_fraction(14)
_TANH_IS_ONE = 9.0  # from here on, in float32


@njit(cache=True)
def write_matrix(tiles: np.ndarray, out: np.ndarray) -> None:
    """From tiles that have a lane for each column."""
    rows, columns = out.shape
    whole = columns // LANES
    for row in range(rows):
        for tile in range(whole):
            store(out, row, tile * LANES, load(tiles, tile, row))
        for column in range(whole * LANES, columns):
            out[row, column] = tiles[whole, row, column % LANES]


@njit(cache=True)
def write_sums(tiles: np.ndarray, out: np.ndarray) -> None:
    """Each feature's, over the samples."""
    sums = np.zeros((1, len(out), LANES), np.float32)
    for tile in range(len(tiles)):
        for row in range(len(out)):
            store(sums, 0, row, load(sums, 0, row) + load(tiles, tile, row))
    for row in range(len(out)):
        out[row] = total(load(sums, 0, row))


@njit(cache=True)
def scaled(inputs: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """With a factor for each feature, or one for all."""
    out = empty_tiles(len(inputs), inputs.shape[1])
    for tile in range(len(inputs)):
        for row in range(inputs.shape[1]):
            store(out, tile, row, load(inputs, tile, row) * factors[min(row, len(factors) - 1)])
    return out


@njit(cache=True)
def relu(inputs: np.ndarray) -> np.ndarray:
    out = empty_tiles(len(inputs), inputs.shape[1])
    for tile in range(len(inputs)):
        for row in range(inputs.shape[1]):
            store(out, tile, row, at_least(load(inputs, tile, row), 0))
    return out


@njit(cache=True)
def relu_back(slopes: np.ndarray, outputs: np.ndarray) -> None:
    """In place."""
    for tile in range(len(slopes)):
        for row in range(slopes.shape[1]):
            store(slopes, tile, row, where_positive(load(outputs, tile, row), load(slopes, tile, row)))


@njit(cache=True)
def tanh(inputs: np.ndarray) -> np.ndarray:
    out = empty_tiles(len(inputs), inputs.shape[1])
    for tile in range(len(inputs)):
        for row in range(inputs.shape[1]):
            x = at_most(at_least(load(inputs, tile, row), -_TANH_IS_ONE), _TANH_IS_ONE)
            square, above, below = x * x, spread(0), spread(0)
            for coefficient in _TANH_ABOVE:
                above = above * square + coefficient
            for coefficient in _TANH_BELOW:
                below = below * square + coefficient
            store(out, tile, row, at_most(at_least(x * above / below, -1), 1))
    return out


@njit(cache=True)
def tanh_back(slopes: np.ndarray, outputs: np.ndarray) -> None:
    """In place."""
    for tile in range(len(slopes)):
        for row in range(slopes.shape[1]):
            y = load(outputs, tile, row)
            store(slopes, tile, row, load(slopes, tile, row) * (1 - y * y))


@njit(cache=True)
def layer_norm(
    inputs: np.ndarray, weight: np.ndarray, bias: np.ndarray, epsilon: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The outputs, and for the way back the standardized inputs and one over their deviation."""
    tiles, rows, _ = inputs.shape
    if rows != len(weight):
        raise ValueError("a layer's inputs do not fit its weights")
    out, standardized = empty_tiles(tiles, rows), empty_tiles(tiles, rows)
    factors = np.empty((tiles, 1, LANES), np.float32)
    for tile in range(tiles):
        mean, variance = spread(0), spread(0)
        for row in range(rows):
            mean += load(inputs, tile, row)
        mean /= rows
        for row in range(rows):
            deviation = load(inputs, tile, row) - mean
            variance += deviation * deviation
        factor = 1 / sqrt(variance / rows + epsilon)
        store(factors, tile, 0, factor)
        for row in range(rows):
            z = (load(inputs, tile, row) - mean) * factor
            store(standardized, tile, row, z)
            store(out, tile, row, z * weight[row] + bias[row])
    return out, standardized, factors


@njit(cache=True)
def layer_norm_back(
    slopes: np.ndarray,
    standardized: np.ndarray,
    factors: np.ndarray,
    weight: np.ndarray,
    weight_gradient: np.ndarray,
    bias_gradient: np.ndarray,
) -> None:
    """In place."""
    tiles, rows, _ = slopes.shape
    sums = np.zeros((2, rows, LANES), np.float32)
    for tile in range(tiles):
        mean, along_z = spread(0), spread(0)
        for row in range(rows):
            slope, z = load(slopes, tile, row), load(standardized, tile, row)
            store(sums, 0, row, load(sums, 0, row) + slope * z)
            store(sums, 1, row, load(sums, 1, row) + slope)
            mean += slope * weight[row]
            along_z += slope * weight[row] * z
        mean, along_z, factor = mean / rows, along_z / rows, load(factors, tile, 0)
        for row in range(rows):
            slope, z = load(slopes, tile, row), load(standardized, tile, row)
            store(slopes, tile, row, (slope * weight[row] - mean - z * along_z) * factor)
    for row in range(rows):
        weight_gradient[row], bias_gradient[row] = total(load(sums, 0, row)), total(load(sums, 1, row))


@njit(cache=True)
def dueling(inputs: np.ndarray, atoms: int) -> np.ndarray:
    """`rules.dueling_q` of each atom's advantages and, in the last rows, each atom's value."""
    actions = inputs.shape[1] // atoms - 1
    out = empty_tiles(len(inputs), atoms * actions)
    for tile in range(len(inputs)):
        for atom in range(atoms):
            advantages, rows = spread(0), range(atom * actions, (atom + 1) * actions)
            for row in rows:
                advantages += load(inputs, tile, row)
            shift = load(inputs, tile, atoms * actions + atom) - advantages / actions
            for row in rows:
                store(out, tile, row, load(inputs, tile, row) + shift)
    return out


@njit(cache=True)
def dueling_back(slopes: np.ndarray, atoms: int) -> np.ndarray:
    actions = slopes.shape[1] // atoms
    out = empty_tiles(len(slopes), atoms * (actions + 1))
    for tile in range(len(slopes)):
        for atom in range(atoms):
            of_value, rows = spread(0), range(atom * actions, (atom + 1) * actions)
            for row in rows:
                of_value += load(slopes, tile, row)
            store(out, tile, atoms * actions + atom, of_value)
            for row in rows:
                store(out, tile, row, load(slopes, tile, row) - of_value / actions)
    return out


@njit(cache=True)
def objects_of(inputs: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """A tile for each object of each tile. `positions` is objects x their inputs."""
    count, width = positions.shape
    out = empty_tiles(len(inputs) * count, width)
    for tile in range(len(inputs)):
        for each in range(count):
            for row in range(width):
                store(out, tile * count + each, row, load(inputs, tile, positions[each, row]))
    return out


@njit(cache=True)
def pooled(codes: np.ndarray, inputs: np.ndarray, direct: np.ndarray) -> np.ndarray:
    """The sum of the objects' codes, and below it the inputs at the positions `direct`."""
    count, width = len(codes) // len(inputs), codes.shape[1]
    out = empty_tiles(len(inputs), width + len(direct))
    for tile in range(len(inputs)):
        for row in range(width):
            code = spread(0)
            for each in range(count):
                code += load(codes, tile * count + each, row)
            store(out, tile, row, code)
        for row in range(len(direct)):
            store(out, tile, width + row, load(inputs, tile, direct[row]))
    return out


@njit(cache=True)
def pooled_back(slopes: np.ndarray, count: int, width: int) -> np.ndarray:
    out = empty_tiles(len(slopes) * count, width)
    for tile in range(len(out)):
        for row in range(width):
            store(out, tile, row, load(slopes, tile // count, row))
    return out

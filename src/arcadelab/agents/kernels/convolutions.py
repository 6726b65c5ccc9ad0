"""A CNN's convolutions in float32. With so few filters, torch's own reach under half of a CPU's pace.

An image goes through every layer while it is in the cache. Its cells of 4x4 pixels become the channels of a coarser
image, so that the first layer, whose stride is 4, reads long runs as the others do. The backward pass visits only the
units that were active, which in a trained network are few.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from numba import njit
from torch import Tensor
from torch.autograd.function import once_differentiable

from arcadelab.agents.kernels.nonzero import find_nonzero
from arcadelab.agents.kernels.products import STRIP, add_weighted_rows, rectified_product
from arcadelab.agents.kernels.tiles import empty_aligned

_CELL = 4


class _Layer(NamedTuple):
    """An image's cells and then each layer's outputs lie in one flat array, with the channels last."""

    corners: np.ndarray  # where each patch begins in it
    terms: np.ndarray  # of a patch's values, from its corner
    start: int  # of the outputs
    stop: int


def _grid(*axes: tuple[int, int]) -> np.ndarray:
    """The offset of every point, given each axis as its length and its stride."""
    return np.ravel(sum(np.ix_(*(np.arange(length) * stride for length, stride in axes))))


@lru_cache
def _layout(height: int, width: int, shapes: tuple[torch.Size, ...], strides: tuple[int, ...]) -> tuple[_Layer, ...]:
    layers, start = [], 0
    for (filters, size, _, channels), stride in zip(shapes, strides, strict=True):
        if min(height, width) < size:
            raise ValueError("the images are too small for this network's filters")
        line, stop = width * channels, start + height * width * channels
        height, width = (height - size) // stride + 1, (width - size) // stride + 1
        corners = start + _grid((height, stride * line), (width, stride * channels))
        layers.append(_Layer(corners, _grid((size, line), (size * channels, 1)), stop, stop + len(corners) * filters))
        start = stop
    return tuple(layers)


@njit(cache=True)
def _copy(out: np.ndarray, values: np.ndarray) -> None:
    for index in range(len(out)):  # several times as fast as numba's `out[:] = values`
        out[index] = values[index]


@njit(cache=True)
def _write_cells(out: np.ndarray, image: np.ndarray) -> None:
    """A value of `image` holds the four pixels of one line of a cell."""
    channels, rows, _, columns = image.shape
    cells = np.empty((rows, columns, channels, _CELL), np.uint32)
    for channel in range(channels):
        for row in range(rows):
            for column in range(columns):
                for line in range(_CELL):
                    cells[row, column, channel, line] = image[channel, row, line, column]
    _copy(out, cells.reshape(-1).view(np.uint8))


@njit(cache=True)
def _forward(layers: Any, images: np.ndarray, weights: Any, biases: Any, hidden: np.ndarray, out: np.ndarray) -> None:
    maps = empty_aligned(layers[-1].stop)
    for image in range(len(images)):
        _write_cells(maps[: layers[0].start], images[image])
        for depth, layer in enumerate(layers):
            rectified_product(maps[layer.start :], (maps, layer.corners, layer.terms), weights[depth], biases[depth])
        _copy(hidden[image], maps[layers[0].start :])
        _copy(out[image], maps[layers[-1].start :])


@njit(cache=True)
def _add_to_filters(layer: _Layer, maps: np.ndarray, of_outputs: np.ndarray, of_weight: np.ndarray) -> None:
    """A filter's gradient is the sum of the patches on which it was active, each times its slope."""
    corners, size = layer.corners, len(layer.terms)
    filter_count = np.uint32(len(of_weight) // size)
    units, counts = np.empty(len(of_outputs), np.uint32), np.zeros(filter_count, np.uint64)
    starts = np.empty((filter_count, len(corners)), np.int64)
    weights = np.empty((filter_count, len(corners)), np.float32)
    for found in range(find_nonzero(of_outputs, 0, len(of_outputs), units)):
        unit = units[found]
        place, own = unit // filter_count, unit % filter_count
        count = counts[own]
        starts[own, count], weights[own, count], counts[own] = corners[place], of_outputs[unit], count + np.uint64(1)
    patches, filters = (maps, layer.terms[::STRIP].copy()), (of_weight, np.arange(0, size, STRIP))
    for own in range(filter_count):
        add_weighted_rows(filters, own * size, patches, (starts[own], weights[own]), counts[own])


@njit(cache=True)
def _add_to_patches(layer: _Layer, weight: np.ndarray, of_outputs: np.ndarray, slopes: np.ndarray) -> None:
    """A patch's slopes are the sum of the filters that were active on it, each times its slope."""
    corners, size = layer.corners, len(layer.terms)
    filter_count = len(weight) // size
    patches, filters = (slopes, layer.terms[::STRIP].copy()), (weight, np.arange(0, size, STRIP))
    active, starts = np.empty(filter_count, np.uint32), np.empty(filter_count, np.int64)
    weights = np.empty(filter_count, np.float32)
    for place in range(len(corners)):
        count = find_nonzero(of_outputs, place * filter_count, filter_count, active)
        for found in range(count):
            starts[found], weights[found] = active[found] * size, of_outputs[place * filter_count + active[found]]
        add_weighted_rows(patches, corners[place], filters, (starts, weights), count)


@njit(cache=True)
def _keep_where_positive(values: np.ndarray, gate: np.ndarray) -> None:
    for index in range(len(values)):
        value = values[index]
        values[index] = np.float32(0) if gate[index] <= 0 else value


@njit(cache=True)
def _backward(layers: Any, images: np.ndarray, weights: Any, saved: Any, of_out: np.ndarray, sums: Any) -> None:
    (hidden, out), first, last = saved, layers[0].start, layers[-1].start
    maps, slopes = empty_aligned(layers[-1].stop), empty_aligned(layers[-1].stop)
    for image in range(len(images)):
        _write_cells(maps[:first], images[image])
        _copy(maps[first:last], hidden[image])
        _copy(maps[last:], out[image])
        slopes[first:last].fill(0)
        _copy(slopes[last:], of_out[image])
        for depth in range(len(layers) - 1, -1, -1):
            layer = layers[depth]
            of_outputs, (of_weight, of_biases) = slopes[layer.start : layer.stop], sums[depth]
            _keep_where_positive(of_outputs, maps[layer.start :])
            of_biases += of_outputs
            _add_to_filters(layer, maps, of_outputs, of_weight)
            if depth:
                _add_to_patches(layer, weights[depth], of_outputs, slopes)


def _flat(tensors: Any) -> tuple[np.ndarray, ...]:
    return tuple(tensor.detach().contiguous().numpy().ravel() for tensor in tensors)


class _Convolutions(torch.autograd.Function):
    """Takes each layer's weights, as filter by row, column and channel, and then each layer's biases."""

    @staticmethod
    def forward(ctx: Any, layers: Any, will_learn: bool, images: Tensor, *parameters: Tensor) -> Tensor:
        weights, biases = parameters[: len(layers)], parameters[len(layers) :]
        hidden = biases[0].new_empty(len(images), layers[-1].start - layers[0].start if will_learn else 0)
        out = biases[0].new_empty(len(images), layers[-1].stop - layers[-1].start)
        by_term = _flat(weight.permute(1, 2, 3, 0) for weight in weights)
        _forward(layers, images.numpy(), by_term, _flat(biases), hidden.numpy(), out.numpy())
        ctx.layers = layers
        ctx.save_for_backward(images, hidden, out, *parameters)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, slopes: Tensor) -> tuple[Tensor | None, ...]:
        images, hidden, out, *parameters = ctx.saved_tensors
        layers, weights = ctx.layers, parameters[: len(ctx.layers)]
        of_weights = [weight.new_zeros(weight.shape) for weight in weights]
        of_biases = [out.new_zeros(len(layer.corners), len(each)) for layer, each in zip(layers, weights, strict=True)]
        sums, saved = tuple(zip(_flat(of_weights), _flat(of_biases), strict=True)), (hidden.numpy(), out.numpy())
        _backward(layers, images.numpy(), _flat(weights), saved, slopes.contiguous().numpy(), sums)
        return None, None, None, *of_weights, *(by_place.sum(dim=0) for by_place in of_biases)


def encode(images: Tensor, weights: Sequence[Tensor], biases: Sequence[Tensor], strides: Sequence[int]) -> Tensor:
    """Convolutions of uint8 images, each with its ReLU, flattened with the channels last.

    The first has a stride of 4 and a size of 4 or 8, and each has a multiple of 16 filters.
    """
    count, channels, height, width = images.shape
    rows, columns, (filters, _, size, _) = height // _CELL, width // _CELL, weights[0].shape
    assert strides[0] == _CELL and not any(len(bias) % STRIP for bias in biases)
    in_cells = weights[0].reshape(filters, channels, size // _CELL, _CELL, size // _CELL, _CELL)
    first = in_cells.permute(0, 2, 4, 1, 3, 5).flatten(3)
    by_filter = [first, *(weight.permute(0, 2, 3, 1) for weight in weights[1:])]
    layers = _layout(rows, columns, tuple(weight.shape for weight in by_filter), (1, *strides[1:]))
    lines = images[:, :, : rows * _CELL, : columns * _CELL].contiguous()
    lines = lines.clone() if lines.storage_offset() % _CELL else lines
    lines = lines.view(count, channels, rows, _CELL, columns * _CELL)
    arguments = layers, torch.is_grad_enabled(), lines.view(torch.uint32), *by_filter, *biases
    features: Tensor = _Convolutions.apply(*arguments)
    return features


def compile_kernels(depth: int) -> None:
    """Runs both passes once, without autograd's engine: beside a GPU that starts threads, which forbid a fork."""
    weights = [torch.zeros(STRIP, 1, _CELL, _CELL), *[torch.zeros(STRIP, STRIP, 1, 1)] * (depth - 1)]
    biases = [torch.zeros(STRIP, requires_grad=True)] * depth
    features = encode(torch.zeros((1, 1, _CELL, _CELL), dtype=torch.uint8), weights, biases, [_CELL] * depth)
    _Convolutions.backward(features.grad_fn, torch.zeros_like(features))

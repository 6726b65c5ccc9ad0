"""The two convolutions of `small-cnn` in float32. With so few filters, torch's own reach under half of a CPU's pace.

An image goes through both while it is in the cache. The first is 8x8 with a stride of 4, so a 4x4 cell of pixels lies
in four patches, and one product applies all four quarters of the filters to it. The quarters that fall outside the
hidden map land on a border that nothing reads.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from numba import njit
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from arcadelab.agents.kernels.products import add_product
from arcadelab.agents.task import CONVOLUTIONS

(_FIRST_FILTERS, _, _CELL), (_SECOND_FILTERS, _SIZE, _STRIDE) = CONVOLUTIONS["small-cnn"]

_Table = tuple[np.ndarray, np.ndarray]  # the offsets of a matrix's rows and columns


class _Layout(NamedTuple):
    cells: _Table  # in an image: cell by pixel
    first: _Table  # in the first weights: pixel by quarter and filter
    quarters: _Table  # in the hidden map: cell by quarter and filter
    patches: _Table  # in the hidden map: patch by value
    second: _Table  # in the second weights: value by filter
    second_transposed: _Table
    features: _Table  # in the result: patch by filter
    hidden_places: int


def _grid(*axes: tuple[int, int]) -> np.ndarray:
    """The offset of every point, given each axis as its length and its stride."""
    return np.ravel(sum(np.ix_(*(np.arange(length) * stride for length, stride in axes))))


def _plain(rows: int, columns: int) -> _Table:
    return _grid((rows, columns)), _grid((columns, 1))


@lru_cache
def _layout(channels: int, height: int, width: int) -> _Layout:
    rows, columns, place = height // _CELL, width // _CELL, _FIRST_FILTERS
    line = (columns + 1) * place
    pixels = _grid((channels, height * width), (_CELL, width), (_CELL, 1))
    down, across = ((cells - 1 - _SIZE) // _STRIDE + 1 for cells in (rows, columns))
    corners = line + place + _grid((down, _STRIDE * line), (across, _STRIDE * place))
    values = _grid((_SIZE, line), (_SIZE * place, 1))
    return _Layout(
        cells=(_grid((rows, _CELL * width), (columns, _CELL)), pixels),
        first=_plain(len(pixels), 4 * place),
        quarters=(_grid((rows, line), (columns, place)), _grid((2, line), (2 * place, 1))),
        patches=(corners, values),
        second=_plain(len(values), _SECOND_FILTERS),
        second_transposed=_plain(_SECOND_FILTERS, len(values)),
        features=_plain(len(corners), _SECOND_FILTERS),
        hidden_places=(rows + 1) * (columns + 1),
    )


@njit(cache=True)
def _copy(out: np.ndarray, values: np.ndarray) -> None:
    for index in range(len(out)):  # several times as fast as numba's `out[:] = values`
        out[index] = values[index]


@njit(cache=True)
def _keep_where_positive(values: np.ndarray, gate: np.ndarray) -> None:
    for index in range(len(values)):
        values[index] = np.float32(0) if gate[index] <= 0 else values[index]


@njit(cache=True)
def _forward(at: _Layout, images: np.ndarray, parameters: Any, maps: np.ndarray, features: np.ndarray) -> None:
    first, first_bias, second, second_bias = parameters
    pixels = np.empty(images.shape[1], np.float32)
    for image in range(len(images)):
        hidden, out = maps[image % len(maps)], features[image]
        _copy(pixels, images[image])
        _copy(hidden, first_bias)
        add_product((hidden, *at.quarters), (pixels, *at.cells), (first, *at.first))
        np.maximum(hidden, np.float32(0), hidden)
        _copy(out, second_bias)
        add_product((out, *at.features), (hidden, *at.patches), (second, *at.second))
        np.maximum(out, np.float32(0), out)


@njit(cache=True)
def _backward(at: _Layout, images: np.ndarray, second: np.ndarray, saved: Any, slopes: np.ndarray, sums: Any) -> None:
    maps, features = saved
    of_first, of_first_bias, of_second, of_second_bias = sums
    pixels = np.empty(images.shape[1], np.float32)
    of_hidden, of_out = np.empty_like(of_first_bias), np.empty_like(of_second_bias)
    for image in range(len(images)):
        _copy(of_out, slopes[image])
        _keep_where_positive(of_out, features[image])
        of_second_bias += of_out
        add_product((of_second, *at.second_transposed), (of_out, *at.features[::-1]), (maps[image], *at.patches))
        of_hidden.fill(0)
        add_product((of_hidden, *at.patches), (of_out, *at.features), (second, *at.second_transposed))
        _keep_where_positive(of_hidden, maps[image])
        of_first_bias += of_hidden
        _copy(pixels, images[image])
        add_product((of_first, *at.first), (pixels, *at.cells[::-1]), (of_hidden, *at.quarters))


def _flat(*tensors: Tensor) -> tuple[np.ndarray, ...]:
    return tuple(tensor.detach().contiguous().numpy().ravel() for tensor in tensors)


class _Convolutions(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, at: _Layout, will_learn: bool, images: Tensor, *parameters: Tensor) -> Tensor:
        first, first_bias, second, second_bias = parameters
        maps = first.new_empty(len(images) if will_learn else 1, first_bias.numel())
        features = first.new_empty(len(images), second_bias.numel())
        flat = _flat(first, first_bias, second.permute(1, 2, 3, 0), second_bias)
        _forward(at, images.numpy(), flat, maps.numpy(), features.numpy())
        ctx.at = at
        ctx.save_for_backward(images, maps, features, *parameters)
        return features

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, slopes: Tensor) -> tuple[Tensor | None, ...]:
        images, maps, features, *parameters = ctx.saved_tensors
        sums = [each.new_zeros(each.shape) for each in parameters]
        (second,) = _flat(parameters[2])
        saved = maps.numpy(), features.numpy()
        _backward(ctx.at, images.numpy(), second, saved, slopes.contiguous().numpy(), _flat(*sums))
        return None, None, None, *sums


def encode(images: Tensor, first: nn.Conv2d, second: nn.Conv2d) -> Tensor:
    """Both convolutions of uint8 images, each with its ReLU, flattened with the channels last."""
    assert first.bias is not None and second.bias is not None
    at = _layout(*images.shape[1:])
    # A cell is the last quarter of the patch that starts above and left of it, hence the flip.
    quarters = (first.weight / 255).view(_FIRST_FILTERS, images.shape[1], 2, _CELL, 2, _CELL).flip(2, 4)
    parameters = (
        quarters.permute(1, 3, 5, 2, 4, 0),
        first.bias.expand(at.hidden_places, -1),
        second.weight.permute(0, 2, 3, 1),
        second.bias.expand(len(at.features[0]), -1),
    )
    features: Tensor = _Convolutions.apply(at, torch.is_grad_enabled(), images.flatten(1).contiguous(), *parameters)
    return features


def compile_kernels() -> None:
    """Runs both passes once, without autograd's engine: beside a GPU that starts threads, which forbid a fork."""
    first, second = nn.Conv2d(1, _FIRST_FILTERS, 2 * _CELL), nn.Conv2d(_FIRST_FILTERS, _SECOND_FILTERS, _SIZE)
    features = encode(torch.zeros((1, 1, 20, 20), dtype=torch.uint8), first, second)
    _Convolutions.backward(features.grad_fn, torch.zeros_like(features))

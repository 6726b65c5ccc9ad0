"""A dense layer behind a ReLU. Most of its inputs are 0, so it visits only the others."""

from typing import Any

import numpy as np
import torch
from numba import njit
from torch import Tensor
from torch.autograd.function import once_differentiable

from arcadelab.agents.kernels.nonzero import find_nonzero
from arcadelab.agents.kernels.products import STRIP, add_weighted_rows

_FORWARD_BLOCK, _BACKWARD_BLOCK = 256, 96  # inputs whose weights stay in the cache while the whole batch passes


@njit(cache=True)
def _forward(inputs: np.ndarray, weight: np.ndarray, out: np.ndarray) -> None:
    (size, width), strips, flat = weight.shape, np.arange(0, out.shape[1], STRIP), inputs.reshape(-1)
    outputs, rows = (out.reshape(-1), strips), (weight.reshape(-1), strips)
    places, starts = np.empty(_FORWARD_BLOCK, np.uint32), np.empty(_FORWARD_BLOCK, np.int64)
    values = np.empty(_FORWARD_BLOCK, np.float32)
    for first in range(0, size, _FORWARD_BLOCK):
        for sample in range(len(inputs)):
            count = find_nonzero(flat, sample * size + first, min(_FORWARD_BLOCK, size - first), places)
            for found in range(count):
                place = np.uint64(first + places[found])
                starts[found], values[found] = place * np.uint64(width), inputs[sample, place]
            add_weighted_rows(outputs, sample * width, rows, (starts, values), count)


@njit(cache=True, fastmath={"reassoc", "contract"})
def _backward(
    inputs: np.ndarray, weight: np.ndarray, slopes: np.ndarray, of_inputs: np.ndarray, of_weight: np.ndarray
) -> None:
    (size, width), flat, places = weight.shape, inputs.reshape(-1), np.empty(_BACKWARD_BLOCK, np.uint32)
    for first in range(0, size, _BACKWARD_BLOCK):
        of_weight[first : first + _BACKWARD_BLOCK].reshape(-1).fill(0)
        for sample in range(len(inputs)):
            for found in range(find_nonzero(flat, sample * size + first, min(_BACKWARD_BLOCK, size - first), places)):
                place = np.uint64(first + places[found])
                value, total = inputs[sample, place], np.float32(0)
                for unit in range(width):
                    total += slopes[sample, unit] * weight[place, unit]
                    of_weight[place, unit] += value * slopes[sample, unit]
                of_inputs[sample, place] = total


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor) -> Tensor:
        out = inputs.new_zeros(len(inputs), weight.shape[1])
        _forward(inputs.detach().numpy(), weight.detach().numpy(), out.numpy())
        ctx.save_for_backward(inputs, weight)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, slopes: Tensor) -> tuple[Tensor, Tensor]:
        inputs, weight = ctx.saved_tensors
        of_inputs, of_weight = torch.zeros_like(inputs), torch.empty_like(weight)
        _backward(*(each.detach().numpy() for each in (inputs, weight, slopes.contiguous(), of_inputs, of_weight)))
        return of_inputs, of_weight


def product(rectified: Tensor, weight: Tensor) -> Tensor:
    """`rectified @ weight`. An input of 0 gets no gradient, since the ReLU before it would pass none on."""
    assert rectified.shape[1] == len(weight) and not any(side % STRIP for side in weight.shape)
    out: Tensor = _Product.apply(rectified.contiguous(), weight.contiguous())
    return out


def compile_kernels() -> None:
    """As `convolutions.compile_kernels`."""
    out = product(torch.zeros((1, STRIP), requires_grad=True), torch.zeros((STRIP, STRIP)))
    _Product.backward(out.grad_fn, torch.zeros_like(out))

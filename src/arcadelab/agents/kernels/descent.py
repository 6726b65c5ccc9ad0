"""A torch optimizer's step, with its clipping, as one pass over flat arrays.

The parameters and the optimizer's state become views of those arrays, so torch can still save, load and step them.
"""

import math
from typing import Any

import numpy as np
import torch
from numba import njit
from torch import Tensor
from torch.optim import Adam, Optimizer, RMSprop

from arcadelab.agents.optimizer import FusedAdam

_MOMENTS = {Adam: ("exp_avg", "exp_avg_sq"), FusedAdam: ("exp_avg", "exp_avg_sq"), RMSprop: ("square_avg",)}
_NOT_COVERED = ("amsgrad", "maximize", "momentum", "centered", "differentiable")
_TINY = np.float32(1e-30)  # a weight with no gradient would be left with subnormal moments, which are slow


@njit(cache=True, fastmath={"reassoc", "contract"})
def _clipping_factor(gradients: np.ndarray, max_norm: float) -> np.float32:
    if max_norm == np.inf:
        return np.float32(1)
    squares = 0.0
    for gradient in gradients:
        squares += np.float64(gradient) ** 2
    return np.float32(min(max_norm / (math.sqrt(squares) + 1e-6), 1))


@njit(cache=True, error_model="numpy")
def _adam(flat: np.ndarray, max_norm: float, step: float, rate: float, beta1: float, beta2: float, eps: float) -> None:
    """Kingma and Ba (2015), "Adam: A Method for Stochastic Optimization"."""
    weights, gradients, means, squares = flat[0], flat[1], flat[2], flat[3]
    clip, stride = _clipping_factor(gradients, max_norm), np.float32(rate / (1 - beta1**step))
    unbias, floor = np.float32(1 / math.sqrt(1 - beta2**step)), np.float32(eps)
    fresh1, fresh2 = np.float32(1 - beta1), np.float32(1 - beta2)
    for index in range(len(weights)):
        gradient = gradients[index] * clip
        mean = means[index] + fresh1 * (gradient - means[index])
        square = squares[index] + fresh2 * (gradient * gradient - squares[index])
        means[index] = np.float32(0) if abs(mean) < _TINY else mean
        squares[index] = np.float32(0) if square < _TINY else square
        weights[index] -= stride * mean / (np.sqrt(square) * unbias + floor)


@njit(cache=True, error_model="numpy")
def _rms_prop(flat: np.ndarray, max_norm: float, rate: float, alpha: float, eps: float) -> None:
    weights, gradients, squares = flat[0], flat[1], flat[2]
    clip, stride = _clipping_factor(gradients, max_norm), np.float32(rate)
    fresh, floor = np.float32(1 - alpha), np.float32(eps)
    for index in range(len(weights)):
        gradient = gradients[index] * clip
        square = squares[index] + fresh * (gradient * gradient - squares[index])
        squares[index] = np.float32(0) if square < _TINY else square
        weights[index] -= stride * gradient / (np.sqrt(square) + floor)


def has_plain_options(optimizer: Optimizer) -> bool:
    group, *other_groups = optimizer.param_groups
    decays_by_gradient = group.get("weight_decay") and not group.get("decoupled_weight_decay")
    return not (other_groups or decays_by_gradient or any(map(group.get, _NOT_COVERED)))


def covers(optimizer: Optimizer, parameters: list[Tensor]) -> bool:
    """Whether it is a plain Adam or RMSprop that trains these parameters, all of them and no other."""
    group = optimizer.param_groups[0]
    if type(optimizer) not in _MOMENTS or not has_plain_options(optimizer):
        return False
    if optimizer._optimizer_step_pre_hooks or optimizer._optimizer_step_post_hooks or "step" in vars(optimizer):
        return False
    steps = {float(optimizer.state.get(each, {}).get("step", 0)) for each in parameters}
    return (
        set(group["params"]) == set(parameters) and all(each.requires_grad for each in parameters) and len(steps) == 1
    )


class Descent:
    def __init__(self, optimizer: Optimizer) -> None:
        self._optimizer = optimizer
        parameters, moments = optimizer.param_groups[0]["params"], _MOMENTS[type(optimizer)]
        flat = torch.zeros(2 + len(moments), sum(each.numel() for each in parameters))
        steps = torch.zeros(len(parameters))
        self._flat, self._steps = flat.numpy(), steps.numpy()
        self.gradients: dict[Tensor, np.ndarray] = {}
        start = 0
        for number, parameter in enumerate(parameters):
            # Each has a storage of its own, or torch would save all that lies beside it.
            weight, gradient, *rest = (row[start : start + parameter.numel()] for row in self._flat)
            parameter.data = _moved(parameter.data, weight.reshape(parameter.shape))
            self.gradients[parameter] = gradient.reshape(parameter.shape)
            state: dict[str, Any] = optimizer.state[parameter]
            state["step"] = _moved(state.get("step"), self._steps[number : number + 1].reshape(()))
            for name, place in zip(moments, rest, strict=True):
                state[name] = _moved(state.get(name), place.reshape(parameter.shape))
            start += parameter.numel()

    def step(self, max_grad_norm: float | None) -> None:
        """With the gradients that were last written."""
        self._steps += 1
        group, max_norm = self._optimizer.param_groups[0], math.inf if max_grad_norm is None else float(max_grad_norm)
        rate, epsilon = float(group["lr"]), float(group["eps"])
        if isinstance(self._optimizer, RMSprop):
            _rms_prop(self._flat, max_norm, rate, float(group["alpha"]), epsilon)
        else:
            if group["weight_decay"]:
                self._flat[0] *= 1 - rate * group["weight_decay"]
            beta1, beta2 = map(float, group["betas"])
            _adam(self._flat, max_norm, float(self._steps[0]), rate, beta1, beta2, epsilon)


def _moved(tensor: Tensor | None, place: np.ndarray) -> Tensor:
    moved = torch.from_numpy(place)
    return moved if tensor is None else moved.copy_(tensor)

"""The optimizer's step. Adam is that of Kingma and Ba (2015), "Adam: A Method for Stochastic Optimization"."""

import math
from collections.abc import Iterable
from typing import Any, TypeGuard

import torch
from torch import Tensor
from torch.optim import Adam, Optimizer

from arcadelab.agents.kernels import adam
from arcadelab.agents.updates import Gradients


class FusedAdam(Adam):
    """torch's Adam with all its options. It is fused by default, and rounds subnormal numbers to zero."""

    def __init__(self, params: Iterable[Tensor], fused: bool = True, **options: Any) -> None:
        super().__init__(params, fused=fused, **options)

    def step(self, closure: Any = None) -> Any:
        step: Any = Adam.step
        if hasattr(step, "hooked"):  # torch wraps the `step` of each class in the hooks, which would then run twice
            step = step.__wrapped__
        with adam.without_subnormals():
            return step(self, closure)


def is_fused(optimizer: Optimizer) -> TypeGuard[FusedAdam]:
    return isinstance(optimizer, FusedAdam) and adam.covers(optimizer)


def trained_by(optimizer: Optimizer) -> list[Tensor]:
    return [each for group in optimizer.param_groups for each in group["params"] if each.requires_grad]


def descend(optimizer: Optimizer, gradients: Gradients, max_grad_norm: float | None) -> None:
    """Clip the gradients and take one step, with any optimizer."""
    if max_grad_norm == math.inf:
        max_grad_norm = None
    if is_fused(optimizer):
        adam.clipped_step(optimizer, gradients, max_grad_norm)
        return
    optimizer.zero_grad()
    for parameter, gradient in gradients.items():
        parameter.grad = torch.empty_like(parameter).copy_(gradient)  # in the parameter's layout, as `backward` does
    if max_grad_norm is not None:
        torch.nn.utils.clip_grad_norm_(list(gradients), max_grad_norm)
    optimizer.step()

"""Adam's step and its clipping in one kernel. On a small network, torch's bookkeeping costs more than both."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor


@contextmanager
def without_subnormals() -> Iterator[None]:
    """A weight with no gradient is left with subnormal moments, on which Intel CPUs are many times slower."""
    was_flushing = sys.float_info.min / 2 == 0  # torch has no getter
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(was_flushing)


def covers(adam: torch.optim.Adam) -> bool:
    group, *other_groups = adam.param_groups
    if other_groups or group["amsgrad"] or group["maximize"]:
        return False
    return all(each.requires_grad and each.is_contiguous() for each in group["params"])


def clipped_step(adam: torch.optim.Adam, gradients: dict[Tensor, Tensor], max_grad_norm: float | None) -> None:
    (group,) = adam.param_groups
    parameters = list(gradients)
    slopes = [gradient.contiguous() for gradient in gradients.values()]
    shrink = None
    if max_grad_norm is not None:
        norm = torch.linalg.vector_norm(torch.stack(torch._foreach_norm(slopes)))
        shrink = norm.div_(max_grad_norm).clamp_(min=1.0)
    states = [adam.state[parameter] or _new_state(adam, parameter) for parameter in parameters]
    steps = [state["step"] for state in states]
    fused_step = torch._fused_adamw_ if group["decoupled_weight_decay"] else torch._fused_adam_
    with torch.no_grad(), without_subnormals():
        torch._foreach_add_(steps, 1)
        fused_step(
            parameters,
            slopes,
            exp_avgs=[state["exp_avg"] for state in states],
            exp_avg_sqs=[state["exp_avg_sq"] for state in states],
            max_exp_avg_sqs=[],
            state_steps=steps,
            lr=group["lr"],
            beta1=group["betas"][0],
            beta2=group["betas"][1],
            weight_decay=group["weight_decay"],
            eps=group["eps"],
            amsgrad=False,
            maximize=False,
            grad_scale=shrink,
        )


def _new_state(adam: torch.optim.Adam, parameter: Tensor) -> dict[str, Tensor]:
    zeros = torch.zeros_like(parameter)
    adam.state[parameter] = {"step": zeros.new_zeros(()), "exp_avg": zeros, "exp_avg_sq": zeros.clone()}
    return adam.state[parameter]

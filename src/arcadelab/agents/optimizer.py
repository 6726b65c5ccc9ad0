"""Adam for small networks, where torch's bookkeeping around an update costs more than the update."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor


@contextmanager
def _without_subnormals() -> Iterator[None]:
    """A weight with no gradient is left with subnormal moments, on which Intel CPUs are many times slower."""
    was_flushing = sys.float_info.min / 2 == 0  # torch has no getter
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(was_flushing)


class FusedAdam(torch.optim.Adam):
    def __init__(self, params: Iterable[Tensor], **options: Any) -> None:
        super().__init__(params, **{"fused": True, **options})

    def step(self, closure: Any = None) -> Any:
        step: Any = torch.optim.Adam.step
        # torch wraps the `step` of each class that is used in the hooks, which would run once for each.
        with _without_subnormals():
            return (step.__wrapped__ if hasattr(step, "hooked") else step)(self, closure)

    def descend(self, loss: Tensor, max_grad_norm: float | None) -> None:
        """`zero_grad`, `backward`, `clip_grad_norm_` and `step`, with the clipping done inside the fused kernel."""
        (group,) = self.param_groups
        found = torch.autograd.grad(loss, group["params"], allow_unused=True)
        parameters = [each for each, gradient in zip(group["params"], found, strict=True) if gradient is not None]
        gradients = [gradient.contiguous() for gradient in found if gradient is not None]
        self.follow(parameters, gradients, max_grad_norm)

    def follow(self, parameters: list[Tensor], gradients: list[Tensor], max_grad_norm: float | None) -> None:
        (group,) = self.param_groups
        shrink = None
        if max_grad_norm is not None:
            norm = torch.linalg.vector_norm(torch.stack(torch._foreach_norm(gradients)))
            shrink = norm.div_(max_grad_norm).clamp_(min=1.0)
        states = [self.state[parameter] or self._new_state(parameter) for parameter in parameters]
        means, squares, steps = ([state[key] for state in states] for key in ("exp_avg", "exp_avg_sq", "step"))
        with torch.no_grad(), _without_subnormals():
            torch._foreach_add_(steps, 1)
            torch._fused_adam_(
                *(parameters, gradients, means, squares, [], steps),
                lr=group["lr"],
                beta1=group["betas"][0],
                beta2=group["betas"][1],
                weight_decay=group["weight_decay"],
                eps=group["eps"],
                amsgrad=False,
                maximize=False,
                grad_scale=shrink,
            )

    def _new_state(self, parameter: Tensor) -> dict[str, Tensor]:
        zeros = torch.zeros_like(parameter)
        self.state[parameter] = state = {"step": zeros.new_zeros(()), "exp_avg": zeros, "exp_avg_sq": zeros.clone()}
        return state

    def can_descend(self) -> bool:
        group, *others = self.param_groups
        plain = not (others or group["amsgrad"] or group["maximize"] or group["decoupled_weight_decay"])
        return plain and all(each.requires_grad and each.is_contiguous() for each in group["params"])


def descend(optimizer: torch.optim.Optimizer, loss: Tensor, max_grad_norm: float | None) -> None:
    """One update with any optimizer."""
    if isinstance(optimizer, FusedAdam) and optimizer.can_descend():
        optimizer.descend(loss, max_grad_norm)
        return
    optimizer.zero_grad()
    loss.backward()
    if max_grad_norm is not None:
        parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
        torch.nn.utils.clip_grad_norm_(parameters, max_grad_norm)
    optimizer.step()

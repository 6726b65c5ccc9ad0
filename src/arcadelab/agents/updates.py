"""Updates in torch, as pure functions of a batch and the networks. They sample nothing and change no weight."""

from typing import Any, NamedTuple

import torch
from stable_baselines3.common.type_aliases import ReplayBufferSamples
from torch import Tensor, nn

from arcadelab.agents.rules import q_target, td_loss

Gradients = dict[Tensor, Tensor]  # by parameter


class Update(NamedTuple):
    loss: Tensor
    errors: Tensor  # each Q-value less its target
    gradients: Gradients


def gradients_of(loss: Tensor, parameters: list[Tensor]) -> Gradients:
    """Parameters that the loss does not use are left out."""
    found = torch.autograd.grad(loss, parameters, allow_unused=True)
    return {each: gradient for each, gradient in zip(parameters, found, strict=True) if gradient is not None}


class Learner(NamedTuple):
    network: nn.Module
    parameters: list[Tensor]  # those that learn


def regress(
    learner: Learner, observations: Any, actions: Tensor, targets: Tensor, loss: str, weights: Tensor | None = None
) -> Update:
    """The update that moves the Q-values of these actions towards their targets."""
    q = learner.network.forward(observations).gather(1, actions)
    mean_loss = td_loss(q, targets, loss, weights)
    return Update(mean_loss.detach(), q.detach() - targets, gradients_of(mean_loss, learner.parameters))


def dqn_update(
    batch: ReplayBufferSamples,
    online: Learner,
    target: nn.Module,
    gamma: float,
    double: bool,
    loss: str,
    weights: Tensor | None = None,
) -> Update:
    discount = gamma if batch.discounts is None else batch.discounts  # an n-step replay gives one per transition
    with torch.no_grad():
        valuing_q = target.forward(batch.next_observations)
        selecting_q = online.network.forward(batch.next_observations) if double else valuing_q
        targets = q_target(batch.rewards, (1 - batch.dones) * discount, selecting_q, valuing_q)
    return regress(online, batch.observations, batch.actions.long(), targets, loss, weights)

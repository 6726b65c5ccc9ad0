"""Updates in torch, as pure functions of a batch and the networks. They sample nothing and change no weight."""

from typing import Any, NamedTuple

import torch
from stable_baselines3.common.type_aliases import ReplayBufferSamples
from torch import Tensor, nn

from arcadelab.agents import rules

Gradients = dict[Tensor, Tensor]  # by parameter
_OFFSET_COST = 0.05


class Update(NamedTuple):
    loss: Tensor
    errors: Tensor  # for priorities: each Q-value less its target, or each distribution's loss
    gradients: Gradients


def gradients_of(loss: Tensor, parameters: list[Tensor]) -> Gradients:
    """Parameters that the loss does not use are left out."""
    found = torch.autograd.grad(loss, parameters, allow_unused=True)
    return {each: gradient for each, gradient in zip(parameters, found, strict=True) if gradient is not None}


class Learner(NamedTuple):
    network: Any
    parameters: list[Tensor]  # those that learn


def regress(
    learner: Learner, observations: Any, actions: Tensor, targets: Tensor, loss: str, weights: Tensor | None = None
) -> Update:
    """The update that moves the Q-values of these actions towards their targets."""
    q = learner.network.forward(observations).gather(1, actions)
    mean_loss = rules.td_loss(q, targets, loss, weights)
    return Update(mean_loss.detach(), q.detach() - targets, gradients_of(mean_loss, learner.parameters))


def regress_with_memories(
    learner: Learner, observations: Any, memories: Tensor, actions: Tensor, targets: Tensor, weights: Tensor
) -> Update:
    """As `regress`, for a `RememberingPolicy`. The offsets' cost leaves the mean value to the Q-network."""
    q, offsets = learner.network.q_and_offsets(observations, memories)
    estimates = q.gather(1, actions) + offsets
    mean_loss = rules.td_loss(estimates, targets, "squared", weights) + _OFFSET_COST * offsets.square().mean()
    return Update(mean_loss.detach(), estimates.detach() - targets, gradients_of(mean_loss, learner.parameters))


def _discounts(batch: ReplayBufferSamples, gamma: float) -> Tensor:
    return (1 - batch.dones) * (gamma if batch.discounts is None else batch.discounts)  # an n-step replay has its own


def dqn_update(
    batch: ReplayBufferSamples,
    online: Learner,
    target: nn.Module,
    gamma: float,
    double: bool,
    loss: str,
    weights: Tensor | None = None,
) -> Update:
    with torch.no_grad():
        valuing_q = target.forward(batch.next_observations)
        selecting_q = online.network.forward(batch.next_observations) if double else valuing_q
        targets = rules.q_target(batch.rewards, _discounts(batch, gamma), selecting_q, valuing_q)
    return regress(online, batch.observations, batch.actions.long(), targets, loss, weights)


def _lowering(losses: Tensor, learner: Learner, weights: Tensor | None) -> Update:
    mean_loss = losses.mean() if weights is None else (weights.flatten() * losses).mean()
    return Update(mean_loss.detach(), losses.detach(), gradients_of(mean_loss, learner.parameters))


def categorical_update(
    batch: ReplayBufferSamples, online: Learner, target: Any, gamma: float, double: bool, weights: Tensor | None = None
) -> Update:
    atoms = online.network.atoms
    with torch.no_grad():
        valuing = target.log_probabilities(batch.next_observations)
        selecting = online.network.log_probabilities(batch.next_observations) if double else valuing
        following = rules.of_actions(valuing, rules.expected_values(selecting, atoms).argmax(dim=1)).exp()
        targets = rules.categorical_target(batch.rewards, _discounts(batch, gamma), following, atoms)
    estimates = rules.of_actions(online.network.log_probabilities(batch.observations), batch.actions.long())
    return _lowering(rules.divergences(estimates, targets), online, weights)


def quantile_update(
    batch: ReplayBufferSamples, online: Learner, target: Any, gamma: float, double: bool, weights: Tensor | None = None
) -> Update:
    with torch.no_grad():
        valuing = target(batch.next_observations)
        selecting = online.network(batch.next_observations) if double else valuing
        following = rules.of_actions(valuing, selecting.mean(dim=1).argmax(dim=1))
        targets = batch.rewards + _discounts(batch, gamma) * following
    estimates = rules.of_actions(online.network(batch.observations), batch.actions.long())
    return _lowering(rules.quantile_losses(estimates, targets), online, weights)

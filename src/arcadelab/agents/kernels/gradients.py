"""Each agent's update on compiled networks. It writes the gradients, and samples nothing and changes no weight."""

from typing import Any, NamedTuple

import numpy as np

from arcadelab.agents.kernels import policy_losses, q_losses
from arcadelab.agents.kernels.distributions import Categorical, Gaussian
from arcadelab.agents.kernels.networks import CompiledNetwork

_TINY = 1e-30  # whose logarithm stands in for that of 0


def _each(weights: np.ndarray | None, count: int) -> np.ndarray:
    return np.ones(count, np.float32) if weights is None else weights.ravel()


def regress(
    network: CompiledNetwork,
    observations: np.ndarray,
    actions: np.ndarray,
    targets: np.ndarray,
    loss: str,
    weights: np.ndarray | None = None,
) -> tuple[float, np.ndarray]:
    """As `updates.regress`. Returns the loss, and each Q-value less its target."""
    q, weights = network.forward(observations), _each(weights, len(targets))
    mean_loss, errors, slopes = q_losses.td_loss(q, actions.ravel(), targets.ravel(), loss == "huber", weights)
    network.backward(slopes)
    return mean_loss, errors


def _discounts(batch: Any) -> np.ndarray:
    return np.ravel((1 - batch.dones) * batch.discounts)


def of_dqn(
    batch: Any, online: CompiledNetwork, target: CompiledNetwork, double: bool, loss: str, weights: np.ndarray | None
) -> tuple[float, np.ndarray]:
    valuing_q = target.forward(batch.next_observations)
    selecting_q = online.forward(batch.next_observations) if double else valuing_q
    targets = q_losses.q_targets(batch.rewards.ravel(), _discounts(batch), selecting_q, valuing_q)
    return regress(online, batch.observations, batch.actions, targets, loss, weights)


def of_qrdqn(
    batch: Any, online: CompiledNetwork, target: CompiledNetwork, count: int, double: bool, weights: np.ndarray | None
) -> tuple[float, np.ndarray]:
    """As `updates.quantile_update`, with `count` quantiles."""
    shape, weights = (len(batch.rewards), count, -1), _each(weights, len(batch.rewards))
    valuing = target.forward(batch.next_observations).reshape(shape)
    selecting_q = q_losses.mean_quantiles(online.forward(batch.next_observations).reshape(shape) if double else valuing)
    targets = q_losses.quantile_targets(batch.rewards.ravel(), _discounts(batch), selecting_q, valuing)
    quantiles = online.forward(batch.observations).reshape(shape)
    losses, slopes = q_losses.quantile_losses(quantiles, batch.actions.ravel(), targets, weights)
    online.backward(slopes.reshape(len(slopes), -1))
    return float(np.mean(weights * losses)), losses


def of_categorical(
    batch: Any,
    online: CompiledNetwork,
    target: CompiledNetwork,
    atoms: np.ndarray,
    double: bool,
    weights: np.ndarray | None,
) -> tuple[float, np.ndarray]:
    """As `updates.categorical_update`."""
    samples, actions = np.arange(len(batch.rewards)), batch.actions.ravel()
    shape, weights = (len(samples), len(atoms), -1), _each(weights, len(samples))
    valuing = target.forward(batch.next_observations)
    selecting_q = q_losses.expected_values(online.forward(batch.next_observations) if double else valuing, atoms)
    following, _ = q_losses.softmax(valuing.reshape(shape)[samples, :, selecting_q.argmax(axis=1)])
    targets = q_losses.categorical_targets(batch.rewards.ravel(), _discounts(batch), following, atoms)
    logits = online.forward(batch.observations).reshape(shape)
    probabilities, log_probabilities = q_losses.softmax(logits[samples, :, actions])
    losses = np.sum(targets * (np.log(targets.clip(min=_TINY)) - log_probabilities), axis=1)
    slopes = np.zeros_like(logits)
    slopes[samples, :, actions] = (probabilities - targets) * (weights / len(samples))[:, None]
    online.backward(slopes.reshape(len(samples), -1))
    return float(np.mean(weights * losses)), losses


class Experience(NamedTuple):
    """A row for each transition. The names are those of SB3's rollout buffer."""

    observations: np.ndarray
    actions: np.ndarray
    log_probs: np.ndarray
    advantages: np.ndarray
    returns: np.ndarray


class Losses(NamedTuple):
    policy: float
    value: float
    entropy: float
    clip_fraction: float
    approx_kl: float


def of_actor_critic(
    batch: Experience,
    network: CompiledNetwork,
    distribution: Categorical | Gaussian,
    *,
    clip_range: float | None,
    normalize_advantage: bool,
    ent_coef: float,
    vf_coef: float,
) -> Losses:
    """PPO's with a `clip_range`, and A2C's without."""
    outputs = network.forward(batch.observations)
    log_probs, entropy = distribution.judge(outputs, batch.actions)
    advantages = batch.advantages
    if normalize_advantage and len(advantages) > 1:
        advantages = policy_losses.standardized(advantages)
    clipped = divergence = 0.0
    if clip_range is None:
        loss, of_log_probs = policy_losses.policy_gradient(log_probs, advantages)
    else:
        found = policy_losses.clipped_surrogate(log_probs, batch.log_probs, advantages, float(clip_range))
        loss, of_log_probs, clipped, divergence = found
    slopes = distribution.slopes(of_log_probs, -float(ent_coef))
    value_loss = policy_losses.value_loss(outputs, batch.returns, float(vf_coef), slopes)
    network.backward(slopes)
    return Losses(loss, value_loss, -entropy, clipped, divergence)

"""The learning rules, as pure functions. Q-values are batch x actions, and distributions batch x atoms x actions."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

_PRIORITY_FLOOR = 0.1  # of the mean error, so that no transition's weight is extreme


def dueling_q(value: Tensor, advantages: Tensor) -> Tensor:
    """Wang et al. (2016), "Dueling Network Architectures for Deep Reinforcement Learning", equation 9."""
    return value + advantages - advantages.mean(dim=-1, keepdim=True)


def q_target(rewards: Tensor, discounts: Tensor, selecting_q: Tensor, valuing_q: Tensor) -> Tensor:
    """Q-learning if both Q-values are the target network's; Double Q-learning if the online network selects.

    Mnih et al. (2015), "Human-level control through deep reinforcement learning", and van Hasselt et al. (2016),
    "Deep Reinforcement Learning with Double Q-learning".
    """
    best_actions = selecting_q.argmax(dim=1, keepdim=True)
    return rewards + discounts * valuing_q.gather(1, best_actions)


def td_loss(q: Tensor, targets: Tensor, kind: str, weights: Tensor | None = None) -> Tensor:
    """The Huber loss is the clipped error of Mnih et al. (2015)."""
    assert q.shape == targets.shape  # they would broadcast without a word
    loss = functional.smooth_l1_loss if kind == "huber" else functional.mse_loss
    if weights is None:
        return loss(q, targets)
    return torch.mean(weights * loss(q, targets, reduction="none"))


def of_actions(distributions: Tensor, actions: Tensor) -> Tensor:
    """Batch x atoms, from an action for each sample."""
    return distributions.take_along_dim(actions.reshape(-1, 1, 1), dim=2).squeeze(2)


def expected_values(log_probabilities: Tensor, atoms: Tensor) -> Tensor:
    return atoms @ log_probabilities.exp()


def categorical_target(rewards: Tensor, discounts: Tensor, probabilities: Tensor, atoms: Tensor) -> Tensor:
    """Each atom moves by the Bellman update, and its probability is shared between the two that it then lies between.

    Bellemare et al. (2017), "A Distributional Perspective on Reinforcement Learning", algorithm 1.
    """
    last = len(atoms) - 1
    places = ((rewards + discounts * atoms - atoms[0]) / (atoms[-1] - atoms[0]) * last).clamp(0, last)
    below = places.nan_to_num().floor().clamp(max=last - 1).long()  # a NaN shows in the loss, and is no index
    shares_above = probabilities * (places - below)
    target = torch.zeros_like(probabilities).scatter_add_(1, below, probabilities - shares_above)
    return target.scatter_add_(1, below + 1, shares_above)


def divergences(log_probabilities: Tensor, targets: Tensor) -> Tensor:
    """Kullback and Leibler's, for each sample. It is Rainbow's loss and its priority (Hessel et al., 2018)."""
    assert log_probabilities.shape == targets.shape
    return (torch.xlogy(targets, targets) - targets * log_probabilities).sum(dim=1)


def quantile_losses(quantiles: Tensor, targets: Tensor) -> Tensor:
    """For each sample: summed over the quantiles, and averaged over their targets.

    Dabney et al. (2018), "Distributional Reinforcement Learning with Quantile Regression", equation 10.
    """
    count = quantiles.shape[1]
    levels = (torch.arange(count, device=quantiles.device)[:, None] + 0.5) / count
    errors = targets[:, None, :] - quantiles[:, :, None]
    huber = functional.smooth_l1_loss(errors, torch.zeros_like(errors), reduction="none")
    return (torch.where(errors < 0, 1 - levels, levels) * huber).sum(dim=1).mean(dim=1)


def signed_root(values: Tensor) -> Tensor:
    return values.sign() * values.abs().sqrt()


def importance_weights(priorities: np.ndarray, beta: float) -> np.ndarray:
    """(N P) ** -beta, over the batch's largest, so that a weight never enlarges an update.

    Schaul et al. (2016), "Prioritized Experience Replay".
    """
    return (priorities.min() / priorities) ** beta


def q_lambda_returns(
    rewards: np.ndarray, next_values: np.ndarray, dones: np.ndarray, gamma: float, q_lambda: float | np.ndarray
) -> np.ndarray:
    """Q(lambda) over time x games: Peng and Williams (1996), "Incremental Multi-Step Q-Learning".

    `next_values` is the best Q-value of the state that each step led to: 0 if terminal, the true last state's after a
    time-out. No return reaches across a `done`. Each step may have its own `q_lambda`.
    """
    returns = np.empty_like(rewards)
    later, traces = next_values[-1], q_lambda * ~dones
    for time in reversed(range(len(rewards))):
        trace = traces[time]
        later = rewards[time] + gamma * (trace * later + (1 - trace) * next_values[time])
        returns[time] = later
    return returns


def with_wider_gap(returns: np.ndarray, best: np.ndarray, taken: np.ndarray, share: float) -> np.ndarray:
    """Advantage learning: Bellemare et al. (2016), "Increasing the Action Gap".

    It is the target of Vieillard et al. (2020), "Munchausen Reinforcement Learning", at a temperature of 0.
    """
    wider: np.ndarray = returns - share * (best - taken)
    return wider


def draw_by_error(
    errors: np.ndarray, count: int, alpha: float, beta: float, offset: float
) -> tuple[np.ndarray, np.ndarray]:
    """Rows at even steps through the priorities, from an `offset` below 1, and importance weights with a mean of 1."""
    sizes = np.abs(errors, dtype=np.float64)
    priorities = (sizes + _PRIORITY_FLOOR * (sizes.mean() or 1)) ** alpha
    bounds = np.cumsum(priorities)
    rows = bounds[:-1].searchsorted((np.arange(count) + offset) / count * bounds[-1], side="right")
    weights = priorities[rows] ** -beta
    return rows, (weights / weights.mean()).astype(np.float32)

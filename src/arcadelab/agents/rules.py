"""The learning rules, as pure functions. Q-values are batch x actions."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional


def dueling_q(value: Tensor, advantages: Tensor) -> Tensor:
    """Wang et al. (2016), "Dueling Network Architectures for Deep Reinforcement Learning", equation 9."""
    return value + advantages - advantages.mean(dim=1, keepdim=True)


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


def importance_weights(priorities: np.ndarray, beta: float) -> np.ndarray:
    """(N P) ** -beta, over the batch's largest, so that a weight never enlarges an update.

    Schaul et al. (2016), "Prioritized Experience Replay".
    """
    return (priorities.min() / priorities) ** beta


def q_lambda_returns(
    rewards: np.ndarray, next_values: np.ndarray, dones: np.ndarray, gamma: float, q_lambda: float
) -> np.ndarray:
    """Q(lambda) over time x games: Peng and Williams (1996), "Incremental Multi-Step Q-Learning".

    `next_values` is the best Q-value of the state that each step led to: 0 if terminal, the true last state's after a
    time-out. No return reaches across a `done`.
    """
    returns = np.empty_like(rewards)
    later = next_values[-1]
    for time in reversed(range(len(rewards))):
        trace = q_lambda * ~dones[time]
        later = rewards[time] + gamma * (trace * later + (1 - trace) * next_values[time])
        returns[time] = later
    return returns

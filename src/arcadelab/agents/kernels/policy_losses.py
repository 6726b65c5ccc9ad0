"""The losses of SB3's PPO and A2C, each with its derivatives."""

import math

import numpy as np
from numba import njit


@njit(cache=True)
def standardized(advantages: np.ndarray) -> np.ndarray:
    """With the sample's standard deviation, as torch's `std` is."""
    mean = squares = 0.0
    for advantage in advantages:
        mean += advantage / len(advantages)
    for advantage in advantages:
        squares += (advantage - mean) ** 2
    spread = math.sqrt(squares / (len(advantages) - 1)) + 1e-8
    return (advantages - np.float32(mean)) / np.float32(spread)


@njit(cache=True)
def clipped_surrogate(
    log_probabilities: np.ndarray, before: np.ndarray, advantages: np.ndarray, clip_range: float
) -> tuple[float, np.ndarray, float, float]:
    """Schulman et al. (2017), equation 7: the loss, its slopes, the share clipped, and an estimate of the KL."""
    count = len(advantages)
    loss, slopes, clipped, divergence = 0.0, np.zeros(count, np.float32), 0, 0.0
    for sample, advantage in enumerate(advantages):
        log_ratio = log_probabilities[sample] - before[sample]
        ratio = np.float64(np.exp(log_ratio))  # so that both terms round alike
        free, held = advantage * ratio, advantage * min(max(ratio, 1 - clip_range), 1 + clip_range)
        if not held < free:
            slopes[sample] = -free / count
        loss -= held if held < free else free
        clipped += 1 if abs(ratio - 1) > clip_range else 0
        divergence += ratio - 1 - log_ratio
    return loss / count, slopes, clipped / count, divergence / count


@njit(cache=True)
def policy_gradient(log_probabilities: np.ndarray, advantages: np.ndarray) -> tuple[float, np.ndarray]:
    return -(advantages * log_probabilities).mean(), -advantages / np.float32(len(advantages))


@njit(cache=True)
def value_loss(outputs: np.ndarray, returns: np.ndarray, weight: float, slopes: np.ndarray) -> float:
    """The mean squared error of the last column. It writes that column of `slopes`, times `weight`."""
    loss = 0.0
    for sample, target in enumerate(returns):
        error = outputs[sample, -1] - target
        loss += error**2
        slopes[sample, -1] = weight * 2 * error / len(returns)
    return loss / len(returns)

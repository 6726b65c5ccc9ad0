"""The Q-learners' targets and losses in `rules.py` and sb3-contrib, each with its derivatives in the outputs."""

import numpy as np
from numba import njit


@njit(cache=True)
def q_targets(rewards: np.ndarray, discounts: np.ndarray, selecting_q: np.ndarray, valuing_q: np.ndarray) -> np.ndarray:
    targets = np.empty(len(rewards), np.float32)
    for sample in range(len(rewards)):
        targets[sample] = rewards[sample] + discounts[sample] * valuing_q[sample, _best(selecting_q, sample)]
    return targets


@njit(cache=True)
def _best(values: np.ndarray, sample: int) -> int:
    best = 0
    for action in range(1, values.shape[1]):
        if values[sample, action] > values[sample, best]:
            best = action
    return best


@njit(cache=True, boundscheck=True)
def td_loss(
    q: np.ndarray, actions: np.ndarray, targets: np.ndarray, is_huber: bool, weights: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The mean loss, each error, and the slopes."""
    loss, errors, slopes = 0.0, np.empty(len(q), np.float32), np.zeros_like(q)
    for sample, action in enumerate(actions):
        error = errors[sample] = q[sample, action] - targets[sample]
        share = weights[sample] / len(q)
        if not is_huber:
            each, slope = error**2, 2.0 * error
        elif abs(error) > 1:
            each, slope = abs(error) - 0.5, np.sign(error)
        else:
            each, slope = 0.5 * error**2, error
        loss += share * each
        slopes[sample, action] = share * slope
    return loss, errors, slopes


@njit(cache=True)
def mean_quantiles(quantiles: np.ndarray) -> np.ndarray:
    """The Q-values, from samples x quantiles x actions."""
    samples, count, actions = quantiles.shape
    q = np.empty((samples, actions), np.float32)
    for sample in range(samples):
        for action in range(actions):
            total = np.float32(0)
            for quantile in range(count):
                total += quantiles[sample, quantile, action]
            q[sample, action] = total / count
    return q


@njit(cache=True)
def quantile_targets(rewards: np.ndarray, discounts: np.ndarray, following: np.ndarray) -> np.ndarray:
    targets, q = np.empty(following.shape[:2], np.float32), mean_quantiles(following)
    for sample in range(len(rewards)):
        best = _best(q, sample)
        for quantile in range(following.shape[1]):
            targets[sample, quantile] = rewards[sample] + discounts[sample] * following[sample, quantile, best]
    return targets


@njit(cache=True, fastmath={"reassoc", "contract"})
def quantile_loss(quantiles: np.ndarray, actions: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
    """Dabney et al. (2018), equation 10: summed over the quantiles, and averaged over their targets and the samples."""
    samples, count, choices = quantiles.shape
    one, half = np.float32(1), np.float32(0.5)
    loss, slopes = 0.0, np.zeros_like(quantiles)
    for sample, action in enumerate(actions):
        if not 0 <= action < choices:
            raise IndexError("an action is outside the action space")
        for quantile in range(count):
            level, estimate = np.float32((quantile + 0.5) / count), quantiles[sample, quantile, action]
            each = slope = np.float32(0)
            for other in range(count):
                error = targets[sample, other] - estimate
                clipped = one if error > one else -one if error < -one else error
                weight = one - level if error < 0 else level
                each += weight * clipped * (error - half * clipped)
                slope -= weight * clipped
            loss += float(each)
            slopes[sample, quantile, action] = slope / (samples * count)
    return loss / (samples * count), slopes

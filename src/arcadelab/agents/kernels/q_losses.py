"""The Q-learners' targets and losses in `rules.py`, each with its derivatives in the outputs."""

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
def quantile_targets(
    rewards: np.ndarray, discounts: np.ndarray, selecting_q: np.ndarray, following: np.ndarray
) -> np.ndarray:
    targets = np.empty(following.shape[:2], np.float32)
    for sample in range(len(rewards)):
        best = _best(selecting_q, sample)
        for quantile in range(following.shape[1]):
            targets[sample, quantile] = rewards[sample] + discounts[sample] * following[sample, quantile, best]
    return targets


@njit(cache=True, fastmath={"reassoc", "contract"})
def quantile_losses(
    quantiles: np.ndarray, actions: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's loss, and the slopes of their weighted mean."""
    samples, count, choices = quantiles.shape
    one, half = np.float32(1), np.float32(0.5)
    losses, slopes = np.zeros(samples), np.zeros_like(quantiles)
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
            losses[sample] += each / count
            slopes[sample, quantile, action] = weights[sample] * slope / (samples * count)
    return losses, slopes


def softmax(logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Over the second axis: the probabilities, and their logarithms. NumPy's exp is faster than numba's."""
    shifted = logits - logits.max(axis=1, keepdims=True)
    powers = np.exp(shifted)
    totals = powers.sum(axis=1, keepdims=True)
    return powers / totals, shifted - np.log(totals)


def expected_values(logits: np.ndarray, atoms: np.ndarray) -> np.ndarray:
    """The Q-values, from a row of atoms x actions for each sample."""
    by_atom = np.ascontiguousarray(logits.reshape(len(logits), len(atoms), -1).swapaxes(0, 1))
    powers = np.exp(by_atom - by_atom.max(axis=0))
    q: np.ndarray = (atoms[:, None, None] * powers).sum(axis=0) / powers.sum(axis=0)
    return q


@njit(cache=True, error_model="numpy")
def categorical_targets(
    rewards: np.ndarray, discounts: np.ndarray, probabilities: np.ndarray, atoms: np.ndarray
) -> np.ndarray:
    targets, last = np.zeros_like(probabilities), len(atoms) - 1
    for sample in range(len(rewards)):
        for atom in range(len(atoms)):
            place = (rewards[sample] + discounts[sample] * atoms[atom] - atoms[0]) / (atoms[last] - atoms[0]) * last
            place = 0.0 if place < 0 else last if place > last else place
            below = min(int(place), last - 1) if place >= 0 else 0  # a NaN shows in the loss, and is no index
            share_above = probabilities[sample, atom] * (place - below)
            targets[sample, below] += probabilities[sample, atom] - share_above
            targets[sample, below + 1] += share_above
    return targets

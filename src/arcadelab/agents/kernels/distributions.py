"""An actor's distribution of actions. `outputs` has a row per sample, and ends with the critic's value."""

import math
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numba import njit

from arcadelab.agents.kernels.layers import Gradients, shared

_LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)


class Categorical:
    """One choice, or several that are independent."""

    def __init__(self, space: spaces.Discrete | spaces.MultiDiscrete) -> None:
        counts = [space.n] if isinstance(space, spaces.Discrete) else space.nvec
        self._bounds, self._shape = np.cumsum([0, *counts], dtype=np.int64), space.shape or ()

    def choose(self, outputs: np.ndarray, noisy: bool) -> np.ndarray:
        parts = len(self._bounds) - 1
        draws = torch.rand(len(outputs), parts).numpy() if noisy else np.empty((0, parts), np.float32)
        return _choose(outputs, self._bounds, draws).reshape(-1, *self._shape)

    def judge(self, outputs: np.ndarray, actions: np.ndarray) -> tuple[np.ndarray, float]:
        """Each action's log-probability, and the mean entropy."""
        self._actions = actions.reshape(len(outputs), -1).astype(np.int64, copy=False)
        self._logs, self._chances, self._entropies = _softmax(outputs, self._bounds)
        return _log_probabilities(self._logs, self._bounds, self._actions), float(self._entropies.sum()) / len(outputs)

    def slopes(self, of_log_probabilities: np.ndarray, of_entropy: float) -> np.ndarray:
        """In the outputs, from the loss's slopes in what `judge` last gave."""
        judged = (self._logs, self._chances, self._entropies, self._bounds, self._actions)
        return _categorical_slopes(*judged, of_log_probabilities, of_entropy)


@njit(cache=True)
def _softmax(outputs: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The log-probabilities, the probabilities, and each part's entropy."""
    logs, chances = np.zeros_like(outputs), np.zeros_like(outputs)
    entropies = np.zeros((len(outputs), len(bounds) - 1), np.float32)
    for sample in range(len(outputs)):
        for part in range(len(bounds) - 1):
            choices = range(bounds[part], bounds[part + 1])
            highest, total = np.float32(-np.inf), np.float32(0)
            for choice in choices:
                highest = max(highest, outputs[sample, choice])
            for choice in choices:
                chances[sample, choice] = np.exp(outputs[sample, choice] - highest)
                total += chances[sample, choice]
            if np.isnan(total):
                raise FloatingPointError("the policy is no longer finite")
            shift = highest + np.log(total)
            for choice in choices:
                chances[sample, choice] /= total
                logs[sample, choice] = outputs[sample, choice] - shift
                entropies[sample, part] -= chances[sample, choice] * logs[sample, choice]
    return logs, chances, entropies


@njit(cache=True)
def _choose(outputs: np.ndarray, bounds: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """By uniform draws, or with none the likeliest."""
    _, chances, _ = _softmax(outputs, bounds)
    actions = np.zeros((len(outputs), len(bounds) - 1), np.int64)
    for sample in range(len(outputs)):
        for part in range(len(bounds) - 1):
            choice = first = bounds[part]
            below = np.float32(0)
            for other in range(first + 1, bounds[part + 1]):
                below += chances[sample, other - 1]
                is_drawn = len(draws) > 0 and draws[sample, part] >= below
                is_likelier = len(draws) == 0 and outputs[sample, other] > outputs[sample, choice]
                if is_drawn or is_likelier:
                    choice = other
            actions[sample, part] = choice - first
    return actions


@njit(cache=True, boundscheck=True)
def _log_probabilities(logs: np.ndarray, bounds: np.ndarray, actions: np.ndarray) -> np.ndarray:
    found = np.zeros(len(logs), np.float32)
    for sample in range(len(logs)):
        for part in range(len(bounds) - 1):
            found[sample] += logs[sample, bounds[part] + actions[sample, part]]
    return found


@njit(cache=True)
def _categorical_slopes(
    logs: np.ndarray,
    chances: np.ndarray,
    entropies: np.ndarray,
    bounds: np.ndarray,
    actions: np.ndarray,
    of_log_probabilities: np.ndarray,
    of_entropy: float,
) -> np.ndarray:
    slopes = np.zeros_like(logs)
    for sample in range(len(logs)):
        for part in range(len(bounds) - 1):
            for choice in range(bounds[part], bounds[part + 1]):
                was_taken, chance = choice == bounds[part] + actions[sample, part], chances[sample, choice]
                in_entropy = -chance * (logs[sample, choice] + entropies[sample, part]) / len(logs)
                slopes[sample, choice] = of_log_probabilities[sample] * (was_taken - chance) + of_entropy * in_entropy
    return slopes


class Gaussian:
    """Independent normal actions, whose spread is a parameter of its own. The methods are those of `Categorical`."""

    def __init__(self, log_std: torch.Tensor, gradients: Gradients) -> None:
        self._log_std = shared(log_std)
        self._gradient: Any = gradients.get(log_std)

    def choose(self, outputs: np.ndarray, noisy: bool) -> np.ndarray:
        means = outputs[:, :-1]
        if not np.isfinite(means).all():
            raise FloatingPointError("the policy is no longer finite")
        return means + np.exp(self._log_std) * torch.randn(means.shape).numpy() if noisy else means.copy()

    def judge(self, outputs: np.ndarray, actions: np.ndarray) -> tuple[np.ndarray, float]:
        self._scores, found, entropy = _normal(outputs, np.ascontiguousarray(actions, np.float32), self._log_std)
        return found, entropy

    def slopes(self, of_log_probabilities: np.ndarray, of_entropy: float) -> np.ndarray:
        return _normal_slopes(self._scores, self._log_std, of_log_probabilities, of_entropy, self._gradient)


@njit(cache=True, boundscheck=True)
def _normal(outputs: np.ndarray, actions: np.ndarray, log_std: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """How many deviations each action lies from its mean, the log-probabilities, and the entropy."""
    scores, found, precisions = np.empty_like(actions), np.zeros(len(actions), np.float32), np.exp(-log_std)
    for sample in range(len(actions)):
        for axis in range(len(log_std)):
            score = scores[sample, axis] = (actions[sample, axis] - outputs[sample, axis]) * precisions[axis]
            found[sample] -= 0.5 * score**2 + log_std[axis] + _LOG_ROOT_TWO_PI
    return scores, found, log_std.sum() + len(log_std) * (0.5 + _LOG_ROOT_TWO_PI)


@njit(cache=True)
def _normal_slopes(
    scores: np.ndarray, log_std: np.ndarray, of_log_probabilities: np.ndarray, of_entropy: float, gradient: np.ndarray
) -> np.ndarray:
    """It also writes the gradient of `log_std`."""
    slopes, precisions = np.zeros((len(scores), len(log_std) + 1), np.float32), np.exp(-log_std)
    for axis in range(len(log_std)):
        in_spread = of_entropy
        for sample, slope in enumerate(of_log_probabilities):
            slopes[sample, axis] = slope * scores[sample, axis] * precisions[axis]
            in_spread += slope * (scores[sample, axis] ** 2 - 1)
        gradient[axis] = in_spread
    return slopes


def distribution_of(policy: Any, gradients: Gradients | None = None) -> Categorical | Gaussian:
    if isinstance(policy.action_space, spaces.Box):
        return Gaussian(policy.log_std, {} if gradients is None else gradients)
    return Categorical(policy.action_space)

"""SB3's VecNormalize for a Box, compiled. On a few small games, NumPy's calls would cost more than the games do."""

import math
from typing import Any

import numpy as np
from numba import njit
from stable_baselines3.common.running_mean_std import RunningMeanStd
from stable_baselines3.common.vec_env import VecNormalize


@njit(cache=True)
def _merged(batch: np.ndarray, means: np.ndarray, variances: np.ndarray, count: float) -> np.ndarray:
    """The means and variances with the batch's rows added (Chan et al., 1979)."""
    rows, merged = len(batch), np.empty((2, len(means)))
    for column in range(len(means)):
        mean = squares = 0.0
        for row in range(rows):
            mean += batch[row, column] / rows
        for row in range(rows):
            squares += (batch[row, column] - mean) ** 2
        gap, share = mean - means[column], rows / (count + rows)
        merged[0, column] = means[column] + gap * share
        merged[1, column] = (variances[column] * count + squares + gap**2 * count * share) / (count + rows)
    return merged


@njit(cache=True, error_model="numpy")
def _standardized(batch: np.ndarray, means: np.ndarray, variances: np.ndarray, eps: float, clip: float) -> np.ndarray:
    out, deviations = np.empty(batch.shape, np.float32), np.sqrt(variances + eps)
    for row in range(len(batch)):
        for column in range(len(means)):
            score = (batch[row, column] - means[column]) / deviations[column]
            out[row, column] = clip if score > clip else -clip if score < -clip else score
    return out


def _as_rows(values: np.ndarray, width: int) -> np.ndarray:
    return np.ascontiguousarray(values, None if values.dtype.char in "fd" else np.float64).reshape(-1, width)


class _Moments(RunningMeanStd):
    def update(self, arr: np.ndarray) -> None:
        merged = _merged(_as_rows(arr, self.mean.size), self.mean.ravel(), self.var.ravel(), float(self.count))
        self.mean, self.var = merged.reshape(2, *self.mean.shape)
        self.count += len(arr)


class CompiledNormalize(VecNormalize):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.ret_rms = _Moments()
        if self.norm_obs:
            self.obs_rms: Any = _Moments(shape=self.observation_space.shape or ())

    def normalize_obs(self, obs: Any) -> Any:
        if not self.norm_obs:
            return obs
        moments = self.obs_rms
        rows = _as_rows(obs, moments.mean.size)
        scores = _standardized(rows, moments.mean.ravel(), moments.var.ravel(), self.epsilon, float(self.clip_obs))
        return scores.reshape(obs.shape)

    def normalize_reward(self, reward: np.ndarray) -> np.ndarray:
        if self.norm_reward:
            reward = reward / math.sqrt(self.ret_rms.var + self.epsilon)
            reward = np.minimum(np.maximum(reward, -self.clip_reward), self.clip_reward)
        return reward.astype(np.float32)

"""95% intervals for one agent that hold at 3 to 10 runs. Runs lie along the last axis of every array."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv, stdtrit

Floats = NDArray[np.float64]
ALPHA = 0.05


class Estimate(NamedTuple):
    """Numbers, or arrays of them. The bounds are NaN where there is no interval."""

    value: Any
    low: Any
    high: Any


NO_ESTIMATE = Estimate(np.nan, np.nan, np.nan)


def run_variance(values: Floats, floor: float = 0.0) -> Any:
    """The variance among runs, but at least `floor`: what the luck of the test games alone must cause."""
    # Shifting first makes the variance of equal values exactly zero.
    return np.maximum((values - values[..., :1]).var(axis=-1, ddof=1), floor)


def mean_interval(runs: ArrayLike, floor: float = 0.0) -> Estimate:
    """Student's t interval."""
    values = np.asarray(runs, dtype=float)
    count = values.shape[-1]
    if count == 0:
        return NO_ESTIMATE
    mean = values.mean(axis=-1)
    margin = stdtrit(count - 1, 1 - ALPHA / 2) * np.sqrt(run_variance(values, floor) / count) if count > 1 else np.nan
    return Estimate(mean, mean - margin, mean + margin)


def within(estimate: Estimate, lowest: float, highest: float) -> Estimate:
    """Cut to what is possible, which loses no coverage. Bounds that the value itself breaks are wrong, and unused."""
    value, low, high = estimate
    low = np.where(value >= lowest, np.maximum(low, lowest), low)[()]
    return Estimate(value, low, np.where(value <= highest, np.minimum(high, highest), high)[()])


def rate_interval(runs: ArrayLike, alpha: float = ALPHA) -> Estimate:
    """Clopper and Pearson's interval with the run as the trial, extended to runs that win a share of their games."""
    rates = np.asarray(runs, dtype=float)
    if rates.shape[-1] < 2:
        return mean_interval(rates)
    return Estimate(rates.mean(axis=-1), _lowest_rate(rates, alpha), 1 - _lowest_rate(1 - rates, alpha))


def rate_difference(first: Estimate, second: Estimate) -> Estimate:
    """Newcombe's interval, from those of the two rates. It stays between -1 and 1."""
    difference = first.value - second.value
    down = np.hypot(first.value - first.low, second.high - second.value)
    up = np.hypot(first.high - first.value, second.value - second.low)
    return Estimate(difference, difference - down, difference + up)


def _lowest_rate(rates: Floats, alpha: float) -> Any:
    """Add a run that lost every game, weight the runs at random, and take a low quantile of the weighted mean."""
    padded = np.concatenate([rates, np.zeros_like(rates[..., :1])], axis=-1)
    mean, variance = padded.mean(axis=-1), padded.var(axis=-1) / (padded.shape[-1] + 1)
    with np.errstate(invalid="ignore", divide="ignore"):
        size = mean * (1 - mean) / variance - 1  # of the beta distribution with this mean and variance
        return np.where(mean > 0, betaincinv(mean * size, (1 - mean) * size, alpha / 2), 0.0)[()]


def interquartile_mean(runs: ArrayLike) -> float:
    """Without the lowest and the highest quarter, in whole runs: scipy.stats.trim_mean(runs, 0.25), as in rliable."""
    values = np.sort(np.asarray(runs, dtype=float))
    cut = len(values) // 4
    return float(values[cut : len(values) - cut].mean()) if len(values) else np.nan

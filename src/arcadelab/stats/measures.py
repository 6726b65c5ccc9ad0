"""What a claim can be judged by, besides score and success: a number for each finished run."""

from collections.abc import Callable, Sequence

import numpy as np

from arcadelab.stats.contenders import Contender
from arcadelab.stats.intervals import Floats
from arcadelab.stats.runs import RunData


def at_equal_cpu(contenders: Sequence[Contender]) -> list[Floats]:
    """Each one's validation scores at the CPU time of the quickest run of any."""
    curves = [[run.validation(against="cpu_seconds") for run in each.finished] for each in contenders]
    if not all(len(curve.x) for own in curves for curve in own):
        return [np.full(each.seeds, np.nan) for each in contenders]
    seconds = min(curve.x[-1] for own in curves for curve in own)
    return [np.array([np.interp(seconds, *curve) for curve in own]) for own in curves]


def _curve_mean(run: RunData) -> float:
    steps, scores = run.validation()
    trained = scores[steps > run.setup.earlier_steps]
    return float(trained.mean()) if len(trained) else np.nan


def _peak(run: RunData) -> float:
    _, measuring = run.peak
    return measuring


def _flattery(run: RunData) -> float:
    picking, measuring = run.peak
    return picking - measuring


def _step_reward_lead(run: RunData) -> float:
    """Growth from the first tenth of training to the last, in percent: of reward per step, less that per episode."""
    progress = run.load_logs().progress
    log = np.column_stack([progress.get("reward", []), progress.get("length", [])])
    log = log[~np.isnan(log).any(axis=1)]
    if len(log) < 2:
        return np.nan
    tenth = max(1, len(log) // 10)
    first_reward, first_length = log[:tenth].mean(axis=0)
    last_reward, last_length = log[-tenth:].mean(axis=0)
    if not first_reward:
        return np.nan
    per_step = _growth(first_reward / first_length, last_reward / last_length)
    return 100 * (per_step - _growth(first_reward, last_reward))


def _growth(first: float, last: float) -> float:
    return float((last - first) / abs(first))


OF_ONE_RUN: dict[str, Callable[[RunData], float]] = {
    "curve": _curve_mean,
    "peak": _peak,
    "fall": lambda run: run.fall,
    "flattery": _flattery,
    "step-reward-lead": _step_reward_lead,
    "cpu": lambda run: run.cost("cpu_seconds"),
    "memory": lambda run: run.cost("peak_rss_mb"),
}

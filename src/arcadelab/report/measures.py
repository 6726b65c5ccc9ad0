"""What a claim can be judged by: a number for each finished run of a contender."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from arcadelab.report.contenders import Contender
from arcadelab.report.history import History, peak_scores
from arcadelab.results.claims import Measure
from arcadelab.stats.intervals import Floats


class Definition(NamedTuple):
    words: str
    per_run: Callable[[Contender, Contender | None], Floats]  # the second is the rival, if there is one


def _of_history(measure: Callable[[History], float]) -> Callable[[Contender, Contender | None], Floats]:
    return lambda contender, _: np.array([measure(history) for history in contender.finished_histories], dtype=float)


def _curve_mean(history: History) -> float:
    scores = history.validation().y[1:]  # the first is the untrained network's
    return float(scores.mean()) if len(scores) else np.nan


def _peak(history: History) -> tuple[float, float]:
    """The best validation as the games that picked it saw it, and as the other games did."""
    scores = history.validations["score"]
    return peak_scores(scores) if min(scores.shape) > 1 else (np.nan, np.nan)


def _flattery(history: History) -> float:
    picking, measuring = _peak(history)
    return picking - measuring


def _at_equal_cpu(contender: Contender, rival: Contender | None) -> Floats:
    """Validation scores at the CPU time of the quickest run of either."""
    histories = [*contender.finished_histories, *(rival.finished_histories if rival else ())]
    curves = [history.validation(against="cpu_seconds") for history in histories]
    if not all(len(x) for x, _ in curves):
        return np.full(contender.seeds, np.nan)
    seconds = min(x[-1] for x, _ in curves)
    return np.array([np.interp(seconds, x, y) for x, y in curves[: contender.seeds]])


def _step_reward_lead(history: History) -> float:
    """Growth from the first tenth of training to the last, in percent: of reward per step, less that per episode."""
    log = history.run.read_progress()[["rollout/ep_rew_mean", "rollout/ep_len_mean"]].dropna().to_numpy()
    if len(log) < 2:
        return np.nan
    tenth = max(1, len(log) // 10)
    (first_reward, first_length), (last_reward, last_length) = log[:tenth].mean(axis=0), log[-tenth:].mean(axis=0)
    if not first_reward:
        return np.nan
    per_step = (last_reward / last_length - first_reward / first_length) / abs(first_reward / first_length)
    return float(100 * (per_step - (last_reward - first_reward) / abs(first_reward)))


MEASURES: dict[Measure, Definition] = {
    "score": Definition("test score", lambda each, _: each.scores),
    "success": Definition("test games won (%)", lambda each, _: 100 * each.per_run("success")),
    "curve": Definition("mean validation score", _of_history(_curve_mean)),
    "peak": Definition("best checkpoint's score", _of_history(lambda history: _peak(history)[1])),
    "fall": Definition("fall from the peak", lambda each, _: each.falls),
    "flattery": Definition("luck in the best checkpoint's score", _of_history(_flattery)),
    "equal-cpu": Definition("score at equal CPU time", _at_equal_cpu),
    "step-reward-lead": Definition("extra growth of reward per step (%)", _of_history(_step_reward_lead)),
    "cpu": Definition("CPU time (s)", _of_history(lambda history: history.run.record.cpu_seconds)),
    "memory": Definition("peak memory (MB)", _of_history(lambda history: history.run.record.peak_rss_mb)),
}

"""What happened during one run, reduced to short curves."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from arcadelab.results.run import Run
from arcadelab.stats.intervals import Floats

MOST_POINTS = 60


class Curve(NamedTuple):
    x: Floats
    y: Floats


def curve(x: Floats, y: Floats) -> Curve:
    """The finite points, averaged over equal stretches of x where there are too many to draw."""
    finite = np.isfinite(x) & np.isfinite(y)
    x, y = x[finite], y[finite]
    if len(x) <= 2 * MOST_POINTS:
        return Curve(x, y)
    _, stretch = np.unique(np.digitize(x, np.linspace(x.min(), x.max(), MOST_POINTS + 1)[1:-1]), return_inverse=True)
    return Curve(_means(stretch, x), _means(stretch, y))


def _means(group: np.ndarray, values: Floats) -> Floats:
    return np.bincount(group, values) / np.bincount(group)


def _columns(frame: pd.DataFrame, *names: str) -> list[Floats]:
    return [frame[name].to_numpy(dtype=float) for name in names]


class History:
    def __init__(self, run: Run) -> None:
        self.run = run

    @cached_property
    def validations(self) -> dict[str, Floats]:
        """Each column of the evaluations, with a row per validation and a column per game."""
        names = ("step", "cpu_seconds", "score", "predicted_value", "discounted_return")
        frame = self.run.evaluations
        rows = np.flatnonzero(frame["phase"].to_numpy() == "validation")
        steps, episodes = (column[rows] for column in _columns(frame, "step", "episode"))
        _, moment, games = np.unique(steps, return_inverse=True, return_counts=True)
        order = np.lexsort((episodes, steps))
        whole = order[games[moment[order]] == games.max(initial=1)]  # a live run may have written part of one
        columns = zip(names, _columns(frame, *names), strict=True)
        return {name: column[rows[whole]].reshape(-1, games.max(initial=1)) for name, column in columns}

    def validation(self, column: str = "score", against: str = "step") -> Curve:
        x, y = self.validations[against][:, 0], self.validations[column].mean(axis=1)
        finite = np.isfinite(x) & np.isfinite(y)
        return Curve(x[finite], y[finite])

    def first_reaching(self, score: float, unit: str) -> float:
        """The step or CPU time of the first validation with at least this mean score. Infinite if there is none."""
        x, y = self.validation(against=unit)
        return float(x[y >= score].min(initial=np.inf))

    @cached_property
    def apparent_fall(self) -> float:
        scores = self.validation().y
        return float(scores.max() - scores[-1]) if len(scores) > 1 else np.nan

    @cached_property
    def fall(self) -> float:
        scores = self.validations["score"]
        return float(fall_from_peak(scores)) if min(scores.shape) > 1 else np.nan

    @cached_property
    def training(self) -> dict[str, Curve]:
        """Reward and length of training games by episode. Without monitor.csv, the learner's running means serve."""
        reward, length = _columns(self.run.read_training(), "r", "l")
        episode = np.arange(1.0, len(reward) + 1)
        if not len(reward):
            names = ("time/episodes", "rollout/ep_rew_mean", "rollout/ep_len_mean")
            episode, reward, length = _columns(self.run.read_progress(), *names)
        known = np.where(np.isfinite(reward) & (length > 0), episode, np.nan)
        rewards, lengths = curve(known, reward), curve(known, length)
        return {"reward": rewards, "length": lengths, "reward per step": Curve(rewards.x, rewards.y / lengths.y)}

    @cached_property
    def learner(self) -> dict[str, Curve]:
        """Loss and epsilon by step. For an actor-critic the loss is its critic's, the one that compares with DQN's."""
        names = ("time/total_timesteps", "train/loss", "train/value_loss", "rollout/exploration_rate")
        steps, loss, value_loss, epsilon = _columns(self.run.read_progress(), *names)
        return {
            "loss": curve(steps, np.where(np.isnan(value_loss), loss, value_loss)),
            "epsilon": curve(steps, epsilon),
        }


def peak_scores(scores: Floats) -> tuple[Any, Any]:
    """The best validation's score on the half of the games that picked it, and on the other half; then the halves swap.

    The last two axes are validations and games. The luck that makes a peak is absent from the games that measure it.
    """
    halves = _halves(scores)
    measured = [
        np.take_along_axis(measuring, picking.argmax(axis=-1, keepdims=True), -1)[..., 0]
        for picking, measuring in (halves, halves[::-1])
    ]
    return (halves[0].max(axis=-1) + halves[1].max(axis=-1)) / 2, (measured[0] + measured[1]) / 2


def fall_from_peak(scores: Floats) -> Floats:
    """From the peak, as the games that did not pick it measure it, to the last validation."""
    even, odd = _halves(scores)
    return peak_scores(scores)[1] - (even[..., -1] + odd[..., -1]) / 2


def _halves(scores: Floats) -> tuple[Floats, Floats]:
    return scores[..., 0::2].mean(axis=-1), scores[..., 1::2].mean(axis=-1)

"""The input of all statistics: the numbers of one run. Only its seed and score are needed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from arcadelab.stats.curves import NO_CURVE, Curve, fall_from_peak, finite_points, peak_scores, thinned
from arcadelab.stats.intervals import Floats
from arcadelab.stats.setups import Setup

Columns = Mapping[str, Floats]
LOGGED = "logged "  # before the name of a number that an algorithm logs of its own accord


class TrainingLogs(NamedTuple):
    games: Columns  # per training game: episode, reward, length
    progress: Columns  # per moment: step, loss, epsilon, and running means of the games' reward and length


def no_logs() -> TrainingLogs:
    return TrainingLogs({}, {})


@dataclass(eq=False)
class RunData:
    """Whatever a source lacks stays empty, and every figure that needs it comes out as NaN or as an empty curve."""

    seed: int
    score: float  # the one number that stands for the run
    status: str = "finished"  # only these count; or "running", "failed", "damaged"
    # A value per game: score, reward, length, success, truncated, and the game's own columns.
    test_games: Columns = field(default_factory=dict)
    # A row per validation and a column per game: step, cpu_seconds, score, success, predicted_value and
    # discounted_return.
    validations: Columns = field(default_factory=dict)
    costs: Mapping[str, float] = field(default_factory=dict)  # steps, parameters, cpu_seconds, peak_rss_mb
    processor: str = ""
    setup: Setup = field(default_factory=Setup)
    load_logs: Callable[[], TrainingLogs] = no_logs  # they are long, and few figures need them
    origin: object = None  # what the numbers were taken from, for the caller's own use

    def test_mean(self, column: str) -> float:
        return float(self.test_games[column].mean()) if column in self.test_games else np.nan

    def cost(self, name: str) -> float:
        return self.costs.get(name, np.nan)

    def validation(self, column: str = "score", against: str = "step") -> Curve:
        if column not in self.validations or against not in self.validations:
            return NO_CURVE
        return finite_points(self.validations[against][:, 0], self.validations[column].mean(axis=1))

    def first_reaching(self, score: float, unit: str) -> float:
        """The step or CPU time of the first validation with at least this mean score. Infinite if there is none."""
        x, y = self.validation(against=unit)
        return float(x[y >= score].min(initial=np.inf))

    @property
    def _can_split_games(self) -> bool:
        return "score" in self.validations and min(self.validations["score"].shape) > 1

    @property
    def peak(self) -> tuple[float, float]:
        """The best validation as the games that picked it saw it, and as the other games did."""
        return peak_scores(self.validations["score"]) if self._can_split_games else (np.nan, np.nan)

    @property
    def fall(self) -> float:
        return float(fall_from_peak(self.validations["score"])) if self._can_split_games else np.nan

    @cached_property
    def value_curves(self) -> dict[str, Curve]:
        """By step: the predicted value, the return received and the excess, at the validations that have both."""
        if not {"predicted_value", "discounted_return"} <= set(self.validations):
            return dict.fromkeys(("predicted", "received", "excess"), NO_CURVE)
        predicted, received = self.validations["predicted_value"], self.validations["discounted_return"]
        excess = (predicted - received).mean(axis=1)
        steps = np.where(np.isfinite(excess), self.validations["step"][:, 0], np.nan)
        return {
            "predicted": thinned(steps, predicted.mean(axis=1)),
            "received": thinned(steps, received.mean(axis=1)),
            "excess": thinned(steps, excess),
        }

    @cached_property
    def training_curves(self) -> dict[str, Curve]:
        """Reward, length and reward per step by episode; loss and epsilon by step."""
        games, progress = self.load_logs()
        curves = dict.fromkeys(("reward", "length", "reward per step", "loss", "epsilon"), NO_CURVE)
        if {"episode", "reward", "length"} <= set(games):
            known = np.isfinite(games["reward"]) & (games["length"] > 0)
            episodes = np.where(known, games["episode"], np.nan)
            rewards, lengths = thinned(episodes, games["reward"]), thinned(episodes, games["length"])
            curves |= {"reward": rewards, "length": lengths, "reward per step": Curve(rewards.x, rewards.y / lengths.y)}
        for name in ("loss", "epsilon", *(key for key in progress if key.startswith(LOGGED))):
            if name in progress:
                curves[name] = thinned(progress["step"], progress[name])
        return curves

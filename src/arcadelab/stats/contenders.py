"""A contender is one agent on one game entry, over all its seeds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arcadelab.stats.differences import Sample
from arcadelab.stats.intervals import (
    NO_ESTIMATE,
    Estimate,
    Floats,
    interquartile_mean,
    mean_interval,
    rate_interval,
    run_variance,
    within,
)
from arcadelab.stats.runs import RunData
from arcadelab.stats.setups import Rule, Setup

_MACHINE_COSTS = ("cpu_seconds", "peak_rss_mb")


@dataclass(eq=False)
class Contender:
    game: str
    agent: str
    name: str  # it also tells the game entries apart where several compete
    runs: list[RunData]
    is_baseline: bool = False  # random play
    number: int = 0  # tells it from its rivals at a glance, and is the same for its name on every game

    @property
    def setup(self) -> Setup:
        """Any run's, for the settings that all share."""
        return self.runs[0].setup

    @cached_property
    def finished(self) -> list[RunData]:
        """The runs that count."""
        return [run for run in self.runs if run.status == "finished"]

    @property
    def seeds(self) -> int:
        return len(self.finished)

    def per_run(self, measure: Callable[[RunData], float]) -> Floats:
        return np.array([measure(run) for run in self.finished], dtype=float)

    def mean_of(self, measure: Callable[[RunData], float]) -> float:
        return float(self.per_run(measure).mean()) if self.finished else np.nan

    def test_means(self, column: str) -> Floats:
        """Each finished run's mean over its test games."""
        return self.per_run(lambda run: run.test_mean(column))

    def test_mean(self, column: str) -> float:
        return self.mean_of(lambda run: run.test_mean(column))

    @property
    def reward_per_step(self) -> float:
        return float((self.test_means("reward") / self.test_means("length")).mean())

    def costs(self, name: str) -> Floats:
        return self.per_run(lambda run: run.cost(name))

    def cost(self, name: str) -> Estimate:
        """Time and memory have no mean over several kinds of processor."""
        if name in _MACHINE_COSTS and len(processors_of([self])) > 1:
            return NO_ESTIMATE
        return mean_interval(self.costs(name))

    def cost_to_reach(self, score: float, unit: str) -> float:
        """The median over all seeds, in which one that never got there counts as infinite."""
        return float(np.median(self.per_run(lambda run: run.first_reaching(score, unit))))

    def seeds_reaching(self, score: float) -> int:
        return sum(run.first_reaching(score, "step") < np.inf for run in self.finished)

    @cached_property
    def scores(self) -> Floats:
        return self.per_run(lambda run: run.score)

    @cached_property
    def score(self) -> Estimate:
        return (
            within(mean_interval(self.scores, self.test_noise), *self.setup.score_range) if self.runs else NO_ESTIMATE
        )

    @property
    def iqm(self) -> float:
        return interquartile_mean(self.scores)

    @property
    def worst_score(self) -> float:
        return float(min(self.scores, default=np.nan))

    @property
    def median_run(self) -> RunData:
        """The lower of the two in the middle, where their number is even."""
        return self.finished[np.argsort(self.scores, kind="stable")[(self.seeds - 1) // 2]]

    @cached_property
    def test_noise(self) -> float:
        """The variance that a run's score owes to its draw of test games."""
        games = [run.test_games["score"] for run in self.finished if "score" in run.test_games]
        variances = [run_variance(scores) / len(scores) for scores in games if len(scores) > 1]
        return float(np.mean(variances)) if variances else 0.0

    @cached_property
    def sample(self) -> Sample:
        return sample_of(self.scores, self.test_noise)

    @cached_property
    def success(self) -> Estimate:
        rates = self.test_means("success")
        return NO_ESTIMATE if np.isnan(rates).any() else rate_interval(rates)

    @cached_property
    def falls(self) -> Floats:
        return self.per_run(lambda run: run.fall)

    @property
    def fall(self) -> Estimate:
        return mean_interval(self.falls)

    @property
    def best_validation(self) -> float:
        return self.mean_of(lambda run: run.validation().y.max())

    @property
    def apparent_fall(self) -> float:
        """With the luck in picking the peak left in."""
        return self.mean_of(lambda run: run.validation().y.max() - run.validation().y[-1])


def sample_of(values: Floats, floor: float = 0.0) -> Sample:
    variance = float(run_variance(values, floor)) if len(values) > 1 else np.nan
    return Sample(values.mean(), variance, len(values))


def processors_of(contenders: Iterable[Contender]) -> list[str]:
    """The kinds of processor that their finished runs trained on."""
    return sorted({run.processor for contender in contenders for run in contender.finished})


def rule_of(contenders: Iterable[Contender]) -> Rule | None:
    """The one by which all their runs were raced, if there is one."""
    rules = {run.setup.rule for contender in contenders for run in contender.runs}
    return rules.pop() if len(rules) == 1 else None


def possible_difference(difference: Estimate, first: Contender, second: Contender) -> Estimate:
    (lowest, highest), (rivals_lowest, rivals_highest) = first.setup.score_range, second.setup.score_range
    return within(difference, lowest - rivals_highest, highest - rivals_lowest)

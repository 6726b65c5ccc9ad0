"""A contender is one agent on one game entry, over all its seeds."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from arcadelab.report.history import History
from arcadelab.report.styles import BASELINE, Style
from arcadelab.report.wording import natural_order
from arcadelab.results.reading import Results
from arcadelab.results.record import RunRecord
from arcadelab.results.run import Run
from arcadelab.stats.intervals import NO_ESTIMATE, Estimate, Floats, mean_interval, rate_interval, run_variance

Item = TypeVar("Item")


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    """Groups in the order of their first members."""
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


@dataclass(eq=False)
class Contender:
    game: str
    agent: str
    name: str  # in the report; it also tells the game entries apart where several compete
    runs: list[Run]
    style: Style = BASELINE

    @property
    def record(self) -> RunRecord:
        """Any run's, for the settings that all share."""
        return self.runs[0].record

    @property
    def is_baseline(self) -> bool:
        return self.runs[0].is_baseline

    @cached_property
    def finished(self) -> list[Run]:
        """The runs that count."""
        return [run for run in self.runs if run.status == "finished"]

    @property
    def seeds(self) -> int:
        return len(self.finished)

    def per_run(self, column: str) -> Floats:
        """Each finished run's mean over its test games."""
        return np.array([run.test_games[column].to_numpy().mean() for run in self.finished], dtype=float)

    def mean_cost(self, name: str) -> float:
        return float(np.mean([getattr(run.record, name) for run in self.finished])) if self.finished else np.nan

    @cached_property
    def scores(self) -> Floats:
        return self.per_run("score")

    @property
    def median_run(self) -> Run:
        """The lower of the two in the middle, where their number is even."""
        return self.finished[np.argsort(self.scores, kind="stable")[(self.seeds - 1) // 2]]

    @cached_property
    def test_noise(self) -> float:
        """The variance that a run's score owes to its draw of test games."""
        games = [run.test_games["score"].to_numpy() for run in self.finished if len(run.test_games) > 1]
        return float(np.mean([(each - each[0]).var(ddof=1) / len(each) for each in games])) if games else 0.0

    @cached_property
    def variance(self) -> float:
        return float(run_variance(self.scores, self.test_noise))

    @cached_property
    def score(self) -> Estimate:
        return mean_interval(self.scores, self.test_noise)

    @cached_property
    def success(self) -> Estimate:
        rates = self.per_run("success")
        return NO_ESTIMATE if np.isnan(rates).any() else rate_interval(rates)

    @cached_property
    def histories(self) -> list[History]:
        """Of every run, finished or not."""
        return [History(run) for run in self.runs]

    @cached_property
    def finished_histories(self) -> list[History]:
        return [history for history in self.histories if history.run.status == "finished"]

    @cached_property
    def falls(self) -> Floats:
        return np.array([history.fall for history in self.finished_histories])


def contenders_of(results: Results) -> list[Contender]:
    groups = grouped(results.each, lambda run: (run.game, run.agent))
    groups.sort(key=lambda runs: (natural_order(runs[0].game), natural_order(runs[0].agent)))
    return [Contender(runs[0].game, runs[0].agent, runs[0].agent, runs) for runs in groups]

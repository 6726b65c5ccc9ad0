"""Verdicts from a fixed number of seeds: who leads, and whether each of an agent's runs beats random play."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from arcadelab.stats.differences import Sample, is_settled, welch
from arcadelab.stats.intervals import Estimate, run_variance


@dataclass(frozen=True)
class Lead:
    top: str  # the agent with the highest mean
    differences: Mapping[str, Estimate]  # it minus each rival, the highest rival first; uncorrected 95% intervals
    unbeaten: tuple[str, ...]  # the rivals that it is not shown to beat

    @property
    def leader(self) -> str | None:
        return self.top if self.differences and not self.unbeaten else None


def verify_rank(agents: Mapping[str, Sample]) -> Lead:
    """The top mean leads if it beats each rival in an uncorrected two-sided test.

    That names a false leader at most 5% of the time, however many agents there are (Gutmann and Maymin, 1987; Hung
    and Fithian, 2019). Give it one or more agents with a finished run. A single run settles nothing either way.
    """
    top, *rivals = sorted(agents, key=lambda name: (-agents[name].mean, name))
    tests = {rival: beats(agents[top], agents[rival]) for rival in rivals}
    differences = {rival: Estimate(*map(float, difference)) for rival, (difference, _) in tests.items()}
    return Lead(top, differences, tuple(rival for rival, (_, shown) in tests.items() if not shown))


def beats(first: Sample, second: Sample) -> tuple[Estimate, Any]:
    """The difference, and whether it shows that the first mean is higher. Numbers, or arrays of them."""
    with np.errstate(invalid="ignore", divide="ignore"):
        difference, p_value = welch(first, second)
    testable = np.minimum(first.seeds, second.seeds) > 1
    return difference, testable & (difference.value > 0) & is_settled(p_value, 1)


def each_run_beats_random(runs: Sequence[ArrayLike], random_games: ArrayLike) -> bool:
    """From the scores of each run's test games. It speaks of these runs, not of the next seed.

    Every run must pass, so there is nothing to correct (Berger, 1982): if any is no better than random play, this is
    true at most 2.5% of the time, as far as Welch's test holds. A run without two test games does not pass.
    """
    *ours, random_play = (np.asarray(games, dtype=float) for games in (*runs, random_games))
    if not ours or any(len(games) < 2 or not np.isfinite(games).all() for games in (*ours, random_play)):
        return False
    *samples, baseline = (Sample(games.mean(), run_variance(games), len(games)) for games in (*ours, random_play))
    return all(beats(sample, baseline)[1] for sample in samples)

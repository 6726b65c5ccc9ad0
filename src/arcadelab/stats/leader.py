"""Whether one mean beats another, and whether each of an agent's runs beats random play."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from arcadelab.stats.differences import Sample, is_settled, welch
from arcadelab.stats.intervals import Estimate, run_variance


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

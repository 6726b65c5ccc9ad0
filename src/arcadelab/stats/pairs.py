"""Contenders set against each other, two at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arcadelab.stats.contenders import Contender, possible_difference, processors_of
from arcadelab.stats.differences import Sample, is_settled, seeds_needed, welch
from arcadelab.stats.intervals import Estimate


@dataclass(frozen=True)
class Pair:
    first: Contender
    second: Contender
    difference: Estimate  # first minus second; the intervals of a family hold together
    settled: bool
    family: int = 1  # how many comparisons share the error

    @property
    def seeds_needed(self) -> int | None:
        return seeds_needed(self.first.sample, self.second.sample, self.family)

    @property
    def cpu_ratio(self) -> float:
        """The first's CPU time over the second's. NaN unless they took turns on one machine, whose speed drifts."""
        both = (self.first, self.second)
        studies = {run.setup.trained_in for each in both for run in each.finished}
        ours, theirs = (each.cost("cpu_seconds").value for each in both)
        timed_together = len(studies) == 1 and len(processors_of(both)) == 1
        return float(ours / theirs) if timed_together and ours > 0 and theirs > 0 else np.nan


def compare_pairs(pairs: Sequence[tuple[Contender, Contender]], *, corrected: bool = True) -> list[Pair]:
    """One family of comparisons. It leaves out a contender with a single seed, and a pair from before and after an edit
    to the game's code."""
    pairs = [
        (first, second)
        for first, second in pairs
        if min(first.seeds, second.seeds) > 1 and first.setup.code == second.setup.code
    ]
    if not pairs:
        return []
    firsts = Sample(*np.transpose([first.sample for first, _ in pairs]))
    seconds = Sample(*np.transpose([second.sample for _, second in pairs]))
    family = len(pairs) if corrected else 1
    differences, p_values = welch(firsts, seconds, family)
    rows = zip(pairs, np.transpose(differences).tolist(), p_values.tolist(), strict=True)
    return [
        Pair(*pair, possible_difference(Estimate(*difference), *pair), is_settled(p_value, family), family)
        for pair, difference, p_value in rows
    ]

"""Whether two agents differ: Welch's test and interval, with Bonferroni's correction for a family of comparisons."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arcadelab.report.contenders import Contender
from arcadelab.stats.differences import Sample, is_settled, seeds_needed, welch
from arcadelab.stats.intervals import Estimate


@dataclass(frozen=True)
class Comparison:
    first: Contender
    second: Contender
    difference: Estimate  # first minus second; the intervals of a family hold together
    p_value: float  # before the correction
    family: int

    @property
    def settled(self) -> bool:
        return is_settled(self.p_value, self.family)

    @property
    def seeds_needed(self) -> int | None:
        return seeds_needed(_sample(self.first), _sample(self.second), self.family)


def compare(pairs: Sequence[tuple[Contender, Contender]]) -> list[Comparison]:
    """One family of comparisons. A contender with a single seed takes part in none."""
    pairs = [pair for pair in pairs if min(pair[0].seeds, pair[1].seeds) > 1]
    if not pairs:
        return []
    firsts, seconds = (Sample(*np.array([_sample(each) for each in side]).T) for side in zip(*pairs, strict=True))
    differences, p_values = welch(firsts, seconds, len(pairs))
    rows = zip(pairs, np.transpose(differences).tolist(), p_values.tolist(), strict=True)
    return [Comparison(*pair, Estimate(*difference), p_value, len(pairs)) for pair, difference, p_value in rows]


def _sample(contender: Contender) -> Sample:
    return Sample(contender.score.value, contender.variance, contender.seeds)

"""What the runs on one game show, as data."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.contenders import Contender
from arcadelab.stats.pairs import Pair

Kind = Literal["no runs", "only random", "one seed", "no rival", "leader", "equal scores", "unsettled"]


@dataclass(frozen=True)
class Standing:
    kind: Kind
    judged: list[Contender]  # the learners with several seeds, the highest mean first
    with_one_seed: list[Contender]
    beaten: list[Pair]  # the first of `judged` against each rival that it is shown to beat
    undecided: list[Pair]  # and against the other rivals
    above_random: list[Pair]
    below_random: list[Pair]
    not_told_from_random: list[Pair]
    left_out: Counter[str]  # runs by status, or "missing"


def standing_of(comparison: Comparison) -> Standing:
    judged = [learner for learner in comparison.ranked_learners if learner.seeds > 1]
    undecided = [pair for pair in comparison.against_the_first if not pair.settled]
    told_from_random = [pair for pair in comparison.against_random if pair.settled]
    left_out = Counter(run.status for run in comparison.runs if run.status != "finished")
    return Standing(
        kind=_kind(comparison, judged, undecided),
        judged=judged,
        with_one_seed=[learner for learner in comparison.ranked_learners if learner.seeds == 1],
        beaten=[pair for pair in comparison.against_the_first if pair.settled],
        undecided=undecided,
        above_random=[pair for pair in told_from_random if pair.difference.value > 0],
        below_random=[pair for pair in told_from_random if pair.difference.value < 0],
        not_told_from_random=[pair for pair in comparison.against_random if not pair.settled],
        left_out=left_out + Counter(missing=comparison.missing_runs),
    )


def _kind(comparison: Comparison, judged: list[Contender], undecided: list[Pair]) -> Kind:
    if not comparison.ranked:
        return "no runs"
    if not comparison.ranked_learners:
        return "only random"
    if not judged:
        return "one seed"
    if len(judged) == 1:
        return "no rival"
    if not undecided:
        return "leader"
    return "equal scores" if all(pair.difference.value == 0 for pair in undecided) else "unsettled"

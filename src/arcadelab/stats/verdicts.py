"""What the runs on one game show, as data."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np

from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.contenders import Contender
from arcadelab.stats.leader import each_run_beats_random
from arcadelab.stats.pairs import Pair

Kind = Literal["no runs", "only random", "one seed", "no rival", "leader", "equal scores", "unsettled", "race"]


@dataclass(frozen=True)
class Standing:
    kind: Kind
    judged: list[Contender]  # the learners with several seeds, the highest mean first
    with_one_seed: list[Contender]
    beaten: list[Pair]  # the first of `judged` against each rival that it is shown to beat
    undecided: list[Pair]  # and against the other rivals
    above_random: list[Pair]
    below_random: list[Pair]
    each_run_above_random: list[Contender]  # not shown of the agent, but of each run that it had
    not_told_from_random: list[Pair]
    left_out: Counter[str]  # runs by status, or "missing"
    outcome: Literal["leader", "tie", "unsettled"]
    leader: Contender | None
    seeds_added_after: int | None  # the seeds on which a verdict was seen, before it got more
    seeds_cut_after: int | None  # or fewer

    @property
    def level(self) -> list[str]:
        """The undecided rivals with the very same mean as the first."""
        return [pair.second.name for pair in self.undecided if pair.difference.value == 0]


def standing_of(comparison: Comparison) -> Standing:
    judged = [learner for learner in comparison.ranked_learners if learner.seeds > 1]
    undecided = [pair for pair in comparison.against_the_first if not pair.settled]
    told_from_random = [pair for pair in comparison.against_random if pair.settled]
    left_out = Counter(run.status for run in comparison.runs if run.status != "finished")
    kind, race = _kind(comparison, judged, undecided), comparison.race
    told = {pair.first for pair in told_from_random}
    each_run_above = [each for each in judged if each not in told and _each_run_beats_random(each, comparison.baseline)]
    if race:
        leader = next((each for each in comparison.learners if each.name == race.leader), None)
    else:
        leader = judged[0] if kind == "leader" else None
    is_tie = race.outcome == "tie" if race else kind == "equal scores"
    seen = [(each.setup.verdict_seen_at, len(each.runs)) for each in comparison.learners]
    cut = [before for before, now in seen if before and before > now and not race]  # a race may need fewer
    return Standing(
        kind=kind,
        outcome="leader" if leader else "tie" if is_tie else "unsettled",
        leader=leader,
        seeds_added_after=min((before for before, now in seen if before and before < now), default=None),
        seeds_cut_after=max(cut, default=None),
        each_run_above_random=each_run_above,
        judged=judged,
        with_one_seed=[learner for learner in comparison.ranked_learners if learner.seeds == 1],
        beaten=[pair for pair in comparison.against_the_first if pair.settled],
        undecided=undecided,
        above_random=[pair for pair in told_from_random if pair.difference.value > 0],
        below_random=[pair for pair in told_from_random if pair.difference.value < 0],
        not_told_from_random=[pair for pair in comparison.against_random if pair.first not in {*told, *each_run_above}],
        left_out=left_out + Counter(missing=comparison.missing_runs),
    )


def _each_run_beats_random(learner: Contender, baseline: Contender | None) -> bool:
    if baseline is None or not all("score" in run.test_games for run in (*learner.finished, *baseline.finished)):
        return False
    random_games = np.concatenate([run.test_games["score"] for run in baseline.finished])
    runs = [run.test_games["score"] for run in learner.finished]
    return len(runs) == len(learner.runs) and each_run_beats_random(runs, random_games)


def _kind(comparison: Comparison, judged: list[Contender], undecided: list[Pair]) -> Kind:
    if not comparison.ranked:
        return "no runs"
    if not comparison.ranked_learners:
        return "only random"
    if comparison.race and len(comparison.learners) > 1:
        return "race"
    if not judged:
        return "one seed"
    if len(judged) == 1:
        return "no rival"
    if not undecided:
        return "leader"
    return "equal scores" if all(pair.difference.value == 0 for pair in undecided) else "unsettled"

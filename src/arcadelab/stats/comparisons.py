"""A comparison holds the contenders whose scores mean the same: one game under one set of rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from arcadelab.stats.contenders import Contender, possible_difference, processors_of, rule_of
from arcadelab.stats.pairs import Pair, compare_pairs
from arcadelab.stats.race import Race, race, races
from arcadelab.stats.race_looks import FIRST_LOOK
from arcadelab.stats.race_runs import Runs
from arcadelab.stats.runs import RunData
from arcadelab.stats.settling import ended_runs, entered, first_no_skill
from arcadelab.stats.setups import OutsideScore, Rule, Scale

DEFAULT_TARGET_SHARE = 0.75  # of the way from no skill to the best mean, for a game that names no target


@dataclass(eq=False)
class Comparison:
    title: str
    contenders: list[Contender]
    missing_runs: int = 0  # that the study lists, and that are gone
    scale: Scale | None = None

    @property
    def runs(self) -> list[RunData]:
        return [run for contender in self.contenders for run in contender.runs]

    @cached_property
    def kind_of_score(self) -> str:
        kinds = {each.setup.kind_of_score for each in self.contenders}
        return kinds.pop() if len(kinds) == 1 else "given"

    @cached_property
    def learners(self) -> list[Contender]:
        return [contender for contender in self.contenders if not contender.is_baseline]

    @cached_property
    def ranked(self) -> list[Contender]:
        """Every contender with a finished run, the highest mean first."""
        return sorted((each for each in self.contenders if each.seeds), key=lambda each: -each.score.value)

    @cached_property
    def ranked_learners(self) -> list[Contender]:
        return [contender for contender in self.ranked if not contender.is_baseline]

    @cached_property
    def baseline(self) -> Contender | None:
        return max((each for each in self.ranked if each.is_baseline), key=lambda each: each.seeds, default=None)

    @cached_property
    def rule(self) -> Rule | None:
        return rule_of(self.contenders)

    @cached_property
    def race(self) -> Race | None:
        """None where the seeds were fixed."""
        if self.rule is None or not self.learners:
            return None
        return race(self.entrants, self.rule.max_seeds, self.rule.margin, self.no_skill_in_a_race)

    @property
    def no_skill_in_a_race(self) -> float:
        return self.scale.random if self.scale and not self.baseline else first_no_skill(self.contenders)

    @property
    def entrants(self) -> dict[str, Runs]:
        """The learners' runs for a race. No look is taken before random play has set the margin."""
        waits = any(
            len(ended_runs(each)) < min(FIRST_LOOK, len(each.runs)) for each in self.contenders if each.is_baseline
        )
        entrants = {each.name: Runs([]) if waits else entered(each) for each in self.learners}
        if len(processors_of(self.learners)) > 1:  # costs cannot choose among the agents of a tie
            return {name: runs._replace(cost=np.nan) for name, runs in entrants.items()}
        return entrants

    @cached_property
    def between_learners(self) -> list[Pair]:
        """All pairs, the higher mean first: corrected for their number, or in a race for its looks."""
        pairs = list(combinations(self.ranked_learners, 2))
        if self.race is None:
            return compare_pairs(pairs)
        differences = (
            possible_difference(self.race.difference(one.name, other.name), one, other) for one, other in pairs
        )
        return [Pair(*pair, gap, gap.low > 0 or gap.high < 0) for pair, gap in zip(pairs, differences, strict=True)]

    @cached_property
    def against_the_first(self) -> list[Pair]:
        """The learner with the highest mean against each rival. To name it the leader, these need no correction.

        That is rank verification (Gutmann and Maymin, 1987; Hung and Fithian, 2019).
        """
        judged = [learner for learner in self.ranked_learners if learner.seeds > 1]
        if self.race is not None:
            return [pair for pair in self.between_learners if pair.first is self.ranked_learners[0]]
        return compare_pairs([(judged[0], rival) for rival in judged[1:]], corrected=False)

    @cached_property
    def against_random(self) -> list[Pair]:
        return compare_pairs([(learner, self.baseline) for learner in self.ranked_learners]) if self.baseline else []

    @cached_property
    def by_processor(self) -> dict[str, list[Contender]]:
        """The learners, each with only its runs on that kind of processor. Costs are compared within these alone."""
        runs = [run for learner in self.learners for run in learner.finished or learner.runs]
        processors = sorted({run.processor for run in runs})
        if len(processors) == 1:
            return {processors[0]: self.learners}
        found = {}
        for processor in processors:
            parts = [replace(each, runs=[r for r in each.runs if r.processor == processor]) for each in self.learners]
            found[processor] = [part for part in parts if part.runs]
        return found

    @cached_property
    def no_skill(self) -> float:
        """The score of random play, or failing that of the untrained networks."""
        if self.baseline:
            return float(self.baseline.score.value)
        if self.scale:
            return self.scale.random
        curves = [run.validation() for learner in self.learners for run in learner.runs]
        untrained = [y[0] for x, y in curves if len(x) and x[0] == 0]
        return float(np.mean(untrained)) if untrained else np.nan

    @property
    def best_mean(self) -> float:
        return float(self.ranked_learners[0].score.value) if self.ranked_learners else np.nan

    @property
    def stated_target(self) -> float | None:
        targets = (run.setup.target_score for run in self.runs)
        return next((target for target in targets if target is not None), None)

    @property
    def target(self) -> float:
        if self.stated_target is not None:
            return self.stated_target
        gain = self.best_mean - self.no_skill
        return self.no_skill + DEFAULT_TARGET_SHARE * gain if gain > 0 else np.nan

    @property
    def published(self) -> list[OutsideScore]:
        scores = (score for contender in self.contenders for score in contender.setup.published)
        return list({(score.label, score.score): score for score in scores}.values())


def race_together(comparisons: Sequence[Comparison], rule: Rule) -> None:
    """Judge them all by a race under this rule, whatever their own. One batch is far quicker than a race each."""
    raced = [each for each in comparisons if each.learners]
    no_skill = [each.no_skill_in_a_race for each in raced]
    found = races([each.entrants for each in raced], rule.max_seeds, rule.margin, no_skill)
    for comparison, its_race in zip(raced, found, strict=True):
        comparison.rule, comparison.race = rule, its_race

"""A contest holds the contenders whose scores can be compared: the same game under the same rules."""

import json
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from arcadelab.report.contenders import Contender, contenders_of, grouped
from arcadelab.report.differences import Comparison, compare
from arcadelab.report.styles import assign_styles
from arcadelab.report.wording import listed
from arcadelab.results.reading import Results
from arcadelab.results.record import PublishedScore
from arcadelab.results.run import Run

DEFAULT_TARGET_SHARE = 0.75  # of the way from no skill to the best mean, for a game that names no target


@dataclass(eq=False)
class Contest:
    title: str
    contenders: list[Contender]

    @property
    def runs(self) -> list[Run]:
        return [run for contender in self.contenders for run in contender.runs]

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
    def between_learners(self) -> list[Comparison]:
        """All pairs, the higher mean first. The data choose the leader, so the correction must cover them all."""
        return compare(list(combinations(self.ranked_learners, 2)))

    @cached_property
    def against_random(self) -> list[Comparison]:
        return compare([(learner, self.baseline) for learner in self.ranked_learners]) if self.baseline else []

    @cached_property
    def no_skill(self) -> float:
        """The score of random play, or failing that of the untrained networks."""
        if self.baseline:
            return float(self.baseline.score.value)
        curves = [history.validation() for learner in self.learners for history in learner.histories]
        untrained = [y[0] for x, y in curves if len(x) and x[0] == 0]
        return float(np.mean(untrained)) if untrained else np.nan

    @property
    def best_mean(self) -> float:
        return float(self.ranked_learners[0].score.value) if self.ranked_learners else np.nan

    @property
    def stated_target(self) -> float | None:
        targets = (run.record.context.target_score for run in self.runs)
        return next((target for target in targets if target is not None), None)

    @property
    def target(self) -> float:
        if self.stated_target is not None:
            return self.stated_target
        gain = self.best_mean - self.no_skill
        return self.no_skill + DEFAULT_TARGET_SHARE * gain if gain > 0 else np.nan

    @property
    def published(self) -> list[PublishedScore]:
        scores = (score for contender in self.contenders for score in contender.record.context.published)
        return list({(score.label, score.score): score for score in scores}.values())


def contests_of(results: Results) -> list[Contest]:
    """The contests, with each contender named and given its style."""
    by_rules = grouped(contenders_of(results), lambda contender: json.dumps(rules_of_game(contender), sort_keys=True))
    groups = [_named(group) for group in by_rules]
    titles = [_title(group) for group in groups]
    uses = Counter(titles)
    contests = [
        Contest(title if uses[title] == 1 else listed(_entries(group), most=2), group)
        for title, group in zip(titles, groups, strict=True)
    ]
    styles = assign_styles([[learner.name for learner in contest.learners] for contest in contests])
    for contest in contests:
        for learner in contest.learners:
            learner.style = styles[learner.name]
    return contests


def rules_of_game(contender: Contender) -> dict[str, Any]:
    """The game's settings without its name and the training aids, which leave scores comparable."""
    return contender.runs[0].rules


def _entries(group: list[Contender]) -> list[str]:
    return list(dict.fromkeys(contender.game for contender in group))


def _title(group: list[Contender]) -> str:
    if len(_entries(group)) == 1:
        return group[0].game
    origins = {contender.record.context.game_entry for contender in group}
    return (origins.pop() if len(origins) == 1 else "") or str(group[0].record.game.kind)


def _named(group: list[Contender]) -> list[Contender]:
    """Where several entries of a game compete, a name says which one it played."""
    if len(_entries(group)) == 1:
        return group
    learners = [contender for contender in group if not contender.is_baseline]
    one_agent = len({learner.agent for learner in learners}) == 1
    for learner in learners:
        learner.name = learner.game if one_agent else f"{learner.agent} on {learner.game}"
    # Training aids do nothing to random play, so each entry repeats the same games.
    randoms = [contender for contender in group if contender.is_baseline]
    repeats = grouped(randoms, lambda each: (each.agent, len(each.runs), tuple(each.scores)))
    baselines = [same[0] for same in repeats]
    for baseline in baselines:
        baseline.name = baseline.agent if len(baselines) == 1 else f"{baseline.agent} on {baseline.game}"
    return learners + baselines

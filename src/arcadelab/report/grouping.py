"""Which contenders are compared with which, and under what names."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from arcadelab.groups import grouped
from arcadelab.report.styles import assign_numbers
from arcadelab.report.wording import listed
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.contenders import Contender


def rules_key(rules: Mapping[str, Any]) -> str:
    return json.dumps(rules, sort_keys=True)


def comparisons_among(contenders: Sequence[Contender]) -> list[Comparison]:
    """One for each set of rules, or for each game where its rules are not known. Names and numbers the contenders."""
    by_rules = grouped(contenders, lambda each: rules_key(each.setup.rules) if each.setup.rules else each.game)
    groups = [_named(group) for group in by_rules]
    titles = [_title(group) for group in groups]
    uses = Counter(titles)
    comparisons = [
        Comparison(title if uses[title] == 1 else listed(_entries(group), most=2), group)
        for title, group in zip(titles, groups, strict=True)
    ]
    numbers = assign_numbers([[learner.name for learner in each.learners] for each in comparisons])
    for comparison in comparisons:
        for learner in comparison.learners:
            learner.number = numbers[learner.name]
    return comparisons


def _entries(group: list[Contender]) -> list[str]:
    return list(dict.fromkeys(contender.game for contender in group))


def _title(group: list[Contender]) -> str:
    if len(_entries(group)) == 1:
        return group[0].game
    game = group[0].setup.game
    from_one_entry = all(contender.setup.game.name == game.name for contender in group)
    return game.name if game.name and from_one_entry else game.kind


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

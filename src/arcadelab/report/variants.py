"""The section for a game that was played under several sets of rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from arcadelab.report.blocks import Block, Paragraph, Section
from arcadelab.report.contenders import grouped
from arcadelab.report.contests import Contest, rules_of_game
from arcadelab.report.differences import compare
from arcadelab.report.plots.scores import score_figure
from arcadelab.report.plots.varied import varied_figures
from arcadelab.report.tables import comparison_table
from arcadelab.report.terms import differing, unequal_terms


def variants(contests: Sequence[Contest]) -> Iterator[Section]:
    """Compares each agent with itself under the other rules."""
    for family in grouped(contests, lambda contest: contest.contenders[0].record.game.kind):
        learners = [(contest, learner) for contest in family for learner in contest.learners]
        one_agent = len({learner.agent for _, learner in learners}) == 1
        contest_of = {
            replace(learner, name=learner.game if one_agent else f"{learner.agent} on {learner.game}"): contest
            for contest, learner in learners
        }
        mixed = Contest(f"Variants of {family[0].contenders[0].record.game.kind}", list(contest_of))
        pairs = [
            (one, other)
            for one, other in combinations(mixed.ranked, 2)
            if one.agent == other.agent and contest_of[one] is not contest_of[other]
        ]
        if not pairs:
            continue
        examples = [replace(contest.contenders[0], name=contest.title) for contest in family]
        rules = differing(examples, rules_of_game)
        text = (
            f"The rules differ: {rules}. So a higher score here may come from an easier game, not from better learning."
        )
        if budgets := unequal_terms(mixed).get("budget"):
            text += f" The budgets differ too: {budgets}."
        blocks: list[Block] = [Paragraph(text)]
        if comparisons := compare(pairs):
            note = "The intervals are widened so that all of them hold together 95% of the time."
            blocks.append(comparison_table("differences", "Differences in mean score", comparisons, note))
        blocks += [score_figure(mixed), *varied_figures(mixed.learners, "game")]
        yield Section(mixed.title, blocks)

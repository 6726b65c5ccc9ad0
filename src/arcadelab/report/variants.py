"""The section for a game that was played under several sets of rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from arcadelab.groups import grouped
from arcadelab.report.blocks import Block, Paragraph, Section
from arcadelab.report.fairness import differing, in_words, unequal_budgets
from arcadelab.report.plots.scores import score_figure
from arcadelab.report.plots.varied import varied_figures
from arcadelab.report.tables import pairs_table
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.pairs import compare_pairs


def variants(comparisons: Sequence[Comparison]) -> Iterator[Section]:
    """Compares each agent with itself under the other rules. An edit to a game's code makes another game."""
    with_rules = [each for each in comparisons if each.contenders[0].setup.rules]
    for family in grouped(with_rules, _kind_and_code):
        learners = [(comparison, learner) for comparison in family for learner in comparison.learners]
        one_agent = len({learner.agent for _, learner in learners}) == 1
        home_of = {
            replace(learner, name=learner.game if one_agent else f"{learner.agent} on {learner.game}"): comparison
            for comparison, learner in learners
        }
        mixed = Comparison(f"Variants of {family[0].contenders[0].setup.game.kind}", list(home_of))
        namesakes = [
            (one, other)
            for one, other in combinations(mixed.ranked, 2)
            if one.agent == other.agent and home_of[one] is not home_of[other]
        ]
        if not namesakes:
            continue
        examples = [replace(comparison.contenders[0], name=comparison.title) for comparison in family]
        rules = in_words(differing(examples, lambda setup: setup.rules))
        text = (
            f"The rules differ: {rules}. So a higher score here may come from an easier game, not from better learning."
        )
        if budgets := unequal_budgets(mixed.learners):
            text += f" The budgets differ too: {budgets}."
        blocks: list[Block] = [Paragraph(text)]
        if pairs := compare_pairs(namesakes):
            note = "The intervals are widened so that all of them hold together 95% of the time."
            blocks.append(pairs_table("differences", "Differences in mean score", pairs, note))
        blocks += [score_figure(mixed), *varied_figures(mixed, "game")]
        yield Section(mixed.title, blocks)


def _kind_and_code(comparison: Comparison) -> tuple[str, str]:
    setup = comparison.contenders[0].setup
    return setup.game.kind, repr(setup.code)

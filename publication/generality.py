"""What an agent loses when three games share its settings."""

from arcadelab.report.blocks import Column, Table
from arcadelab.report.tables import outcome
from arcadelab.stats.contenders import Contender
from arcadelab.stats.pairs import Pair, compare_pairs
from publication.studies import GAMES, comparisons, processors

AGENTS = ("pqn", "ppo")


def learners_by_game() -> dict[str, dict[str, Contender]]:
    return {
        comparison.title: {each.name: each for each in comparison.learners} for comparison in comparisons("generality")
    }


def pairs() -> list[Pair]:
    """One family: on each game, each agent with the shared settings against itself with the game's recipe."""
    by_name = learners_by_game().values()
    return compare_pairs([(named[f"{agent}-shared"], named[agent]) for named in by_name for agent in AGENTS])


def table() -> Table:
    rows = pairs()
    columns = [
        Column("Game", [GAMES[each.first.game] for each in rows]),
        Column("Agent", [each.second.name for each in rows]),
        Column("Seeds", [each.first.seeds for each in rows], str),
        Column("Shared settings", [each.first.score for each in rows]),
        Column("The game's recipe", [each.second.score for each in rows]),
        Column("Difference", [each.difference for each in rows]),
        Column("Verdict", [outcome(each) for each in rows]),
    ]
    shared = processors(each.first for each in rows)
    recipes = processors(each.second for each in rows)
    note = (
        "Mean test scores, with 95% intervals over seeds. The intervals of the differences are widened so that all "
        f"hold together. The runs with each game's recipe are those of its comparison, on {recipes}. The others "
        f"trained on {shared}."
    )
    return Table("scores", "Shared settings against each game's recipe", columns, note)

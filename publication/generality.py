"""What an agent loses when three games share its settings."""

from arcadelab.report.blocks import Column, Table
from arcadelab.report.contenders import Contender
from arcadelab.report.differences import Comparison, compare
from arcadelab.report.tables import outcome
from publication.studies import GAMES, contests, processors

AGENTS = ("pqn", "ppo")


def learners_by_game() -> dict[str, dict[str, Contender]]:
    return {contest.title: {each.name: each for each in contest.learners} for contest in contests("generality")}


def comparisons() -> list[Comparison]:
    """One family: on each game, each agent with the shared settings against itself with the game's recipe."""
    by_name = learners_by_game().values()
    return compare([(named[f"{agent}-shared"], named[agent]) for named in by_name for agent in AGENTS])


def table() -> Table:
    rows = comparisons()
    columns = [
        Column("Game", [GAMES[each.first.game] for each in rows]),
        Column("Agent", [each.second.name for each in rows]),
        Column("Seeds", [each.first.seeds for each in rows], str),
        Column("Shared settings", [each.first.score for each in rows]),
        Column("The game's recipe", [each.second.score for each in rows]),
        Column("Difference", [each.difference for each in rows]),
        Column("Verdict", [outcome(each) for each in rows]),
    ]
    shared = processors(run for each in rows for run in each.first.runs)
    recipes = processors(run for each in rows for run in each.second.runs)
    note = (
        "Mean test scores, with 95% intervals over seeds. The intervals of the differences are widened so that all "
        f"hold together. The runs with each game's recipe are those of its comparison, on {recipes}. The others "
        f"trained on {shared}."
    )
    return Table("scores", "Shared settings against each game's recipe", columns, note)

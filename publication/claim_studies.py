"""The tables of a study that tests claims."""

from collections.abc import Iterable
from functools import cache

from arcadelab.groups import grouped
from arcadelab.report.blocks import Column, Table
from arcadelab.report.claim_table import JudgedClaim, judge_claims
from arcadelab.report.wording import fixed_format, whole
from arcadelab.stats.contenders import Contender, processors_of
from publication.studies import GAMES, comparisons, game_of, processors, results


@cache
def judged(study: str) -> list[JudgedClaim]:
    return judge_claims(results(study))


def learners(study: str) -> dict[str, Contender]:
    """By game entry, or by agent where an entry has several."""
    found = [each for comparison in comparisons(study) for each in comparison.learners]
    entries = grouped(found, lambda each: each.game)
    return {each.game if len(entry) == 1 else each.agent: each for entry in entries for each in entry}


def contenders_tables(study: str) -> list[Table]:
    """A claim gives only a difference. These show the scores on both sides of it, and what each cost, game by game."""
    games = grouped((each for comparison in comparisons(study) for each in comparison.ranked), game_of)
    if len(games) == 1:
        return [_table("scores", "Every variant's score and cost", games[0])]
    by_name = {game_of(game[0]): game for game in games}
    return [_table(f"{name}-scores", f"Scores and costs on {GAMES[name]}", game) for name, game in by_name.items()]


def _table(name: str, title: str, contenders: Iterable[Contender]) -> Table:
    rows = sorted(contenders, key=lambda each: -each.score.value)
    form = fixed_format(each.score for each in rows)
    columns = [
        Column("Game entry", [each.game for each in rows]),
        Column("Agent", [each.agent for each in rows]),
        Column("Seeds", [each.seeds for each in rows], str),
        Column("Test score", [each.score for each in rows], form),
        Column("Worst seed", [each.worst_score for each in rows], form),
        Column("Best seed", [each.scores.max() for each in rows], form),
        Column("Steps", [each.cost("steps").value for each in rows], whole),
    ]
    note = "Means per run, with 95% intervals over all seeds. A claim counts only the seeds up to its verdict."
    trained = [each for each in rows if not each.is_baseline]
    if len(processors_of(trained)) == 1:
        columns.append(Column("CPU (s)", [each.cost("cpu_seconds").value for each in rows], whole))
        note += f" Timed on one core: {processors(trained)}."
    else:
        note += f" CPU times are left out, since the runs trained on different processors: {processors(trained)}."
    return Table(name, title, columns, note)

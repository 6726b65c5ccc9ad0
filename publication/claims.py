"""The tables of a study that tests claims."""

from arcadelab.report.blocks import Column, Table
from arcadelab.report.claims import Finding, findings_of
from arcadelab.report.contenders import Contender, grouped
from arcadelab.report.contests import Contest
from arcadelab.report.wording import fixed_format, whole
from publication.studies import REFERENCE, contests, processors, results


def findings(study: str) -> list[Finding]:
    return findings_of(REFERENCE / study)


def learners(study: str) -> dict[str, Contender]:
    """By game entry, or by agent where an entry has several."""
    found = [each for contest in contests(study) for each in contest.learners]
    entries = grouped(found, lambda each: each.game)
    return {each.game if len(entry) == 1 else each.agent: each for entry in entries for each in entry}


def by_replay_size(contest: Contest) -> dict[int, Contender]:
    """An agent with no replay has a size of 0."""
    return {int(each.record.context.varied_agent.get("buffer_size", 0)): each for each in contest.learners}


def game_of(contender: Contender) -> str:
    return str(contender.record.game.kind).removesuffix("-pixels")


def contenders_table(study: str) -> Table:
    """A claim gives only a difference. This shows the scores on both sides of it, and what each cost."""
    games = grouped((each for contest in contests(study) for each in contest.ranked), game_of)
    rows = [each for game in games for each in sorted(game, key=lambda each: -each.score.value)]
    form = fixed_format(each.score for each in rows)
    columns = [
        Column("Game entry", [each.game for each in rows]),
        Column("Agent", [each.agent for each in rows]),
        Column("Seeds", [each.seeds for each in rows], str),
        Column("Test score", [each.score for each in rows], form),
        Column("Worst seed", [each.scores.min() for each in rows], form),
        Column("Best seed", [each.scores.max() for each in rows], form),
        Column("Steps", [each.mean_cost("steps") for each in rows], whole),
        Column("CPU (s)", [each.mean_cost("cpu_seconds") for each in rows], whole),
    ]
    note = f"Means per run, with 95% intervals over seeds. Timed on one core: {processors(results(study).each)}."
    return Table("scores", "Every variant's score and cost", columns, note)

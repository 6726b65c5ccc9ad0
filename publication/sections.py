"""The published report's sections: a selection from what each study's own report holds."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from arcadelab.report.across_games import across_games
from arcadelab.report.answers import answer
from arcadelab.report.blocks import Block, Bullets, Code, Column, Figure, Fold, Paragraph, Section, Table
from arcadelab.report.claim_table import claims_table
from arcadelab.report.plots import costs, learning, scores, varied
from arcadelab.report.provenance import provenance
from arcadelab.report.sections import HOW_TO_READ, score_figure_in, unequal_terms_blocks
from arcadelab.report.tables import cost_tables, difference_tables, score_table
from arcadelab.report.wording import time_taken, whole
from arcadelab.stats.comparisons import Comparison
from arcadelab.study.yaml_files import read_mapping
from publication import claim_studies, one_recipe, originals, searches, small_tasks
from publication.account import account
from publication.records import RECORDS, headline, targets
from publication.studies import (
    CLAIM_STUDIES,
    COMPARISONS,
    GAMES,
    PLANNED,
    ROOT,
    comparisons,
    is_complete,
    is_recorded,
    processors,
    results,
    setting_of,
    side_by_side,
)

TITLE = "The DQN family against PPO and A2C"
SUCCESS = {
    "space-survival": "A success is a win: the game ends at 10,000 points.",
    "flappy-bird": "A success is 1,000 pipes, where the game is cut off.",
    "frogger": "A success is a game that brings a frog home.",
    "mario": "A success is a clear: Mario reaches the flag.",
}


def sections() -> list[Section]:
    compared = [study for study in COMPARISONS if is_recorded(study)]
    games = {study: _comparison(study) for study in compared}
    return [
        _verdicts(games),
        *games.values(),
        one_recipe.section(),
        _records(),
        Section("What we found", list(account())),
        *(replace(section, folded=True) for section in _details(compared)),
    ]


def _verdicts(games: dict[str, Section]) -> Section:
    answers = []
    for study, section in games.items():
        (comparison,) = comparisons(study)
        timed = {each.name: each for each in side_by_side(comparison).contenders}
        seconds = [timed[each.name].cost("cpu_seconds").value for each in comparison.ranked_learners]
        card = answer(comparison, score_figure_in(section))
        answers.append(replace(card, title=GAMES[comparison.title], beside=Column("CPU", seconds, time_taken)))
    return Section("Verdicts", [*answers, Paragraph(HOW_TO_READ)])


def _details(compared: list[str]) -> list[Section]:
    return [
        *across_games(comparisons(*compared)),
        *map(_claims, filter(is_recorded, CLAIM_STUDIES)),
        searches.section(),
        small_tasks.section(),
        _not_run(),
        _provenance(),
    ]


def _records() -> Section:
    shared = "On Space Survival: " + setting_of("record-space-survival")
    blocks: list[Block] = [headline(), targets(), Paragraph(shared), Fold("Training aids and learning curves")]
    blocks.append(Paragraph("Scores are the games' own. Pixel agents see pixels only, and get no demonstration."))
    blocks.append(Bullets([f"{GAMES[record.game]}: {record.aids}" for record in RECORDS]))
    for record in RECORDS:
        (curve,) = learning.by_steps(*comparisons(record.study))
        blocks.append(replace(curve, name=record.game, title=GAMES[record.game]))
    return Section("Records", blocks)


def _comparison(study: str) -> Section:
    (comparison,) = comparisons(study)
    timed = side_by_side(comparison)
    blocks: list[Block] = [*learning.by_steps(comparison), *learning.by_time(timed), Code(f"make {study}")]
    blocks += [*unequal_terms_blocks(comparison), Fold("Scores, differences and costs"), *_score_tables(comparison)]
    blocks += [Paragraph(SUCCESS[comparison.title]), *scores.plot(comparison), *cost_tables(timed)]
    timing = f"Timed on one core: {processors(timed.learners)}."
    if len(timed.runs) < len(comparison.runs):
        timing += " The costs and their plots leave out the reused runs, which trained at another time."
        timing += " So the mean scores in those plots differ a little from the table's."
    blocks += [Paragraph(timing), *costs.plot(timed)]
    return Section(f"Comparison on {GAMES[comparison.title]}", blocks)


def _claims(study: str) -> Section:
    blocks: list[Block] = [Paragraph(f"{_description(study)}."), Paragraph(setting_of(study)), Code(f"make {study}")]
    blocks += [claims_table(claim_studies.judged(study)), claim_studies.contenders_table(study)]
    return Section(f"Claims: {study}", [*blocks, *_claim_figures(study)])


def _claim_figures(study: str) -> Iterator[Figure]:
    if study in originals.THEIR_AGENT:
        for pair in originals.pairs(study):
            yield from _of_game(pair, originals.plot(pair))
        return
    for comparison in comparisons(study):
        if len(comparison.learners) > 1:
            yield from _of_game(comparison, learning.by_steps(comparison))
        yield from _of_game(comparison, varied.plot(comparison))


def _of_game(comparison: Comparison, parts: Iterable[Figure]) -> list[Figure]:
    """Tells one game's figures from another's in the same section."""
    game = GAMES[claim_studies.game_of(comparison.contenders[0])]
    return [replace(part, name=f"{comparison.title}-{part.name}", title=f"{game}: {part.title}") for part in parts]


def _score_tables(comparison: Comparison) -> Iterator[Table]:
    return (table for tables in (score_table, difference_tables) for table in tables(comparison))


def _description(study: str) -> str:
    return str(read_mapping(ROOT / f"experiments/{study}.yaml")["description"])


def _not_run() -> Section:
    open_studies = [study for study in PLANNED if not is_complete(study)]
    columns = [
        Column("Study", open_studies),
        Column("What it asks, and its estimated cost", list(map(_description, open_studies))),
        Column("Runs recorded", [len(results(each).each) if is_recorded(each) else 0 for each in open_studies], whole),
    ]
    return Section("Not run", [Table("studies", "Study files with runs to do", columns)])


def _provenance() -> Section:
    studies = filter(is_recorded, PLANNED)
    text = (
        "make report builds this page from results/reference/, with each table as CSV and LaTeX and each figure as "
        "PDF. Runs share their machine with other work, so CPU times are rough. "
        "For every plot of one study, run: arcadelab report results/reference/STUDY"
    )
    commands = (
        "The commands below are as recorded, and the folders that they reuse may not exist. To train a study afresh, "
        "run make STUDY. The recorded commands of the two replay studies on Mario name them record-mario."
    )
    return Section("Provenance", [Paragraph(text), Paragraph(commands), *provenance(results(*studies), ()).blocks])

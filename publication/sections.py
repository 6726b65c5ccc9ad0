"""The published report: the answer, and then a section for each question."""

from dataclasses import replace

from arcadelab.report.blocks import Column, Section, Table
from arcadelab.report.provenance import provenance
from arcadelab.report.wording import whole
from publication import claims, games, one_recipe, opening, records, searches, small_tasks
from publication.studies import ALL_COMPARISONS, COMPARISONS, PLANNED, description_of, is_complete, is_recorded, results
from publication.words import words

TITLE = "The DQN family against PPO and A2C"


def sections() -> list[Section]:
    appendices = [small_tasks.section(), _not_run(), _provenance()]
    return [
        the_answer(),
        games.game_by_game(),
        games.across_the_games(),
        one_recipe.section(),
        _with_help(),
        claims.section(),
        searches.section(),
        Section("What does this leave open?", words("limits")),
        *(replace(section, folded=True) for section in appendices),
    ]


def the_answer() -> Section:
    table = opening.answer_table(opening.results(*ALL_COMPARISONS))
    picture = opening.answer_picture(opening.results(*COMPARISONS))
    lead, *rest = words("answer")
    return Section("The answer", [lead, table, picture, *rest])


def _with_help() -> Section:
    return Section("What can a laptop reach with help?", [*words("with help"), records.aided_table(), *words("aids")])


def _not_run() -> Section:
    open_studies = [study for study in PLANNED if not is_complete(study)]
    columns = [
        Column("Study", open_studies),
        Column("What it asks, and its estimated cost", list(map(description_of, open_studies))),
        Column("Runs recorded", [len(results(each).each) if is_recorded(each) else 0 for each in open_studies], whole),
    ]
    return Section("Not run", [Table("studies", "Study files with runs to do", columns)])


def _provenance() -> Section:
    studies = filter(is_recorded, PLANNED)
    return Section("Provenance", [*words("provenance"), *provenance(results(*studies), ()).blocks])

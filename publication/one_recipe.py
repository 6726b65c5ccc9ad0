"""One agent and one recipe, from plain pixels."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from arcadelab.report.blocks import Block, Column, Figure, Fold, Key, Paragraph, Reference, Section, Table
from arcadelab.report.claim_table import claims_table
from arcadelab.report.plots.curves import Bundle, CurvePlot, bundles
from arcadelab.report.plots.drawing import references
from arcadelab.report.plots.learning import BY_STEPS
from arcadelab.report.styles import Style
from arcadelab.report.wording import percent, time_taken, whole
from arcadelab.stats.curves import Curve
from arcadelab.stats.runs import RunData
from publication import claim_studies
from publication.records import PLAIN, Record, plain_table
from publication.studies import comparison_of, comparisons, setting_of
from publication.timing import Timing
from publication.words import words

_UNSEEN = {"seaquest": "Seaquest", "qbert": "Q*bert", "mario-1-2": "Mario 1-2", "mario-4-1": "Mario 4-1"}
_TRANSFER = "one-recipe-transfer"
_CURVES = CurvePlot(
    "learning",
    "Learning on five games",
    "Validation games, on a scale from random play (0) to the game's target (100). Bold lines are means over n seeds, "
    "bands their 95% intervals, and faint lines single seeds.",
    "Agent steps",
    "Way to the target (%)",
)


def section() -> Section:
    blocks: list[Block] = [*words("one recipe"), plain_table(), *words("unseen games"), _unseen_table()]
    blocks += [Fold("Learning curves"), *_curves()]
    blocks += [Fold("From Mario 1-1 to 4-1"), Paragraph(setting_of(_TRANSFER))]
    blocks += [claims_table(claim_studies.judged(_TRANSFER)), *claim_studies.contenders_tables(_TRANSFER)]
    blocks += _transfer_curves()
    return Section("How far does one recipe go from plain pixels?", blocks)


def _unseen_table() -> Table:
    by_game = {each.title: each for each in comparisons("one-recipe-unseen")}
    found = [by_game[game] for game in _UNSEEN]
    agents = [learner for each in found for learner in each.learners]
    timing = Timing.of(found)
    columns = [
        Column("Game", list(_UNSEEN.values())),
        Column("Test score", [each.score.value for each in agents], whole),
        Column("Random play", [each.baseline.score.value if each.baseline else np.nan for each in found], whole),
        Column("Cleared", [each.test_mean("success") for each in agents], percent),
        Column("CPU", [timing.cost(each, "cpu_seconds") for each in agents], time_taken),
        Column("Memory (MB)", [timing.cost(each, "peak_rss_mb") for each in agents], whole),
    ]
    note = f"{setting_of('one-recipe-unseen')} {timing.note(agents)}"
    return Table("unseen", "Four that it had not seen, with one seed each", columns, note)


def _way_to_target(record: Record, run: RunData) -> Curve:
    """In percent, from random play."""
    steps, reached = run.validation(record.column)
    return Curve(steps, 100 * (reached - record.of_random_play) / (record.target - record.of_random_play))


def _curves() -> Iterator[Figure]:
    found: list[Bundle] = []
    for number, record in enumerate(PLAIN):
        found += bundles([replace(record.contender, name=record.title, number=number)], partial(_way_to_target, record))
    return _CURVES.figures(found, [Reference(Key("target", Style("#222222", ":")), 100)])


def _transfer_curves() -> Iterator[Figure]:
    """A report counts the steps of the model that a run starts from. Here both sides begin at 0."""

    def on_this_level(run: RunData) -> Curve:
        steps, scores = run.validation()
        return Curve(steps - run.setup.earlier_steps, scores)

    comparison = comparison_of(_TRANSFER)
    view = replace(BY_STEPS, x_label="Agent steps on 4-1")
    return view.figures(bundles(comparison.learners, on_this_level), references(comparison))

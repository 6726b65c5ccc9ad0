"""The section that pools several games."""

from collections.abc import Iterator, Sequence

import numpy as np

from arcadelab.report.blocks import Block, Column, Paragraph, Section, Table
from arcadelab.report.plots.drawing import Row, rows_figure
from arcadelab.report.plots.profiles import profile_figures
from arcadelab.report.styles import style_of
from arcadelab.report.tables import MOST_ROWS_UNFOLDED
from arcadelab.report.wording import listed, percent, whole
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.pooling import Pooled, pool


def across_games(comparisons: Sequence[Comparison]) -> Iterator[Section]:
    pooled = pool(comparisons)
    if pooled is None:
        return
    styles = {learner.name: style_of(learner) for learner in pooled.games[0].learners}
    rows = [Row(name, styles[name], iqm, np.concatenate(pooled.scores[name])) for name, iqm in pooled.iqm.items()]
    columns = [
        Column("Agent", [row.label for row in rows]),
        Column("Runs", [len(row.runs) for row in rows], whole),
        Column("Normalized IQM", [row.estimate for row in rows]),
    ]
    note = "The mean of the middle half of an agent's runs on all games, with its 95% interval."
    blocks: list[Block] = [
        _introduction(pooled, comparisons),
        Table("iqm", "Normalized interquartile mean", columns, note),
        _improvement_table(pooled),
        rows_figure("iqm", "Normalized scores", f"{note} Dots are runs.", rows, "Normalized score"),
        *profile_figures([(row.label, row.style, pooled.scores[row.label]) for row in rows], "Normalized score"),
    ]
    yield Section("Across games", blocks)


def _introduction(pooled: Pooled, comparisons: Sequence[Comparison]) -> Paragraph:
    games = listed([game.title for game in pooled.games], most=12)
    text = (
        f"This pools {games}. Each game weighs the same, on a scale where 0 "
        "is random play (or the untrained networks, where it was not run) and 1 is the best agent's mean."
    )
    if pooled.absent:
        text += f" Left out for lack of a finished run on every game: {listed(pooled.absent, most=12)}."
    if unused := [each.title for each in comparisons if each not in pooled.games]:
        text += f" Left out for lack of two agents, or of one above 0: {listed(unused, most=12)}."
    return Paragraph(text)


def _improvement_table(pooled: Pooled) -> Table:
    chances = pooled.improvement
    columns = [
        Column("Agent", [first for first, _ in chances]),
        Column("Against", [second for _, second in chances]),
        Column("Probability", list(chances.values()), percent),
    ]
    note = (
        "The chance that a run of the agent beats a run of the other on a game drawn from these; 50% is no advantage. "
        "The intervals are not corrected for the number of pairs."
    )
    return Table("improvement", "Probability of improvement", columns, note, len(chances) > MOST_ROWS_UNFOLDED)

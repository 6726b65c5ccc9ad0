"""The comparisons: game by game, and across the games."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from arcadelab.report.across_games import across_games
from arcadelab.report.answers import answer
from arcadelab.report.blocks import Block, Code, Column, Figure, Fold, Paragraph, Section, Table
from arcadelab.report.plots import learning, race, scores
from arcadelab.report.sections import unequal_terms_blocks
from arcadelab.report.tables import cost_tables, difference_tables, score_table
from arcadelab.report.wording import listed, time_taken, whole
from arcadelab.stats.pooling import Pooled, pool
from publication.studies import (
    ALL_COMPARISONS,
    COMPARISONS,
    comparison_of,
    comparisons,
    game_of,
    setting_of,
    title_and_budget,
    title_of,
)
from publication.timing import Timing
from publication.words import words

_SUCCESS = {
    "space-survival": "A success is a win: the game ends at 10,000 points.",
    "flappy-bird": "A success is 1,000 pipes, where the game is cut off.",
    "frogger": "A success is a game that brings a frog home.",
    "mario": "A success is a clear: Mario reaches the flag.",
}


def game_by_game() -> Section:
    details = (block for study in ALL_COMPARISONS for block in _one_game(study))
    return Section("What wins on each game?", [*words("each game"), *details])


def _one_game(study: str) -> Iterator[Block]:
    comparison = comparison_of(study)
    timing = Timing.of([comparison])
    timed = timing.comparison(comparison)
    chart = _of_study(study, scores.score_figure(comparison))
    seconds = [timing.cost(each, "cpu_seconds") for each in comparison.ranked_learners]
    curves = [*learning.by_steps(comparison), *learning.by_time(timed), *race.plot(comparison)]
    tables = [*score_table(comparison), *difference_tables(comparison), *cost_tables(timed)]

    title = title_and_budget(comparison)
    yield Fold(title)
    yield replace(answer(comparison, chart), title=title, beside=Column("CPU", seconds, time_taken))
    success = _SUCCESS[game_of(comparison.learners[0])]
    yield Paragraph(f"{setting_of(study)} {success} {timing.note(comparison.learners)}")
    yield Code(f"make {study}")
    yield from unequal_terms_blocks(comparison)
    yield from (_of_study(study, curve) for curve in curves)
    yield chart
    yield from (replace(table, name=f"{study}-{table.name}") for table in tables)


def _of_study(study: str, figure: Figure) -> Figure:
    return replace(figure, name=f"{study}-{figure.name}")


def across_the_games() -> Section:
    compared = comparisons(*COMPARISONS)
    pooled = pool(compared)
    assert pooled
    (in_full,) = across_games(compared, pooled)
    details = [block for block in in_full.blocks if not (isinstance(block, Table) and block.name == "iqm")]
    blocks = [*words("across games"), _aggregate_table(pooled), Fold("The scale, each run, and each pair"), *details]
    return Section("What wins across games, and at what cost?", blocks)


def _aggregate_table(pooled: Pooled) -> Table:
    timing = Timing.of(pooled.comparisons)
    costs = {
        name: np.array([[timing.cost(game.agents[agent], name) for agent in pooled.iqm] for game in pooled.games])
        for name in ("cpu_seconds", "peak_rss_mb")
    }
    is_timed = np.isfinite(costs["cpu_seconds"]).all(axis=1)
    timed = [title_of(comparison) for comparison, kept in zip(pooled.comparisons, is_timed, strict=True) if kept]
    columns = [
        Column("Agent", list(pooled.iqm)),
        Column("Normalized score", list(pooled.iqm.values())),
        Column("CPU", list(costs["cpu_seconds"][is_timed].sum(axis=0)), time_taken),
        Column("Memory (MB)", list(costs["peak_rss_mb"][is_timed].max(axis=0)), whole),
    ]
    note = (
        "The mean of the middle half of an agent's runs on all games, with its 95% interval: 0 is random play, and 1 "
        f"each game's best mean. CPU time is for one run each of {listed(timed)}, and memory is the most that one of "
        f"them takes. {timing.note()}"
    )
    return Table("aggregate", "Score and cost across games", columns, note)

"""The section that pools several games."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from arcadelab.report.blocks import Block, Column, Figure, Key, Paragraph, Row, Section, Table
from arcadelab.report.plots.drawing import batches, rows_figure
from arcadelab.report.plots.profiles import profile_figures
from arcadelab.report.styles import Style, style_of
from arcadelab.report.tables import MOST_ROWS_UNFOLDED
from arcadelab.report.wording import counted, listed, percent, whole
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.intervals import Estimate, Floats
from arcadelab.stats.pooling import Pooled, pool

TITLE = "Across games"
_MEASURES = {"iqm": "IQM", "median": "Median", "mean": "Mean", "optimality_gap": "Optimality gap"}
_IQM = "The mean of the middle half of an agent's runs on all games, with its 95% interval."


def across_games(comparisons: Sequence[Comparison], pooled: Pooled | None = None) -> Iterator[Section]:
    """`pooled` is `pool(comparisons)`, for a caller that has it already."""
    pooled = pooled or pool(comparisons)
    if pooled is None:
        return
    styles = {name: style_of(pooled.games[0].agents[name]) for name in pooled.iqm}
    axis = "Human-normalized score" if pooled.against_humans else "Normalized score"
    blocks: list[Block] = [Paragraph(scope(pooled, comparisons))]
    profiles = [(name, style, pooled.scores[name]) for name, style in styles.items()]
    profiles_drawn = profile_figures(profiles, axis, typical=pooled.against_humans and len(pooled.games) > 10)
    if pooled.against_humans:
        blocks += [_aggregates_table(pooled), *_sample_efficiency(pooled, styles), *profiles_drawn]
        blocks += _aggregate_figures(pooled, styles)
    else:
        rows = [Row(name, styles[name], iqm, np.concatenate(pooled.scores[name])) for name, iqm in pooled.iqm.items()]
        figure = rows_figure("iqm", "Normalized scores", f"{_IQM} Dots are runs.", rows, axis)
        blocks += [_iqm_table(rows), figure, *profiles_drawn]
    yield Section(TITLE, [*blocks, *_improvement_table(pooled)])


def scope(pooled: Pooled, comparisons: Sequence[Comparison]) -> str:
    """What is pooled, on which scale, and what is left out."""
    titles = [game.comparisons[0].title for game in pooled.games]
    text = f"This pools {listed(titles, most=12) if len(titles) <= 12 else counted(len(titles), 'game')}. "
    if scale := pooled.comparisons[0].scale:
        text += f"Each game weighs the same, on a scale where 0 is random play and 1 is human. {scale.credit}".rstrip()
        lack = "of a human score, or of an agent's runs"
    else:
        text += (
            "Each game weighs the same, on a scale where 0 is random play (or the untrained networks, where it was "
            "not run) and 1 is the best agent's mean."
        )
        lack = "of two agents, or of one above 0"
    if pooled.comparisons[0].kind_of_score == "training":
        text += " The scores are training returns."
    if pooled.absent:
        text += f" Left out for lack of a finished run on every game: {listed(pooled.absent, most=12)}."
    used = set(pooled.comparisons)
    if unused := [each.title for each in comparisons if each not in used]:
        text += f" Left out for lack {lack}: {listed(unused, most=12)}."
    return text


def _iqm_table(rows: Sequence[Row]) -> Table:
    columns = [
        Column("Agent", [row.label for row in rows]),
        Column("Runs", [len(row.runs) for row in rows], whole),
        Column("Normalized IQM", [row.estimate for row in rows]),
    ]
    return Table("iqm", "Normalized interquartile mean", columns, _IQM)


def _aggregates_table(pooled: Pooled) -> Table:
    columns = [Column(title, list(pooled.measures[key].values())) for key, title in _MEASURES.items()]
    note = (
        "As Agarwal et al. (2021) define them, with 95% intervals. The IQM is the mean of the middle half of all runs. "
        "The median and the mean are of the games' means. The optimality gap is how far a run falls short of human, so "
        "lower is better."
    )
    return Table("aggregates", "Human-normalized scores", [Column("Agent", list(pooled.iqm)), *columns], note)


def _aggregate_figures(pooled: Pooled, styles: dict[str, Style]) -> Iterator[Figure]:
    for key, title in _MEASURES.items():
        rows = [Row(name, styles[name], estimate, np.empty(0)) for name, estimate in pooled.measures[key].items()]
        yield rows_figure(key, title, "With 95% intervals.", rows, f"{title} of human-normalized scores")


def _sample_efficiency(pooled: Pooled, styles: dict[str, Style]) -> Iterator[Figure]:
    curves = [(Key(name, style), curve) for name, style in styles.items() if (curve := pooled.sample_efficiency(name))]
    caption = "The IQM during training, over the steps that all an agent's runs cover, with 95% bands."
    for part, batch in batches(curves):
        legend = [Key(key.label, key.style._replace(marker="")) for key, _ in batch]
        yield Figure("sample-efficiency", f"Sample efficiency{part}", caption, partial(_draw_curves, batch), legend)


def _draw_curves(curves: Sequence[tuple[Key, tuple[Floats, Estimate]]], axes: Axes) -> None:
    for (_, style), (steps, iqm) in curves:
        axes.fill_between(steps, iqm.low, iqm.high, color=style.colour, alpha=0.12, linewidth=0)
        axes.plot(steps, iqm.value, color=style.colour, linestyle=style.dashes)
    axes.set(xlabel="Steps", ylabel="IQM of human-normalized scores")


def _improvement_table(pooled: Pooled) -> Iterator[Table]:
    if chances := pooled.improvement:
        columns = [
            Column("Agent", [first for first, _ in chances]),
            Column("Against", [second for _, second in chances]),
            Column("Probability", list(chances.values()), percent),
        ]
        note = (
            "The chance that a run of the agent beats a run of the other on a game drawn from these; 50% is no "
            "advantage. The intervals are not corrected for the number of pairs."
        )
        yield Table("improvement", "Probability of improvement", columns, note, len(chances) > MOST_ROWS_UNFOLDED / 2)

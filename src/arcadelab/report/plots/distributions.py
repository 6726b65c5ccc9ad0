"""How score and reward spread over single test games."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from arcadelab.report.blocks import Figure
from arcadelab.report.plots.drawing import label_rows, rows_height, with_count
from arcadelab.report.styles import style_of
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.contenders import Contender
from arcadelab.stats.intervals import Floats

BINS = 40


def plot(comparison: Comparison) -> Iterator[Figure]:
    rows = comparison.ranked
    labels, colours = [with_count(each.name, each.seeds) for each in rows], [style_of(each).colour for each in rows]
    scores, rewards = (_of_all_seeds(rows, column) for column in ("score", "reward"))
    views = {"score": scores}
    if not all(map(np.array_equal, scores, rewards)):
        views["reward"] = rewards
    caption = "The test games of all seeds. Each row is scaled to its tallest bar, and the tick is its median."
    for column, games in views.items():
        if rows and all(np.isfinite(values).all() for values in games):
            draw = partial(_draw, labels, colours, games, f"{column.capitalize()} of a test game")
            yield Figure(f"{column}-distribution", f"Distribution of {column}", caption, draw, (), rows_height(labels))


def _of_all_seeds(rows: Sequence[Contender], column: str) -> list[Floats]:
    return [np.concatenate([run.test_games.get(column, [np.nan]) for run in each.finished]) for each in rows]


def _edges(values: Floats) -> Floats:
    low, high = values.min(), values.max()
    if (values == values.round()).all() and high - low < 1e9:  # bins that split whole numbers unevenly make false peaks
        width = np.ceil((high - low + 1) / BINS)
        return np.arange(low - 0.5, high + width, width)
    margin = max(1e-9, 1e-9 * abs(high))
    return np.linspace(low - margin, high + margin, BINS + 1)


def _draw(labels: Sequence[str], colours: Sequence[str], games: Sequence[Floats], axis: str, axes: Axes) -> None:
    edges = _edges(np.concatenate(games))
    for row, (colour, values) in enumerate(zip(colours, games, strict=True)):
        counts, floor = np.histogram(values, edges)[0], row + 0.35
        tops = floor - 0.75 * np.append(counts, 0) / counts.max()
        axes.fill_between(edges, floor, tops, step="post", color=colour, alpha=0.8, linewidth=0.4)
        axes.plot(np.median(values), floor, "|", color="black", markersize=6, markeredgewidth=1.2)
    label_rows(axes, labels)
    axes.set_xlabel(axis)

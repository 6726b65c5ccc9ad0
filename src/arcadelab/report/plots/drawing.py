"""What many plots share: estimates in rows, reference lines, and splitting a crowd of agents over several figures."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes

from arcadelab.report.blocks import Figure, Key, Reference, Row
from arcadelab.report.styles import BASELINE, COLOURS, Style
from arcadelab.report.wording import one_line, spell
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.intervals import Floats

Item = TypeVar("Item")
HEIGHT = 2.3
MOST_DOTS = 100  # in a row
ROW_HEIGHT = 0.17  # inches per line of a row's label
LABEL_WIDTH = 30  # characters
_REACH = 0.5  # how far a reference line may lie from the data, in multiples of their range
_PUBLISHED_STYLES = (Style("#222222", ":"), Style("#222222", "-."), Style("#999999", ":"), Style("#999999", "-."))


ZERO = Reference(Key("", Style("#777777")), 0.0)


def references(comparison: Comparison) -> list[Reference]:
    """Random play and the published scores."""
    lines = [
        Reference(Key(f"{each.label} (other protocol)", _PUBLISHED_STYLES[index % len(_PUBLISHED_STYLES)]), each.score)
        for index, each in enumerate(comparison.published)
    ]
    if baseline := comparison.baseline:
        lines.insert(0, Reference(Key(with_count("random play", baseline.seeds), BASELINE), baseline.score.value))
    if scale := comparison.scale:
        lines.append(Reference(Key("human", _PUBLISHED_STYLES[1]), scale.human))
        lines += [] if baseline else [Reference(Key("random play", BASELINE), scale.random)]
    return lines


def within_reach(lines: Sequence[Reference], values: Floats) -> tuple[list[Reference], list[Key]]:
    """The lines to draw, and the legend of all. One that would squash the values flat is only named, with its score."""
    reach = _REACH * np.ptp(values) or np.inf
    near = [line for line in lines if not max(values.min() - line.score, line.score - values.max()) > reach]
    keys = [
        line.key if line in near else Key(f"{line.key.label}: {spell(line.score)}, off the scale", Style("none"))
        for line in lines
        if line.key.label
    ]
    return near, keys


def draw_references(axes: Axes, lines: Sequence[Reference], *, upright: bool = False) -> None:
    for (_, style), score in lines:
        (axes.axvline if upright else axes.axhline)(score, color=style.colour, linestyle=style.dashes, linewidth=0.9)


def with_count(label: str, runs: int) -> str:
    return f"{label} (n={runs})"


def batches(items: Sequence[Item]) -> Iterator[tuple[str, Sequence[Item]]]:
    """Groups with no more members than there are colours, each with the end of its figure's title."""
    count = math.ceil(len(items) / len(COLOURS))
    for index in range(count):
        part = f", part {index + 1} of {count}" if count > 1 else ""
        yield part, items[index * len(COLOURS) : (index + 1) * len(COLOURS)]


def wrapped(label: str, width: int = LABEL_WIDTH) -> str:
    label = one_line(label)
    if len(label) > 3 * width:  # names made by `vary` differ at the end, so that part stays
        label = f"{label[:width]}\N{HORIZONTAL ELLIPSIS}{label[-2 * width :]}"
    if len(label) > width:  # let it break between the settings that `vary` put in a name
        label = re.sub(r",(?=[A-Za-z_]\w*=)", ", ", label)
    return textwrap.fill(label, width)


def rows_height(labels: Sequence[str]) -> float:
    lines = max(wrapped(label).count("\n") + 1 for label in labels)
    return max(HEIGHT, len(labels) * (lines + 0.2) * ROW_HEIGHT)


def label_rows(axes: Axes, labels: Sequence[str]) -> None:
    axes.set_yticks(range(len(labels)), [wrapped(label) for label in labels])
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    axes.grid(False, axis="y")


def draw_point(axes: Axes, x: float, y: float, style: Style) -> None:
    axes.plot(x, y, marker=style.marker or "o", color=style.colour, markersize=5.5, markeredgecolor="white", zorder=4)


def rows_figure(
    name: str, title: str, caption: str, rows: Sequence[Row], axis: str, lines: Sequence[Reference] = ()
) -> Figure:
    """A row per agent: its estimate with the interval, and its runs as dots beneath."""
    labels = [with_count(row.label, len(row.runs)) if len(row.runs) else row.label for row in rows]
    near, keys = within_reach([line for line in lines if line is not ZERO], extent(rows))
    draw = partial(_draw_rows, rows, labels, axis, [*near, *(line for line in lines if line is ZERO)])
    return Figure(name, title, caption, draw, keys, rows_height(labels))


def extent(rows: Sequence[Row]) -> Floats:
    """The lowest and the highest number that the rows show."""
    values = np.concatenate([np.append(row.runs, row.estimate) for row in rows])
    return np.array([np.nanmin(values), np.nanmax(values)])


def spread_of(runs: Floats) -> Floats:
    """The runs, or as many of their quantiles as can be told apart."""
    return runs if len(runs) <= MOST_DOTS else np.quantile(runs, np.linspace(0, 1, MOST_DOTS), method="nearest")


def _draw_rows(rows: Sequence[Row], labels: Sequence[str], axis: str, lines: Sequence[Reference], axes: Axes) -> None:
    offset = min(0.27, 0.05 * len(rows))
    for y, (_, style, estimate, runs) in enumerate(rows):
        dots = spread_of(runs)
        axes.plot(dots, np.full(len(dots), y + offset), "o", color=style.colour, markersize=2.8, alpha=0.5, mew=0)
        axes.plot([estimate.low, estimate.high], [y, y], color=style.colour, linewidth=1.6)
        draw_point(axes, estimate.value, y, style)
    draw_references(axes, lines, upright=True)
    label_rows(axes, labels)
    axes.set_xlabel(axis)

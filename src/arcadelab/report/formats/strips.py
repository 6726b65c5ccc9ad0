"""Where the marks of an answer's chart lie, in percent of its width."""

from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

from arcadelab.report.blocks import Answer, Key
from arcadelab.report.plots.drawing import extent, spread_of, within_reach
from arcadelab.report.wording import compact

_LONGEST_BAR = 0.35  # past the dots, in multiples of their range: an interval from three seeds would squash them


class Strip(NamedTuple):
    colour: str
    mean: float
    bar: tuple[float, float] | None
    dots: list[float]


class Chart(NamedTuple):
    strips: list[Strip]
    ticks: list[tuple[float, str]]
    lines: list[tuple[float, Key]]
    legend: list[Key]


def chart_of(answer: Answer) -> Chart:
    low, high = extent(answer.rows)
    dots = np.concatenate([row.runs for row in answer.rows])
    if len(dots) and (room := _LONGEST_BAR * np.ptp(dots)):
        low, high = max(low, dots.min() - room), min(high, dots.max() + room)
    lines, legend = within_reach(answer.lines, np.array([low, high]))
    ends = [low, high, *(line.score for line in lines)]
    margin = 0.04 * (np.ptp(ends) or max(abs(low), 1))
    low, high = min(ends) - margin, max(ends) + margin

    def place(value: float) -> float:
        return round(100 * min(max(float((value - low) / (high - low)), 0), 1), 1)

    strips = [
        Strip(
            style.colour,
            place(estimate.value),
            (place(estimate.low), place(estimate.high)) if np.isfinite(estimate.low) else None,
            [place(score) for score in spread_of(runs)],
        )
        for _, style, estimate, runs in answer.rows
    ]
    marked = [tick for tick in MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high) if low <= tick <= high]
    ticks = [(place(tick), (answer.form or compact)(tick)) for tick in marked]
    return Chart(strips, ticks, [(place(line.score), line.key) for line in lines], legend)

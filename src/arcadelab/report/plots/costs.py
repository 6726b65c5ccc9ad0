"""Score against CPU time and against memory."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from arcadelab.report.blocks import Figure, Key, Reference
from arcadelab.report.plots.drawing import draw_point, draw_references, references, with_count, within_reach
from arcadelab.report.styles import style_of
from arcadelab.report.wording import processor_suffix
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.contenders import Contender

COSTS = {
    "cpu_seconds": ("cpu", "CPU time", "CPU time of training (s)"),
    "peak_rss_mb": ("memory", "memory", "Peak memory (MB)"),
}


def plot(comparison: Comparison) -> Iterator[Figure]:
    caption = "Higher and further left is better. Markers are means, bars 95% intervals, and dots single seeds."
    for processor, learners in comparison.by_processor.items():
        for cost, (name, noun, axis) in COSTS.items():
            if rows := [each for each in learners if np.isfinite(each.cost(cost).value)]:
                title = f"Score against {noun}{processor_suffix(comparison, processor)}"
                legend = [Key(with_count(each.name, each.seeds), style_of(each)._replace(dashes="")) for each in rows]
                lines, keys = within_reach(references(comparison), np.concatenate([each.scores for each in rows]))
                legend += keys
                yield Figure(f"score-{name}", title, caption, partial(_draw, rows, lines, cost, axis), legend)


def _draw(learners: Sequence[Contender], lines: Sequence[Reference], cost: str, axis: str, axes: Axes) -> None:
    for each in learners:
        x, colour = each.cost(cost).value, style_of(each).colour
        axes.plot(each.costs(cost), each.scores, "o", color=colour, markersize=2.8, alpha=0.4, mew=0)
        axes.plot([x, x], [each.score.low, each.score.high], color=colour, linewidth=1.1)
        draw_point(axes, x, each.score.value, style_of(each))
    draw_references(axes, lines)
    axes.set(xlim=(0, 1.08 * axes.dataLim.x1 or 1), xlabel=axis, ylabel="Test score")

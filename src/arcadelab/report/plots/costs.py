"""Score against CPU time and against memory."""

from collections.abc import Iterator, Sequence
from functools import partial

from matplotlib.axes import Axes

from arcadelab.report.blocks import Figure, Key
from arcadelab.report.contenders import Contender
from arcadelab.report.contests import Contest
from arcadelab.report.plots.drawing import Reference, draw_point, draw_references, references, with_count

COSTS = {
    "cpu_seconds": ("cpu", "CPU time", "CPU time of training (s)"),
    "peak_rss_mb": ("memory", "memory", "Peak memory (MB)"),
}


def plot(contest: Contest) -> Iterator[Figure]:
    learners, lines = [each for each in contest.learners if each.seeds], references(contest)
    if not learners:
        return
    legend = [Key(with_count(each.name, each.seeds), each.style._replace(dashes="")) for each in learners]
    caption = "Higher and further left is better. Markers are means, bars 95% intervals, and dots single seeds."
    for cost, (name, title, axis) in COSTS.items():
        draw = partial(_draw, learners, lines, cost, axis)
        yield Figure(f"score-{name}", f"Score against {title}", caption, draw, legend + [line.key for line in lines])


def _draw(learners: Sequence[Contender], lines: Sequence[Reference], cost: str, axis: str, axes: Axes) -> None:
    for each in learners:
        x, colour = each.mean_cost(cost), each.style.colour
        costs = [getattr(run.record, cost) for run in each.finished]
        axes.plot(costs, each.scores, "o", color=colour, markersize=2.8, alpha=0.4, mew=0)
        axes.plot([x, x], [each.score.low, each.score.high], color=colour, linewidth=1.1)
        draw_point(axes, x, each.score.value, each.style)
    draw_references(axes, lines)
    axes.set(xlim=(0, 1.08 * axes.dataLim.x1 or 1), xlabel=axis, ylabel="Test score")

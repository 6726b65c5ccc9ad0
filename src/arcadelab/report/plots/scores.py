"""Each agent's test score."""

from collections.abc import Iterator

from arcadelab.report.blocks import Figure, Row
from arcadelab.report.plots.drawing import references, rows_figure
from arcadelab.report.styles import style_of
from arcadelab.report.wording import SCORE_AXIS
from arcadelab.stats.comparisons import Comparison


def plot(comparison: Comparison) -> Iterator[Figure]:
    if comparison.ranked_learners:
        yield score_figure(comparison)


def score_figure(comparison: Comparison) -> Figure:
    rows = [Row(each.name, style_of(each), each.score, each.scores) for each in comparison.ranked_learners]
    caption = (
        "Means with 95% intervals. Each dot is a seed. For a verdict, use the differences, not the overlap of bars."
    )
    return rows_figure(
        "scores", "Final scores", caption, rows, SCORE_AXIS[comparison.kind_of_score], references(comparison)
    )

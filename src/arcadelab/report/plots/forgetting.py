"""The fall from each run's peak to its end."""

from collections.abc import Iterator

import numpy as np

from arcadelab.report.blocks import Figure, Row
from arcadelab.report.plots.drawing import ZERO, rows_figure
from arcadelab.report.styles import style_of
from arcadelab.stats.comparisons import Comparison


def plot(comparison: Comparison) -> Iterator[Figure]:
    measured = [each for each in comparison.ranked_learners if np.isfinite(each.falls).all()]
    if rows := [Row(each.name, style_of(each), each.fall, each.falls) for each in measured]:
        caption = "Corrected for the luck in picking a peak, so it can be negative. Means, 95% intervals and seeds."
        yield rows_figure("forgetting", "Forgetting", caption, rows, "Fall in score from peak to end", [ZERO])

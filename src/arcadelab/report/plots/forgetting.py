"""The fall from each run's peak to its end."""

from collections.abc import Iterator

import numpy as np

from arcadelab.report.blocks import Figure
from arcadelab.report.contests import Contest
from arcadelab.report.plots.drawing import ZERO, Row, rows_figure
from arcadelab.stats.intervals import mean_interval


def plot(contest: Contest) -> Iterator[Figure]:
    measured = [each for each in contest.ranked_learners if np.isfinite(each.falls).all()]
    if rows := [Row(each.name, each.style, mean_interval(each.falls), each.falls) for each in measured]:
        caption = "Corrected for the luck in picking a peak, so it can be negative. Means, 95% intervals and seeds."
        yield rows_figure("forgetting", "Forgetting", caption, rows, "Fall in score from peak to end", [ZERO])

"""Each agent's test score."""

from collections.abc import Iterator

from arcadelab.report.blocks import Figure
from arcadelab.report.contests import Contest
from arcadelab.report.plots.drawing import Row, references, rows_figure


def plot(contest: Contest) -> Iterator[Figure]:
    if contest.ranked_learners:
        yield score_figure(contest)


def score_figure(contest: Contest) -> Figure:
    rows = [Row(each.name, each.style, each.score, each.scores) for each in contest.ranked_learners]
    caption = (
        "Means with 95% intervals. Each dot is a seed. For a verdict, use the differences, not the overlap of bars."
    )
    return rows_figure("scores", "Final scores", caption, rows, "Test score", references(contest))

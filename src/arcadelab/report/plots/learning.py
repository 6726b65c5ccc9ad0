"""Learning curves."""

from collections.abc import Iterator

from arcadelab.report.blocks import Figure
from arcadelab.report.contests import Contest
from arcadelab.report.plots.curves import CurvePlot, bundles
from arcadelab.report.plots.drawing import references

BY_STEPS = CurvePlot(
    "learning-steps",
    "Learning against steps",
    "Bold lines are means over n seeds, bands their 95% intervals, and faint lines single seeds.",
    "Agent steps",
    "Validation score",
)
BY_TIME = CurvePlot(
    "learning-cpu",
    "Learning against CPU time",
    "Read upward from any time to compare the agents at equal cost. A mean ends where its quickest seed did.",
    "CPU time of training (s)",
    "Validation score",
)


def plot(contest: Contest) -> Iterator[Figure]:
    lines = references(contest)
    yield from BY_STEPS.figures(bundles(contest.learners, lambda run: run.validation()), lines)
    yield from BY_TIME.figures(bundles(contest.learners, lambda run: run.validation(against="cpu_seconds")), lines)

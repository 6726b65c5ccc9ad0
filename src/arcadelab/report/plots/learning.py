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


def by_steps(contest: Contest) -> Iterator[Figure]:
    return BY_STEPS.figures(bundles(contest.learners, lambda run: run.validation()), references(contest))


def by_time(contest: Contest) -> Iterator[Figure]:
    curves = bundles(contest.learners, lambda run: run.validation(against="cpu_seconds"))
    return BY_TIME.figures(curves, references(contest))


def plot(contest: Contest) -> Iterator[Figure]:
    yield from by_steps(contest)
    yield from by_time(contest)

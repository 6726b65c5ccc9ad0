"""Reward and length of the training games, against their number."""

from collections.abc import Iterator

from arcadelab.report.blocks import Figure
from arcadelab.report.contests import Contest
from arcadelab.report.plots.curves import CurvePlot, bundles

VIEWS = {
    "reward": ("Reward per episode", "The reward of the training games, which are played while exploring."),
    "length": ("Episode length (steps)", "With the same budget of steps, longer games mean fewer of them."),
    "reward per step": ("Reward per step", "The reward of the training games divided by their length."),
}


def plot(contest: Contest) -> Iterator[Figure]:
    for measure in VIEWS:
        yield from _view(contest, measure)


def _view(contest: Contest, measure: str) -> Iterator[Figure]:
    axis, caption = VIEWS[measure]
    view = CurvePlot(f"training-{measure}", f"Training {measure}", caption, "Training episodes", axis)
    return view.figures(bundles(contest.learners, lambda run: run.training[measure]))

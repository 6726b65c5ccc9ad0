"""Reward and length of the training games, against their number."""

from collections.abc import Iterator

from arcadelab.report.blocks import Figure
from arcadelab.report.plots.curves import HELD, CurvePlot, bundles
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.runs import no_logs

VIEWS = {
    "reward": ("Reward per episode", "The reward of the training games, which are played while exploring."),
    "length": ("Episode length (steps)", "With the same budget of steps, longer games mean fewer of them."),
    "reward per step": ("Reward per step", "The reward of the training games divided by their length."),
}


def plot(comparison: Comparison) -> Iterator[Figure]:
    for measure in VIEWS:
        yield from _view(comparison, measure)


def _view(comparison: Comparison, measure: str) -> Iterator[Figure]:
    axis, caption = VIEWS[measure]
    view = CurvePlot(f"training-{measure}", f"Training {measure}", f"{caption} {HELD}", "Training episodes", axis)
    logged = [each for each in comparison.learners if any(run.load_logs is not no_logs for run in each.runs)]
    return view.figures(bundles(logged, lambda run: run.training_curves[measure]))

"""Learning curves."""

from collections.abc import Iterator
from dataclasses import replace

from arcadelab.report.blocks import Figure
from arcadelab.report.plots.curves import HELD, CurvePlot, bundles
from arcadelab.report.plots.drawing import references
from arcadelab.report.wording import SCORE_AXIS, processor_suffix
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.curves import filled_in

_WIDEST_LINEAR = 10  # the slowest agent's time over the quickest's. Beyond it, the quick ones would be one upright line

BY_STEPS = CurvePlot(
    "learning-steps",
    "Learning against steps",
    "Bold lines are means over n seeds, bands their 95% intervals, and faint lines single seeds if they are few.",
    "Agent steps",
    "Validation score",
    of_scores=True,
)
BY_TIME = CurvePlot(
    "learning-cpu",
    "Learning against CPU time",
    f"Read upward from any time to compare the agents at equal cost. {HELD}",
    "CPU time of training (s)",
    "Validation score",
    of_scores=True,
)


def by_steps(comparison: Comparison) -> Iterator[Figure]:
    view = BY_STEPS
    if comparison.kind_of_score != "test":
        view = replace(view, x_label="Steps", y_label=SCORE_AXIS[comparison.kind_of_score])
    return view.figures(bundles(comparison.learners, lambda run: run.validation()), references(comparison))


def by_time(comparison: Comparison) -> Iterator[Figure]:
    for processor, learners in comparison.by_processor.items():
        view = replace(BY_TIME, title=BY_TIME.title + processor_suffix(comparison, processor))
        curves = bundles(learners, lambda run: run.validation(against="cpu_seconds"))
        ends = [max(curve.x[-1] for curve in each.every_run) for each in curves if each.contender.seeds]
        if ends and 0 < _WIDEST_LINEAR * min(ends) < max(ends):
            view = replace(view, x_label="CPU time of training (s, log scale)", log_x_from=min(ends) / 10)
            curves = bundles(learners, lambda run: filled_in(run.validation(against="cpu_seconds")))
        yield from view.figures(curves, references(comparison))


def plot(comparison: Comparison) -> Iterator[Figure]:
    yield from by_steps(comparison)
    yield from by_time(comparison)

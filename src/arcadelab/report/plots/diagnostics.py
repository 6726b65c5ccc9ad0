"""Loss, epsilon, and how well the agents predict their own returns."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from arcadelab.report.blocks import Figure, Key
from arcadelab.report.contests import Contest
from arcadelab.report.history import Curve, History, curve
from arcadelab.report.plots.curves import Bundle, CurvePlot, bundles, mean_curve
from arcadelab.report.plots.drawing import ZERO, batches, draw_point
from arcadelab.report.styles import BASELINE

LOSS = CurvePlot(
    "loss",
    "Loss",
    "For an actor-critic, the critic's loss. The targets move as an agent learns, so a rise need not be a fault. On a "
    "log scale, means are geometric.",
    "Agent steps",
    "Loss",
    logarithmic=True,
)
EPSILON = CurvePlot(
    "epsilon",
    "Exploration",
    "The chance of a random action in training. Equal schedules hide one another.",
    "Agent steps",
    "Epsilon",
)
OVERESTIMATION = CurvePlot(
    "overestimation",
    "Overestimation",
    "Above zero, an agent expects more than it gets: the bias that Double DQN is meant to cure. In games that a step "
    "limit ends, the agent's own value stands in for the rest of the return.",
    "Agent steps",
    "Predicted value \N{MINUS SIGN} return received",
)


def plot(contest: Contest) -> Iterator[Figure]:
    learners = contest.learners
    received = bundles(learners, partial(_paired, column="discounted_return"))
    predicted = bundles(learners, partial(_paired, column="predicted_value"))
    caption = "Means over the steps of the validation games, joined in the order of training. The marker is the end."
    for part, batch in batches([pair for pair in zip(received, predicted, strict=True) if pair[0].averaged]):
        legend = [Key(bundle.key.label, bundle.contender.style) for bundle, _ in batch] + [Key("exact", BASELINE)]
        yield Figure("value", f"Predicted value against return{part}", caption, partial(_draw_values, batch), legend)
    yield from OVERESTIMATION.figures(bundles(learners, _excess), [ZERO])
    yield from LOSS.figures(bundles(learners, lambda run: run.learner["loss"]))
    yield from EPSILON.figures(bundles(learners, lambda run: run.learner["epsilon"]))


def _gap(run: History) -> np.ndarray:
    return (run.validations["predicted_value"] - run.validations["discounted_return"]).mean(axis=1)


def _excess(run: History) -> Curve:
    return curve(run.validations["step"][:, 0], _gap(run))


def _paired(run: History, column: str) -> Curve:
    """The column at the validations that have both a prediction and a return."""
    return curve(
        np.where(np.isfinite(_gap(run)), run.validations["step"][:, 0], np.nan), run.validations[column].mean(1)
    )


def _draw_values(batch: Sequence[tuple[Bundle, Bundle]], axes: Axes) -> None:
    for received, predicted in batch:
        style = received.contender.style
        x, y = (mean_curve(bundle.averaged)[1].value for bundle in (received, predicted))
        axes.plot(x, y, color=style.colour, linestyle=style.dashes, linewidth=1.1)
        if len(x):
            draw_point(axes, x[-1], y[-1], style)
    ends = min(axes.get_xlim()[0], axes.get_ylim()[0]), max(axes.get_xlim()[1], axes.get_ylim()[1])
    axes.plot(ends, ends, color=BASELINE.colour, linestyle=BASELINE.dashes, linewidth=0.9, zorder=1)
    axes.set(xlim=ends, ylim=ends, xlabel="Discounted return received", ylabel="Predicted value")

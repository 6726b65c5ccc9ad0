"""Loss, epsilon, and how well the agents predict their own returns."""

from collections.abc import Iterator, Sequence
from functools import partial

from matplotlib.axes import Axes

from arcadelab.report.blocks import Figure, Key
from arcadelab.report.plots.curves import Bundle, CurvePlot, bundles
from arcadelab.report.plots.drawing import ZERO, batches, draw_point
from arcadelab.report.styles import BASELINE, style_of
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.curves import NO_CURVE, Curve
from arcadelab.stats.runs import LOGGED, RunData

_MOST_LOGGED = 24  # progress.csv has them all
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


def plot(comparison: Comparison) -> Iterator[Figure]:
    learners = [each for each in comparison.learners if each.setup.is_ours]
    received = bundles(learners, lambda run: run.value_curves["received"])
    predicted = bundles(learners, lambda run: run.value_curves["predicted"])
    caption = "Means over the steps of the validation games, joined in the order of training. The marker is the end."
    for part, batch in batches([pair for pair in zip(received, predicted, strict=True) if pair[0].averaged]):
        legend = [Key(bundle.key.label, style_of(bundle.contender)) for bundle, _ in batch] + [Key("exact", BASELINE)]
        yield Figure("value", f"Predicted value against return{part}", caption, partial(_draw_values, batch), legend)
    yield from OVERESTIMATION.figures(bundles(learners, lambda run: run.value_curves["excess"]), [ZERO])
    yield from LOSS.figures(bundles(learners, lambda run: run.training_curves["loss"]))
    yield from EPSILON.figures(bundles(learners, lambda run: run.training_curves["epsilon"]))
    logged = {key for each in learners for run in each.runs for key in run.training_curves if key.startswith(LOGGED)}
    for key in sorted(logged)[:_MOST_LOGGED]:
        name = key.removeprefix(LOGGED)
        curves = CurvePlot("logged", name, "As the algorithm logs it.", "Agent steps", name)
        yield from curves.figures(bundles(learners, partial(_logged, key)))


def _logged(key: str, run: RunData) -> Curve:
    return run.training_curves.get(key, NO_CURVE)


def _draw_values(batch: Sequence[tuple[Bundle, Bundle]], axes: Axes) -> None:
    for received, predicted in batch:
        style = style_of(received.contender)
        (_, returns), (_, values) = received.mean(), predicted.mean()
        x, y = returns.value, values.value
        axes.plot(x, y, color=style.colour, linestyle=style.dashes, linewidth=1.1)
        if len(x):
            draw_point(axes, x[-1], y[-1], style)
    ends = min(axes.get_xlim()[0], axes.get_ylim()[0]), max(axes.get_xlim()[1], axes.get_ylim()[1])
    axes.plot(ends, ends, color=BASELINE.colour, linestyle=BASELINE.dashes, linewidth=0.9, zorder=1)
    axes.set(xlim=ends, ylim=ends, xlabel="Discounted return received", ylabel="Predicted value")

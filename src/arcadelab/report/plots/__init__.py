"""The plots of each game. A plot is a function from a comparison to its figures: none, if it has nothing to show."""

from collections.abc import Callable, Iterable

from arcadelab.report.blocks import Figure
from arcadelab.report.plots import (
    costs,
    diagnostics,
    distributions,
    episodes,
    forgetting,
    learning,
    profiles,
    race,
    scores,
    varied,
)
from arcadelab.stats.comparisons import Comparison

Plot = Callable[[Comparison], Iterable[Figure]]
LEADING_PLOTS: tuple[Plot, ...] = (learning.plot, race.plot)
# The page folds these away.
PLOTS: tuple[Plot, ...] = (
    scores.plot,
    profiles.plot,
    varied.plot,
    costs.plot,
    distributions.plot,
    episodes.plot,
    forgetting.plot,
    diagnostics.plot,
)


def figures_of(comparison: Comparison, plots: Iterable[Plot] = (*LEADING_PLOTS, *PLOTS)) -> list[Figure]:
    return [figure for plot in plots for figure in plot(comparison)]

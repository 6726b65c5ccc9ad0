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

PLOTS: tuple[Callable[[Comparison], Iterable[Figure]], ...] = (
    learning.plot,
    scores.plot,
    race.plot,
    profiles.plot,
    varied.plot,
    costs.plot,
    distributions.plot,
    episodes.plot,
    forgetting.plot,
    diagnostics.plot,
)

"""The plots of each game. A plot is a function from a contest to its figures: none, if it has nothing to show."""

from collections.abc import Callable, Iterable

from arcadelab.report.blocks import Figure
from arcadelab.report.contests import Contest
from arcadelab.report.plots import (
    costs,
    diagnostics,
    distributions,
    episodes,
    forgetting,
    learning,
    profiles,
    scores,
    varied,
)

PLOTS: tuple[Callable[[Contest], Iterable[Figure]], ...] = (
    learning.plot,
    scores.plot,
    profiles.plot,
    varied.plot,
    costs.plot,
    distributions.plot,
    episodes.plot,
    forgetting.plot,
    diagnostics.plot,
)

"""Performance profiles: the share of runs above each score."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from arcadelab.report.blocks import Figure, Key
from arcadelab.report.plots.drawing import batches, with_count
from arcadelab.report.styles import Style, style_of
from arcadelab.report.wording import SCORE_AXIS
from arcadelab.stats.aggregates import share_above
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.intervals import Floats

Profile = tuple[str, Style, Sequence[Floats]]  # the runs of each game
_MOST_STEPS = 1000


def plot(comparison: Comparison) -> Iterator[Figure]:
    profiles = [(each.name, style_of(each), [each.scores]) for each in comparison.learners if each.seeds > 1]
    return profile_figures(profiles, SCORE_AXIS[comparison.kind_of_score])


def profile_figures(profiles: Sequence[Profile], axis: str, *, typical: bool = False) -> Iterator[Figure]:
    """With `typical`, the axis leaves out the farthest runs: a few games score many times what a human does."""
    if not profiles:
        return
    caption = "Each step down is one run. A curve further to the right is better, and a steeper one more reliable."
    scores = np.concatenate([runs for _, _, games in profiles for runs in games])
    low, high = np.quantile(scores, [0.02, 0.92] if typical else [0, 1])
    margin = 0.04 * (high - low) or 0.04 * max(abs(low), 1)
    ends = low - margin, high + margin
    for part, batch in batches(profiles):
        legend = [
            Key(with_count(name, sum(map(len, games))), style._replace(marker="")) for name, style, games in batch
        ]
        yield Figure("profile", f"Performance profile{part}", caption, partial(_draw, batch, ends, axis), legend)


def _draw(batch: Sequence[Profile], ends: tuple[float, float], axis: str, axes: Axes) -> None:
    for _, style, games in batch:
        x = np.sort(np.concatenate([ends, *games]))
        x = x if len(x) <= _MOST_STEPS else np.linspace(*ends, _MOST_STEPS)
        axes.plot(x, share_above(games, x), color=style.colour, linestyle=style.dashes, drawstyle="steps-post")
    axes.set(xlim=ends, xlabel=axis, ylabel="Runs with a higher score")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))

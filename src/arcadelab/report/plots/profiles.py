"""Performance profiles: the share of runs above each score."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from arcadelab.report.blocks import Figure, Key
from arcadelab.report.plots.drawing import batches, with_count
from arcadelab.report.styles import Style, style_of
from arcadelab.stats.aggregates import share_above
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.intervals import Floats

Profile = tuple[str, Style, Sequence[Floats]]  # the runs of each game


def plot(comparison: Comparison) -> Iterator[Figure]:
    profiles = [(each.name, style_of(each), [each.scores]) for each in comparison.learners if each.seeds > 1]
    return profile_figures(profiles, "Test score")


def profile_figures(profiles: Sequence[Profile], axis: str) -> Iterator[Figure]:
    caption = "Each step down is one run. A curve further to the right is better, and a steeper one more reliable."
    scores = [score for _, _, games in profiles for runs in games for score in runs]
    for part, batch in batches(profiles):
        legend = [
            Key(with_count(name, sum(map(len, games))), style._replace(marker="")) for name, style, games in batch
        ]
        yield Figure("profile", f"Performance profile{part}", caption, partial(_draw, batch, scores, axis), legend)


def _draw(batch: Sequence[Profile], scores: Sequence[float], axis: str, axes: Axes) -> None:
    margin = 0.04 * (max(scores) - min(scores)) or 0.04 * max(abs(scores[0]), 1)
    ends = min(scores) - margin, max(scores) + margin
    for _, style, games in batch:
        x = np.sort(np.concatenate([ends, *games]))
        axes.plot(x, share_above(games, x), color=style.colour, linestyle=style.dashes, drawstyle="steps-post")
    axes.set(xlim=ends, xlabel=axis, ylabel="Runs with a higher score")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))

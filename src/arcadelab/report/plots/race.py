"""The race: each agent's mean, look by look, until it went out."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from arcadelab.report.blocks import Figure, Key
from arcadelab.report.plots.drawing import batches, draw_point
from arcadelab.report.styles import style_of
from arcadelab.report.wording import SCORE_AXIS
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.contenders import Contender
from arcadelab.stats.race import Race
from arcadelab.stats.settling import ended_runs

_WIDTH = 0.3  # in seeds, that the agents are spread over
_CAPTION = (
    "A line is an agent's mean over its seeds so far, and a dot is that seed's score. A bar is where it went out."
)


def plot(comparison: Comparison) -> Iterator[Figure]:
    race = comparison.race
    if race is None or not race.looks or len(race.used) < 2:
        return
    axis = SCORE_AXIS[comparison.kind_of_score]
    for part, batch in batches(comparison.ranked_learners):
        legend = [Key(each.name + (" (out)" if each.name in race.dropped else ""), style_of(each)) for each in batch]
        yield Figure("race", f"The race{part}", _CAPTION, partial(_draw, race, batch, axis), legend)


def _draw(race: Race, contenders: Sequence[Contender], axis: str, axes: Axes) -> None:
    for place, each in enumerate(contenders):
        style = style_of(each)
        shift = _WIDTH * ((place + 0.5) / len(contenders) - 0.5)  # so that equal scores do not hide each other
        scores = [run.score for run in ended_runs(each)[: race.used[each.name]]]
        axes.plot(np.arange(len(scores)) + 1 + shift, scores, "o", color=style.colour, markersize=2.6, alpha=0.4, mew=0)
        looks = [look for look in race.looks if each.name in look.means]
        seeds, means = [look.seeds + shift for look in looks], [look.means[each.name].value for look in looks]
        if not looks:
            continue
        axes.plot(seeds, means, color=style.colour, linestyle=style.dashes)
        if each.name in race.dropped:
            axes.plot(seeds[-1], means[-1], "|", color=style.colour, markersize=9, mew=1.8, zorder=4)
        else:
            draw_point(axes, seeds[-1], means[-1], style)
    axes.xaxis.set_major_locator(MaxNLocator(10, integer=True))
    axes.set(xlabel="Seeds", ylabel=axis)

"""A curve per agent: the mean over its seeds with a 95% band, and the single seeds faint behind."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from arcadelab.report.blocks import Figure, Key, Reference
from arcadelab.report.plots.drawing import batches, draw_references, with_count, within_reach
from arcadelab.report.styles import style_of
from arcadelab.stats.contenders import Contender
from arcadelab.stats.curves import Curve, mean_curve
from arcadelab.stats.intervals import Estimate, Floats, within
from arcadelab.stats.runs import RunData

HELD = "A seed that has ended keeps its last value in the mean."
_MOST_SEEDS_DRAWN = 20  # in a figure: more would drown the means


class Bundle(NamedTuple):
    contender: Contender
    every_run: list[Curve]
    averaged: list[Curve]  # the finished runs, or until there is one, those under way

    @property
    def key(self) -> Key:
        name, style = self.contender.name, style_of(self.contender)._replace(marker="")
        if not self.averaged:
            return Key(f"{name} (failed)", style)
        if not self.contender.seeds:
            name += ", unfinished"
        return Key(with_count(name, len(self.averaged)), style)

    def mean(self, *, geometric: bool = False) -> tuple[Floats, Estimate]:
        return mean_curve(self.averaged, finished=self.contender.seeds > 0, geometric=geometric)


def bundles(contenders: Sequence[Contender], read: Callable[[RunData], Curve]) -> list[Bundle]:
    found = []
    for contender in contenders:
        curves = [(run.status, read(run)) for run in contender.runs]
        curves = [(status, curve) for status, curve in curves if len(curve.x)]
        counting = "finished" if contender.seeds else "running"
        averaged = [curve for status, curve in curves if status == counting]
        if averaged or (curves and not contender.seeds):
            found.append(Bundle(contender, [curve for _, curve in curves], averaged))
    return found


@dataclass(frozen=True)
class CurvePlot:
    name: str
    title: str
    caption: str
    x_label: str
    y_label: str
    logarithmic: bool = False
    of_scores: bool = False  # so that its bands stay within those that the game can give
    log_x_from: float = 0  # where a logarithmic x axis starts

    def figures(self, found: Sequence[Bundle], lines: Sequence[Reference] = ()) -> Iterator[Figure]:
        if not found:
            return
        x, y = np.concatenate([curve for bundle in found for curve in bundle.every_run], axis=1)
        heights = _heights(found, y)
        lines, keys = within_reach(lines, heights)
        heights = np.append(heights, [line.score for line in lines])
        corners = np.array([[min(0, x.min()), heights.min()], [x.max(), heights.max()]])
        for part, batch in batches(found):
            legend = [bundle.key for bundle in batch] + keys
            yield Figure(self.name, self.title + part, self.caption, partial(self._draw, corners, batch, lines), legend)

    def _draw(self, corners: Floats, batch: Sequence[Bundle], lines: Sequence[Reference], axes: Axes) -> None:
        if self.logarithmic and corners[0, 1] > 0:
            axes.set_yscale("log")
        # The runs set the limits, the same in every part. A band from three seeds would squash them flat.
        axes.update_datalim(corners)
        axes.margins(x=0.01)
        axes.autoscale_view()
        if self.log_x_from:
            axes.set(xscale="log", xlim=(self.log_x_from, 1.05 * corners[1, 0]))
        axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim(), xlabel=self.x_label, ylabel=self.y_label)
        draw_references(axes, lines)
        runs = sum(len(bundle.every_run) for bundle in batch)
        crowded = len(batch) > 3
        for bundle in batch:
            colour, dashes, marker = style_of(bundle.contender)
            if runs <= _MOST_SEEDS_DRAWN or not bundle.averaged:
                seeds = [np.transpose(curve) for curve in bundle.every_run]
                axes.add_collection(
                    LineCollection(seeds, colors=colour, linewidths=0.5, alpha=0.2 if crowded else 0.28)
                )
            if bundle.averaged:
                x, mean = bundle.mean(geometric=axes.get_yscale() == "log")
                if self.of_scores:
                    mean = within(mean, *bundle.contender.setup.score_range)
                axes.fill_between(x, mean.low, mean.high, color=colour, alpha=0.08 if crowded else 0.13, linewidth=0)
                lone_point = marker if len(x) == 1 else ""
                axes.plot(x, mean.value, color=colour, linestyle=dashes, marker=lone_point, linewidth=1.8, zorder=3)


def _heights(found: Sequence[Bundle], of_seeds: Floats) -> Floats:
    """The lowest and highest value to show: every mean, and the seeds as far as they leave the means room."""
    means = np.concatenate([[], *(bundle.mean()[1].value for bundle in found if bundle.averaged)])
    ends = np.array([of_seeds.min(), of_seeds.max()])
    if not len(means) or not (room := 0.5 * np.ptp(means)):
        return ends
    return ends.clip(means.min() - room, means.max() + room)

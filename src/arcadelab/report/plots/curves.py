"""A curve per agent: the mean over its seeds with a 95% band, and the single seeds faint behind."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from arcadelab.report.blocks import Figure, Key
from arcadelab.report.contenders import Contender
from arcadelab.report.history import Curve, History
from arcadelab.report.plots.drawing import Reference, batches, draw_references, with_count, within_reach
from arcadelab.stats.intervals import Estimate, Floats, mean_interval

GRID_POINTS = 200


class Bundle(NamedTuple):
    contender: Contender
    every_run: list[Curve]
    averaged: list[Curve]  # the finished runs, or until there is one, those under way

    @property
    def key(self) -> Key:
        if not self.averaged:
            return Key(f"{self.contender.name} (failed)", self.contender.style._replace(marker=""))
        state = "" if self.contender.seeds else ", unfinished"
        return Key(
            with_count(self.contender.name + state, len(self.averaged)), self.contender.style._replace(marker="")
        )


def bundles(contenders: Sequence[Contender], read: Callable[[History], Curve]) -> list[Bundle]:
    found = []
    for contender in contenders:
        curves = [(history.run.status, read(history)) for history in contender.histories]
        curves = [(status, curve) for status, curve in curves if len(curve.x)]
        averaged = [curve for status, curve in curves if status == ("finished" if contender.seeds else "running")]
        if averaged or (curves and not contender.seeds):
            found.append(Bundle(contender, [curve for _, curve in curves], averaged))
    return found


def mean_curve(curves: Sequence[Curve], geometric: bool = False) -> tuple[Floats, Estimate]:
    """Over the stretch that every run covers, so that no run drops out of the mean halfway."""
    grid = np.unique(np.concatenate([curve.x for curve in curves]))
    grid = grid[(grid >= max(curve.x[0] for curve in curves)) & (grid <= min(curve.x[-1] for curve in curves))]
    if len(grid) > GRID_POINTS:
        grid = np.linspace(grid[0], grid[-1], GRID_POINTS)
    runs = np.transpose([np.interp(grid, *curve) for curve in curves])
    if geometric:
        return grid, Estimate(*(np.exp(np.clip(part, -200, 200)) for part in mean_interval(np.log(runs))))
    return grid, mean_interval(runs)


@dataclass(frozen=True)
class CurvePlot:
    name: str
    title: str
    caption: str
    x_label: str
    y_label: str
    logarithmic: bool = False

    def figures(self, found: Sequence[Bundle], lines: Sequence[Reference] = ()) -> Iterator[Figure]:
        if not found:
            return
        x, y = np.concatenate([curve for bundle in found for curve in bundle.every_run], axis=1)
        lines, keys = within_reach(lines, y)
        heights = [y.min(), y.max(), *(line.score for line in lines)]
        corners = np.array([[min(0, x.min()), min(heights)], [x.max(), max(heights)]])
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
        axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim(), xlabel=self.x_label, ylabel=self.y_label)
        draw_references(axes, lines)
        crowded = len(batch) > 4
        for contender, every_run, averaged in batch:
            colour, dashes, marker = contender.style
            seeds = [np.transpose(curve) for curve in every_run]
            axes.add_collection(LineCollection(seeds, colors=colour, linewidths=0.5, alpha=0.15 if crowded else 0.28))
            if averaged:
                x, mean = mean_curve(averaged, geometric=axes.get_yscale() == "log")
                axes.fill_between(x, mean.low, mean.high, color=colour, alpha=0.09 if crowded else 0.14, linewidth=0)
                axes.plot(x, mean.value, color=colour, linestyle=dashes, marker=marker * (len(x) == 1), zorder=3)

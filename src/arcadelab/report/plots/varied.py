"""Score, forgetting and memory against a setting that `vary` changed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from arcadelab.groups import grouped
from arcadelab.report.blocks import Figure, Key, Reference
from arcadelab.report.plots.drawing import batches, draw_point, draw_references, with_count, wrapped
from arcadelab.report.styles import COLOURS, DASHES, MARKERS, Style, style_of
from arcadelab.report.wording import compact, natural_order, processor_suffix, setting
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.contenders import Contender
from arcadelab.stats.intervals import Estimate

Side = Literal["game", "agent"]
Measure = Callable[[Contender], Estimate]
_OF_A_SERIES = "#A0785A"  # joins agents that each have their own colour


class Quantity(NamedTuple):
    title: str
    axis: str
    measure: Measure


SCORE = Quantity("Score", "Test score", lambda each: each.score)
FORGETTING = Quantity("Forgetting", "Fall in score from peak to end", lambda each: each.fall)
MEMORY = Quantity("Memory", "Peak memory (MB)", lambda each: each.cost("peak_rss_mb"))


class Series(NamedTuple):
    """Contenders that differ in the one setting alone."""

    key: Key
    members: list[tuple[Any, Contender]]


def plot(comparison: Comparison) -> Iterator[Figure]:
    yield from varied_figures(comparison, "agent")
    yield from varied_figures(comparison, "game")


def varied_figures(comparison: Comparison, side: Side) -> Iterator[Figure]:
    yield from _figures(comparison.learners, side, SCORE)
    yield from _figures(comparison.learners, side, FORGETTING)
    for processor, learners in comparison.by_processor.items():
        yield from _figures(learners, side, MEMORY, processor_suffix(comparison, processor))


def _figures(learners: Sequence[Contender], side: Side, quantity: Quantity, suffix: str = "") -> Iterator[Figure]:
    finished = [each for each in learners if each.seeds]
    unvaried = [each for each in finished if not _varied(each, side)]
    others = unvaried if side == "agent" and len(unvaried) < len(COLOURS) else []
    for key in sorted({key for each in finished for key in _varied(each, side)}):
        holders = [each for each in finished if key in _varied(each, side)]
        groups = [group for group in grouped(holders, partial(_all_else, side=side, key=key)) if len(group) > 1]
        several_games = len({group[0].game for group in groups}) > 1
        for part, batch in batches(groups):
            members = [each for group in batch for each in group]
            if not any(np.isfinite(quantity.measure(each).value) for each in members):
                continue
            series = [_series(group, side, key, index, several_games) for index, group in enumerate(batch)]
            seeds = " or ".join(map(str, sorted({each.seeds for each in members})))
            caption = f"Means with 95% intervals, n={seeds}. Each point has its agent's colour."
            if others:
                caption += " Level lines are the means of agents that were not varied."
            levels = _levels(others, quantity.measure)
            draw = partial(_draw, series, levels, key, quantity.axis, quantity.measure)
            legend = [*(each.key for each in series), *(each.key for each in levels)]
            yield Figure(
                f"{quantity.title}-by-{key}", f"{quantity.title} against {key}{suffix}{part}", caption, draw, legend
            )


def _levels(others: Sequence[Contender], measure: Measure) -> list[Reference]:
    return [
        Reference(Key(with_count(each.name, each.seeds), Style(style_of(each).colour, "--")), mean)
        for each in others
        if np.isfinite(mean := measure(each).value)
    ]


def _varied(contender: Contender, side: Side) -> Mapping[str, Any]:
    return contender.setup.game.varied if side == "game" else contender.setup.agent.varied


def _all_else(contender: Contender, side: Side, key: str) -> tuple[str, ...]:
    """What a series has in common: the opposite side, then the entry, then its other varied values."""
    game, agent = contender.setup.game, contender.setup.agent
    others = [f"{name}={setting(value)}" for name, value in _varied(contender, side).items() if name != key]
    if side == "game":
        return contender.agent, game.name or game.kind, *others
    return contender.game, agent.name or agent.kind, *others


def _series(group: Sequence[Contender], side: Side, key: str, index: int, several_games: bool) -> Series:
    parts = _all_else(group[0], side, key)
    label = ", ".join(parts if side == "game" or several_games else parts[1:])
    style = Style(_OF_A_SERIES, DASHES[index % len(DASHES)], MARKERS[index])
    return Series(Key(label, style), [(_varied(each, side)[key], each) for each in group])


def _places(values: Sequence[Any], axes: Axes) -> dict[str, float]:
    """Where each value stands along the axis, from 0 to 1. Numbers keep their spacing, on the scale that suits."""
    by_text = {setting(value): value for value in values}
    if not all(type(value) in (int, float) for value in by_text.values()):
        texts = sorted(by_text, key=natural_order)
        places = np.linspace(0, 1, len(texts))
        axes.set_xticks(places, [wrapped(text, max(6, 50 // len(texts))) for text in texts])
        return dict(zip(texts, places, strict=True))
    texts = sorted(by_text, key=by_text.__getitem__)
    numbers = np.array([by_text[text] for text in texts], dtype=float)
    scaled = np.log(numbers) if numbers[0] > 0 and numbers[-1] >= 10 * numbers[0] else numbers
    places = (scaled - scaled[0]) / (np.ptp(scaled) or 1)
    crowded = np.diff(places).min(initial=1) < 0.09
    axes.set_xticks(places, [compact(float(f"{number:.4g}")) for number in numbers], rotation=90 if crowded else 0)
    return dict(zip(texts, places, strict=True))


def _draw(
    series: Sequence[Series], levels: Sequence[Reference], key: str, axis: str, measure: Measure, axes: Axes
) -> None:
    places = _places([value for each in series for value, _ in each.members], axes)
    for index, ((_, style), members) in enumerate(series):
        shift = 0.015 * (index - (len(series) - 1) / 2)  # keeps the bars of different series apart
        points = sorted(((places[setting(value)] + shift, each) for value, each in members), key=lambda point: point[0])
        means = [measure(each) for _, each in points]
        axes.plot([x for x, _ in points], [mean.value for mean in means], style.dashes, color=style.colour, linewidth=1)
        for (x, each), mean in zip(points, means, strict=True):
            axes.plot([x, x], [mean.low, mean.high], color=style_of(each).colour, linewidth=1.3)
            draw_point(axes, x, mean.value, style_of(each)._replace(marker=style.marker))
    draw_references(axes, levels)
    axes.set(xlim=(-0.1, 1.1), xlabel=wrapped(key, 60), ylabel=axis)

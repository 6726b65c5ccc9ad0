"""The figures of one agent's search."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from arcadelab.report.blocks import Figure, Key, Row
from arcadelab.report.plots.costs import COSTS
from arcadelab.report.plots.drawing import label_rows, rows_figure, rows_height, wrapped
from arcadelab.report.styles import COLOURS, Style
from arcadelab.report.tuning.confirmations import Confirmation
from arcadelab.report.wording import counted, percent, setting
from arcadelab.results.searches import RECIPE_TRIAL, AgentTrials, Axis, SearchRecord, TrialRecord

_COMPLETE, _RECIPE = Key("complete", Style(COLOURS[0], "", "o")), Key("recipe", Style(COLOURS[1], "", "D"))
_PRUNED, _WRONG = Key("pruned", Style("#999999", "", "v")), Key("diverged or failed", Style("#222222", "", "X"))
_BEST, _FRONT = Key("best so far", Style(COLOURS[2])), Key("Pareto front", Style(COLOURS[2]))
_VALUE = "Search value"
_WIDEST_LABELS = 50  # characters of all choices together that fit side by side


def _kind(trial: TrialRecord) -> Key:
    if trial.went_wrong:
        return _WRONG
    if trial.number == RECIPE_TRIAL:
        return _RECIPE
    return _PRUNED if trial.outcome == "pruned" else _COMPLETE


def _legend(trials: Sequence[TrialRecord]) -> list[Key]:
    return [key for key in (_COMPLETE, _PRUNED, _RECIPE, _WRONG) if key in map(_kind, trials)]


def _scatter(axes: Axes, trials: Sequence[TrialRecord], x_of: Callable[[TrialRecord], float]) -> None:
    """A trial without a value sits on the lower edge."""
    for key in _legend(trials):
        own = [trial for trial in trials if _kind(trial) == key]
        xs = [x_of(trial) for trial in own]
        look: dict[str, Any] = {"color": key.style.colour, "markersize": 4.5, "mew": 0}
        if key == _WRONG:
            edge = axes.get_xaxis_transform()
            axes.plot(xs, [0.0] * len(own), key.style.marker, transform=edge, clip_on=False, zorder=4, **look)
        else:
            axes.plot(xs, [trial.value or 0 for trial in own], key.style.marker, alpha=0.85, zorder=3, **look)
    axes.set_ylabel(_VALUE)


def confirmation_figure(confirmation: Confirmation) -> Iterator[Figure]:
    rows = [
        Row(each.name, (_RECIPE if number == RECIPE_TRIAL else _COMPLETE).style, each.score, each.scores)
        for number, each in confirmation.contenders.items()
        if each.seeds
    ]
    if not rows:
        return
    values = [confirmation.search_value(number) for number, each in confirmation.contenders.items() if each.seeds]
    caption = "Markers are means on fresh seeds, bars 95% intervals, and dots single seeds."
    plain = rows_figure("confirmation", "Search value and test score", caption, rows, "Test score")
    key = Key("search value", Style("#222222", "", "|"))

    def draw(axes: Axes) -> None:
        plain.draw(axes)
        axes.plot(values, range(len(values)), "|", color=key.style.colour, markersize=11, mew=1.2, zorder=5)

    yield Figure(plain.name, plain.title, caption, draw, [key], plain.height)


def search_figures(search: SearchRecord, agent: AgentTrials) -> Iterator[Figure]:
    trials = [trial for trial in agent.trials if trial.outcome != "running"]
    if all(trial.went_wrong for trial in trials):
        return
    seeds = counted(len(search.seeds), "seed")
    caption = f"Each value is a mean over {seeds}, on validation games."
    if _PRUNED in _legend(trials):
        caption += " A pruned trial has its value at the step where it stopped."
    yield Figure("history", "History", caption, partial(_draw_history, trials), [*_legend(trials), _BEST])
    if agent.importances:
        how = (
            f"How far the best quarter of the {len(trials)} trials differs from all of them (PED-ANOVA). A rough guide."
        )
        draw = partial(_draw_importances, agent.importances)
        yield Figure(
            "importances", "Importance of each setting", how, draw, height=rows_height(list(agent.importances))
        )
    for axis in agent.space:
        if shown := [trial for trial in trials if _has_place(trial, axis)]:
            draw = partial(_draw_setting, shown, axis)
            yield Figure(f"by-{axis.name}", f"Value against {axis.name}", caption, draw, _legend(shown))
    drawn = [trial for trial in trials if trial.curve]
    legend = [Key(key.label, key.style._replace(dashes="-")) for key in _legend(drawn)]
    yield Figure("curves", "Curves of the trials", f"Means over {seeds}.", partial(_draw_curves, drawn), legend)
    if search.cost and agent.front:
        caption = "No trial is both better and cheaper than one on the front. Its trials carry their numbers."
        draw = partial(_draw_front, agent, COSTS[search.cost][2])
        yield Figure("pareto", "Value against cost", caption, draw, [*_legend(agent.complete), _FRONT])


def _draw_history(trials: Sequence[TrialRecord], axes: Axes) -> None:
    _scatter(axes, trials, lambda trial: trial.number)
    best = np.fmax.accumulate([(trial.value or 0) if trial.outcome == "complete" else np.nan for trial in trials])
    axes.step([trial.number for trial in trials], best, where="post", color=_BEST.style.colour, linewidth=1.1)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set_xlabel("Trial")


def _draw_importances(importances: dict[str, float], axes: Axes) -> None:
    bars = axes.barh(range(len(importances)), list(importances.values()), 0.6, color=COLOURS[0])
    axes.bar_label(bars, [percent(share) for share in importances.values()], padding=3, fontsize=8)
    label_rows(axes, list(importances))
    axes.set(xlim=(0, 1.15 * max(importances.values())), xlabel="Share of importance")


def _has_place(trial: TrialRecord, axis: Axis) -> bool:
    """The recipe's value may be one that a range's axis cannot show, such as null."""
    value = trial.settings.get(axis.name)
    if axis.choices is not None:
        return axis.name in trial.settings
    return isinstance(value, int | float) and (value > 0 or not axis.log)


def _draw_setting(trials: Sequence[TrialRecord], axis: Axis, axes: Axes) -> None:
    axes.set_xlabel(wrapped(axis.name))
    if axis.choices is None:
        axes.set_xscale("log" if axis.log else "linear")
        _scatter(axes, trials, lambda trial: trial.settings[axis.name])
        return
    values = [*axis.choices, *(trial.settings[axis.name] for trial in trials)]
    if all(isinstance(value, int | float) for value in values):
        values.sort()
    labels = list(dict.fromkeys(map(setting, values)))
    # Later trials stand further right within their choice, so that none hides another.
    spread = 0.3 / max(1, trials[-1].number)
    _scatter(
        axes, trials, lambda trial: labels.index(setting(trial.settings[axis.name])) + spread * trial.number - 0.15
    )
    crowded = max(map(len, labels)) * len(labels) > _WIDEST_LABELS
    axes.set_xticks(range(len(labels)), [wrapped(label, 16) for label in labels], rotation=90 if crowded else 0)
    axes.set_xlim(-0.5, len(labels) - 0.5)


def _draw_curves(trials: Sequence[TrialRecord], axes: Axes) -> None:
    for trial in trials:
        key, (steps, scores) = _kind(trial), zip(*trial.curve, strict=True)
        weight: dict[str, Any] = {"linewidth": 1.5, "zorder": 4} if key == _RECIPE else {"linewidth": 0.8, "alpha": 0.7}
        axes.plot(
            steps, scores, color=key.style.colour, marker=key.style.marker, markevery=[-1], markersize=4, **weight
        )
    axes.set(xlim=(0, None), xlabel="Agent steps", ylabel="Validation score")


def _draw_front(agent: AgentTrials, label: str, axes: Axes) -> None:
    _scatter(axes, agent.complete, lambda trial: trial.cost or 0)
    points = [(trial.cost or 0, trial.value or 0) for trial in reversed(agent.front)]
    axes.step(*zip(*points, strict=True), where="post", color=_FRONT.style.colour, linewidth=1.1)
    for trial, point in zip(reversed(agent.front), points, strict=True):
        axes.annotate(str(trial.number), point, (-3, 3), textcoords="offset points", ha="right", fontsize=7)
    axes.margins(0.08)
    axes.set_xlabel(label)

"""A search's `space` -> dimensions, each checked against the settings of the agent and the game."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from arcadelab.agents.classes import defaults_of
from arcadelab.agents.registry import AGENTS
from arcadelab.agents.settings import CodeSettings
from arcadelab.agents.stock_settings import ClassSettings
from arcadelab.errors import InputError, suggest
from arcadelab.results.searches import Axis, as_scalar
from arcadelab.settings import Settings, fold_keys, path_of, with_values
from arcadelab.study.job import Job
from arcadelab.study.layers import Layers, shorten
from arcadelab.study.overrides import scope_and_key
from arcadelab.tuning.settings import Range

_SURELY_A_COUNT = 100
SIDES = ("agent", "game")
Point = dict[str, Any]  # a value per dimension, by its name


@dataclass(frozen=True)
class Dimension:
    name: str  # as the file has it, perhaps with its side in front
    side: str
    key: str
    choices: list[Any] | None = None
    span: Range | None = None
    whole: bool = False

    @property
    def distribution(self) -> BaseDistribution:
        if self.span is None:
            return CategoricalDistribution([as_scalar(choice) for choice in self.extremes])
        low, high = self.extremes
        if self.whole:
            return IntDistribution(low, high, log=self.span.log, step=int(self.span.step or 1))
        return FloatDistribution(low, high, log=self.span.log, step=self.span.step)

    @property
    def extremes(self) -> list[Any]:
        """Every choice, or both ends of the range."""
        if self.span is None:
            return self.choices or []
        return [int(end) if self.whole else end for end in (self.span.low, self.span.high)]

    @property
    def size(self) -> int | None:
        """How many values it has. None: endlessly many."""
        if self.span is None:
            return len(self.extremes)
        step = self.span.step or self.whole
        return round((self.span.high - self.span.low) / step) + 1 if step else None

    @property
    def values(self) -> list[Any]:
        if self.span is None:
            return self.extremes
        return [self.from_optuna(self.span.low + n * (self.span.step or 1)) for n in range(self.size or 0)]

    def holds(self, value: Any) -> bool:
        if self.span is None:
            return value in self.extremes
        if value is None or not self.span.low <= value <= self.span.high:
            return False
        steps = (value - self.span.low) / self.span.step if self.span.step else 0
        return abs(steps - round(steps)) < 1e-9

    def from_optuna(self, param: Any) -> Any:
        if self.span is None:
            return next(choice for choice in self.extremes if as_scalar(choice) == param)
        if self.whole:
            return int(param)
        short = float(f"{param:.{12 if self.span.step else 5}g}")  # people copy these into their files
        return min(max(short, self.span.low), self.span.high)

    @property
    def axis(self) -> Axis:
        if self.span is None:
            return Axis(name=self.name, choices=self.choices)
        return Axis(name=self.name, low=self.span.low, high=self.span.high, log=self.span.log)

    def __str__(self) -> str:
        if self.span is None:
            return json.dumps(self.choices)
        manner = " (log)" if self.span.log else f" by {self.span.step}" if self.span.step else ""
        return "{} to {}".format(*self.extremes) + manner


def settings_of(job: Job, side: str) -> Settings:
    return job.agent.settings if side == "agent" else job.game.settings


def changed(settings: Settings, values: Mapping[str, Any], source: str) -> Settings:
    return Layers(source, with_values(settings.model_dump(), values)).validate(type(settings))


def locate(name: str, recipe: Job, source: str) -> tuple[str, str]:
    """The side and the key that a name in `space` stands for."""
    scope, key = scope_and_key(name)
    if path_of(key)[0] == "kwargs" and not scope:  # both sides have these
        scope = "game" if key == "kwargs" or recipe.game.settings.holds(key) else "agent"
    keys = {side: list(type(settings_of(recipe, side)).model_fields) for side in SIDES}
    for side in SIDES:
        if scope in ("", side) and path_of(key)[0] in keys[side]:
            return side, key
    owners = [owner for owner, agent in AGENTS.items() if key in agent.settings.model_fields]
    if isinstance(settings := recipe.agent.settings, ClassSettings) and settings.takes(key):
        problem = f"is an argument of {recipe.agent.kind}. Write kwargs.{key}."
    elif owners and key not in keys["agent"]:
        problem = f"{recipe.agent.kind} would ignore it. Remove it; it belongs to {', '.join(owners)}."
    else:
        problem = f"neither the agent nor the game has this setting. {suggest(key, keys['agent'] + keys['game'])}"
    raise InputError(f"{source}: {shorten(name)}: {problem}")


def read_dimension(name: str, raw: Any, recipe: Job, source: str) -> Dimension:
    side, key = locate(name, recipe, source)

    def as_stored(value: Any) -> Any:
        return changed(settings_of(recipe, side), {key: value}, source).stored_value(key)

    if isinstance(raw, list) and raw:
        choices = [as_stored(choice) for choice in raw]
        if len(set(map(json.dumps, choices))) < len(choices):
            raise InputError(f"{source}: {name}: a value is repeated. Keep one.")
        return Dimension(name, side, key, choices)
    if not isinstance(raw, dict):
        raise InputError(f"{source}: {name}: should be a list of choices, or a range such as {{low: 1, high: 5}}.")
    span = Layers(f"{source}: {name}", raw).validate(Range)
    kinds = {type(as_stored(end)) for end in (span.low, span.high)}
    if len(path_of(key)) > 1 and _counts_things(settings_of(recipe, side), key, fold_keys(raw)):
        kinds = {int}
    if kinds not in ({int}, {float}):
        raise InputError(f"{source}: {name}: is no number, so it has no range. List its choices.")
    if kinds == {int} and (span.step or 1) % 1:
        raise InputError(f"{source}: {name}: step: should be a whole number, as the setting is.")
    return Dimension(name, side, key, span=span, whole=kinds == {int})


def _counts_things(settings: Settings, key: str, span: dict[str, Any]) -> bool:
    """An argument in kwargs has no declared type, so its present value and the way its range is written decide."""
    present = settings.stored_value(key) if settings.holds(key) else None
    if isinstance(settings, CodeSettings) and isinstance(kind := resolve_name(settings.class_name), type):
        present = defaults_of(kind).get(key.removeprefix("kwargs."), present)
    numbers = [span["low"], span["high"], span.get("step") or 1]
    if isinstance(present, float) or any(float(number) % 1 for number in numbers):
        return False
    is_large = type(present) is int and float(span["high"]) >= _SURELY_A_COUNT  # YAML reads 1e5 as a float
    return is_large or all(type(number) is int for number in numbers)


def lacks(dimension: Dimension, space: Sequence[Dimension], recipe: Job) -> str | None:
    """What a dimension needs in order to have an effect, if neither the recipe nor another dimension gives that."""
    settings = settings_of(recipe, dimension.side)
    need: str | None = settings.ignored().get(dimension.key)
    for other in space if need else ():
        for value in other.extremes if other.side == dimension.side else ():
            with suppress(InputError):
                if dimension.key not in changed(settings, {other.key: value}, "").ignored():
                    return None
    return need


def params_of(point: Point, space: Sequence[Dimension]) -> dict[str, Any]:
    """The arguments that describe a point to Optuna. It cannot hold those of the recipe's values that lie outside."""
    inside = [each for each in space if each.name in point and each.holds(point[each.name])]
    return {
        "params": {each.name: as_scalar(point[each.name]) for each in inside},
        "distributions": {each.name: each.distribution for each in inside},
    }

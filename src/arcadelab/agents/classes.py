"""Classes that settings name as `module:Name`, and the arguments that they take."""

import inspect
import re
from collections.abc import Callable, Iterator
from pkgutil import resolve_name
from typing import Any

from arcadelab.agents.schedules import LearningRate

LIBRARIES = ("arcadelab", "stable_baselines3", "sb3_contrib", "torch", "abc", "builtins", "typing")
_REFERENCE = re.compile(r"[A-Za-z_][\w.]*:[A-Za-z_][\w.]*")
# A run may name these without being trusted.
_HARMLESS = re.compile(r"(torch\.nn|torch\.optim|stable_baselines3|sb3_contrib):[A-Z]\w*")
_RMSPROP = "stable_baselines3.common.sb2_compat.rmsprop_tf_like:RMSpropTFLike"
_NAMES_CODE = re.compile(r"(.*_)?(class|cls|fn|policy)")
_SCHEDULED = ("learning_rate", "clip_range", "clip_range_vf", "delta_std")


def is_reference(value: Any) -> bool:
    return isinstance(value, str) and _REFERENCE.fullmatch(value) is not None


def is_harmless(reference: str) -> bool:
    return _HARMLESS.fullmatch(reference) is not None or reference == _RMSPROP


def is_from_a_library(thing: Any) -> bool:
    return str(getattr(thing, "__module__", "")).partition(".")[0] in LIBRARIES


def references_in(value: Any, key: str = "") -> Iterator[str]:
    """Within kwargs, `module:Name` means code under a key that ends in class, cls, fn or policy."""
    if isinstance(value, dict):
        for inner, part in value.items():
            yield from references_in(part, str(inner))
    elif is_reference(value) and _NAMES_CODE.fullmatch(key):
        yield value


def parameters_of(kind: type, declared_in: Callable[[type], bool] = bool) -> dict[str, inspect.Parameter]:
    """Those of its constructor, and of each base's that it passes `**kwargs` on to."""
    found: dict[str, inspect.Parameter] = {}
    for base in kind.__mro__[:-1]:
        if "__init__" in vars(base) and declared_in(base):
            _, *own = inspect.signature(vars(base)["__init__"]).parameters.values()
            named = [each for each in own if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
            found |= {each.name: each for each in named if each.name not in found}
            if not any(each.kind is each.VAR_KEYWORD for each in own):
                break
    return found


def takes_masks(kind: Any) -> bool:
    return "action_masks" in inspect.signature(kind.predict).parameters


def defaults_of(kind: type, declared_in: Callable[[type], bool] = bool) -> dict[str, Any]:
    parameters = parameters_of(kind, declared_in)
    return {name: each.default for name, each in parameters.items() if each.default is not each.empty}


def as_arguments(kwargs: dict[str, Any], kind: type | None = None) -> dict[str, Any]:
    """What YAML can hold, as what the constructor of `kind` takes."""
    defaults = defaults_of(kind) if kind else {}
    return {key: _as_argument(str(key), value, defaults.get(key)) for key, value in kwargs.items()}


def _as_argument(key: str, value: Any, default: Any) -> Any:
    if isinstance(value, dict):
        return as_arguments(value)
    if any(references_in(value, key)):
        return resolve_name(value)
    if key in _SCHEDULED and isinstance(value, str) and value.startswith("lin_"):
        return LearningRate(float(value.removeprefix("lin_")))
    if isinstance(value, list):
        return tuple(value) if key == "train_freq" or isinstance(default, tuple) else list(value)
    if isinstance(value, float) and value.is_integer() and type(default) is int:
        return int(value)  # YAML reads 1e5 as a float
    return value

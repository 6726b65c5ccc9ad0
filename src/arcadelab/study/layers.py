"""Settings from several sources, merged so that an error can name the source of the value at fault."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from arcadelab.errors import InputError, suggest

Model = TypeVar("Model", bound=BaseModel)
_LONGEST_SHOWN = 60


@dataclass(frozen=True)
class Layers:
    """Values, and where each one came from. `source` is blamed for what no single key causes."""

    source: str
    values: Mapping[str, Any] = field(default_factory=dict)
    origins: Mapping[str, str] = field(default_factory=dict)

    def under(self, source: str, values: Mapping[str, Any]) -> "Layers":
        """These layers with another on top."""
        return Layers(self.source, {**self.values, **values}, {**self.origins, **dict.fromkeys(values, source)})

    def error(self, key: str, problem: str) -> InputError:
        return InputError(f"{self.origins.get(key, self.source)}: {key}: {problem}")

    def validate(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.values)
        except ValidationError as error:
            # A misspelt key also makes the right one missing, and the spelling is the cause.
            first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        keys = [part for part in first["loc"] if isinstance(part, str) and "[" not in part]
        if first["type"] == "extra_forbidden":
            problem = f"unknown key. {suggest(keys[-1], _fields_at(model, keys[:-1]))}"
        else:
            keys, problem = _declared(model, keys), _problem(first)
        if not keys:
            raise InputError(f"{self.source}: {problem}")
        raise InputError(f"{self.origins.get(keys[0], self.source)}: {shorten('.'.join(keys))}: {problem}")


def split(source: str, values: dict[str, Any], keys: Any) -> tuple[Layers, dict[str, Any]]:
    """The values under `keys`, and the rest."""
    own = Layers(source, {key: value for key, value in values.items() if key in keys})
    return own, {key: value for key, value in values.items() if key not in keys}


def shorten(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."


def _problem(error: Mapping[str, Any]) -> str:
    if error["type"] == "missing" and isinstance(error["loc"][-1], int):
        return f"{shorten(repr(error['input']))} has too few values. Add the rest."
    if error["type"] == "missing":
        return "is missing. Add it."
    if error["type"] == "value_error":
        return f"{str(error['ctx']['error']).rstrip('.')}."
    wanted = error["msg"].replace("Input should", "should").replace("valid tuple", "list").split(", unable to")[0]
    given = error["input"]
    hint = " Write numbers as 100000, 100_000, 1e5 or 0.5." if error["type"].endswith("t_parsing") else ""
    return f"{wanted}, not {'empty' if given is None else shorten(repr(given))}.{hint}"


def _models_in(annotation: Any) -> Iterable[type[BaseModel]]:
    if isinstance(annotation, type) and not get_args(annotation) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _models_in(inner)


def _fields_at(model: type[BaseModel], keys: list[str]) -> list[str]:
    if not keys:
        return list(model.model_fields)
    inner = _models_in(model.model_fields[keys[0]].annotation) if keys[0] in model.model_fields else [model]
    return [name for each in inner for name in _fields_at(each, keys[1:])]


def _declared(model: type[BaseModel], keys: list[str]) -> list[str]:
    """The keys without pydantic's names for the members of a union."""
    return [key for depth, key in enumerate(keys) if key in _fields_at(model, keys[:depth])]

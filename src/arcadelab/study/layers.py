"""Settings from several sources, merged so that an error can name the source of the value at fault."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from arcadelab.errors import InputError, suggest
from arcadelab.settings import path_of, with_values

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
        origins = {path_of(key)[0]: source for key in values}
        return Layers(self.source, with_values(self.values, values), {**self.origins, **origins})

    def error(self, key: str, problem: str) -> InputError:
        return InputError(f"{self.origins.get(key, self.source)}: {key}: {problem}")

    def without(self, keys: Collection[str]) -> "Layers":
        return Layers(self.source, {key: value for key, value in self.values.items() if key not in keys}, self.origins)

    def validate(self, model: type[Model], also_known: Iterable[str] = ()) -> Model:
        """Raises InputError with a line per faulty key. A misspelt key may also have meant one of `also_known`."""
        try:
            return model.model_validate(self.values)
        except ValidationError as error:
            errors = error.errors()
        lines: dict[str, str] = {}
        for each in errors:
            keys = [part for part in each["loc"] if isinstance(part, str) and "[" not in part]
            if each["type"] == "extra_forbidden":
                keys = [*_declared(model, keys[:-1]), keys[-1]]
                known = _fields_at(model, keys[:-1]) + (list(also_known) if len(keys) == 1 else [])
                problem = f"unknown key. {suggest(keys[-1], known)}"
            else:
                keys, problem = _declared(model, keys), _problem(each)
            place = f"{self.origins.get(keys[0], self.source)}: {shorten('.'.join(keys))}" if keys else self.source
            lines.setdefault(".".join(keys), f"{place}: {problem}")
        # Where keys or a plain value may stand, a fault in the keys also makes them no plain value.
        lines = {key: line for key, line in lines.items() if not any(other.startswith(f"{key}.") for other in lines)}
        # A misspelt key also makes the right one missing, and the spelling is the cause.
        meant = [key for key in lines if any(line.endswith(f"Did you mean '{key}'?") for line in lines.values())]
        raise InputError("\n".join(line for key, line in lines.items() if key not in meant or key in self.values))

    def valid_part(self, model: type[Model]) -> Model | None:
        """Without the keys at fault, so that checks can go on. None if it cannot do without them."""
        try:
            return model.model_validate(self.values)
        except ValidationError as error:
            faulty = {str(each["loc"][0]) for each in error.errors() if each["loc"]} & set(self.values)
        return self.without(faulty).valid_part(model) if faulty else None


def split(source: str, values: dict[str, Any], keys: Any) -> tuple[Layers, dict[str, Any]]:
    """The values under `keys`, and the rest."""
    own = Layers(source, {key: value for key, value in values.items() if key in keys})
    return own, {key: value for key, value in values.items() if key not in keys}


def shorten(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."


def _problem(error: Mapping[str, Any]) -> str:
    if error["type"] == "missing" and isinstance(error["loc"][-1], int):
        return f"{shorten(repr(error['input']))} has too few values. Add the rest."
    if error["type"] == "too_long":
        return f"has {error['ctx']['actual_length'] or 'too many'} values. Give at most {error['ctx']['max_length']}."
    if error["type"] == "missing":
        return "is missing. Add it."
    if error["type"] == "value_error":
        return f"{str(error['ctx']['error']).rstrip('.')}."
    wanted = error["msg"].replace("Input should", "should").replace("valid tuple", "list").split(", unable to")[0]
    if error["type"] == "model_type":
        wanted = "should be keys and values, as in {key: value}"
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

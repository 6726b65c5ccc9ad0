"""The base of every settings model: frozen, closed to unknown keys, and forgiving of letter case."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator

Count = Annotated[int, Field(ge=1, le=10**12)]
Natural = Annotated[int, Field(ge=0, le=10**12)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Fraction = Annotated[float, Field(ge=0, le=1)]
# Annotates a setting that is stored only where it differs from its default, so that earlier runs keep their identity.
UNSTORED_DEFAULT = object()
_PAIRS = "$pairs"
_WITHIN_KWARGS = re.compile(r"((?:network_)?kwargs)\.(.+)")


def _leaf_types(annotation: Any) -> set[Any]:
    if get_origin(annotation) is Literal:
        return {Literal}
    return set().union(*map(_leaf_types, get_args(annotation))) or {annotation}


class Settings(BaseModel):
    """The docstring under each field is its entry in the settings reference."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        ser_json_inf_nan="constants",  # for a user's own kwargs
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
    )

    @field_validator("*", mode="before")
    @classmethod
    def _as_people_type_it(cls, value: Any, info: ValidationInfo) -> Any:
        accepted = _leaf_types(cls.model_fields[str(info.field_name)].annotation)
        if isinstance(value, bool) and not accepted & {bool, Any}:
            raise ValueError("true or false makes no sense here")
        if isinstance(value, str) and Literal in accepted:
            return value.strip().casefold()
        return value

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, values: Any) -> Any:
        return fold_keys(values) if isinstance(values, dict) else values

    def as_stored(self) -> dict[str, Any]:
        """As JSON holds them."""
        stored: dict[str, Any] = _for_json(self.model_dump(exclude=self._unstored()))
        return stored

    def in_effect(self) -> dict[str, Any]:
        """As JSON holds them, with the defaults that are not stored, and without the keys that would be ignored."""
        values = self.as_stored() | _for_json(self.model_dump(include=self._unstored()))
        return {key: value for key, value in values.items() if key not in self.ignored()}

    def _unstored(self) -> set[str]:
        optional = {key: field for key, field in type(self).model_fields.items() if UNSTORED_DEFAULT in field.metadata}
        return {key for key, field in optional.items() if getattr(self, key) == field.default}

    def stored_value(self, key: str) -> Any:
        """As JSON would hold it, also where it is left out of the stored settings. Raises KeyError."""
        value: Any = self.model_dump()
        for step in path_of(key):
            if not isinstance(value, dict):
                raise KeyError(key)
            value = value[step]
        return _for_json(value)

    def holds(self, key: str) -> bool:
        try:
            self.stored_value(key)
        except KeyError:
            return False
        return True

    def ignored(self) -> dict[str, str]:
        """The keys that have no effect beside the others, each with what it needs, such as 'prioritized: true'."""
        return {}


def path_of(key: str) -> list[str]:
    """A setting's name, and for a key such as `kwargs.policy_kwargs.net_arch`, the way into it."""
    within = _WITHIN_KWARGS.fullmatch(key)
    return [within[1], *within[2].split(".")] if within else [key]


def folded_key(key: str) -> str:
    """The names of the user's own arguments keep their case."""
    before, word, within = key.strip().partition("kwargs.")
    return before.casefold() + word + within


def with_values(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A key that reaches into kwargs changes one argument, and leaves the others."""
    merged = dict(values)
    for path, value in sorted(((path_of(key), value) for key, value in changes.items()), key=lambda pair: len(pair[0])):
        merged = _with_value(merged, path, value)
    return merged


def _with_value(mapping: Any, path: list[str], value: Any) -> dict[str, Any]:
    mapping = mapping if isinstance(mapping, dict) else {}
    return mapping | {path[0]: _with_value(mapping.get(path[0]), path[1:], value) if path[1:] else value}


def fold_keys(mapping: dict[Any, Any]) -> dict[str, Any]:
    folded: dict[str, Any] = {}
    for key, value in mapping.items():
        name = folded_key(str(key))
        if name in folded:
            raise ValueError(f"the key '{name}' is repeated in another letter case; keep one")
        folded[name] = value
    return folded


def _for_json(value: Any) -> Any:
    """JSON's keys are texts, so a mapping with other keys, such as {1: 10}, is stored as its pairs."""
    if isinstance(value, list | tuple):
        return [_for_json(part) for part in value]
    if not isinstance(value, dict):
        return value
    if all(isinstance(key, str) for key in value):
        return {key: _for_json(part) for key, part in value.items()}
    return {_PAIRS: _for_json(list(value.items()))}


def as_given(stored: Any) -> Any:
    """Undoes `Settings.as_stored`."""
    if isinstance(stored, list):
        return [as_given(part) for part in stored]
    if not isinstance(stored, dict):
        return stored
    pairs = stored[_PAIRS] if list(stored) == [_PAIRS] else stored.items()
    return {tuple(key) if isinstance(key, list) else key: as_given(part) for key, part in pairs}

"""The base of every settings model: frozen, closed to unknown keys, and forgiving of letter case."""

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
        optional = {key: field for key, field in type(self).model_fields.items() if UNSTORED_DEFAULT in field.metadata}
        unstored = {key for key, field in optional.items() if getattr(self, key) == field.default}
        stored: dict[str, Any] = _for_json(self.model_dump(exclude=unstored))
        return stored

    def stored_value(self, key: str) -> Any:
        """As JSON would hold it, also where it is left out of the stored settings."""
        return _for_json(self.model_dump(include={key})[key])

    def ignored(self) -> dict[str, str]:
        """The keys that have no effect beside the others, each with what it needs, such as 'prioritized: true'."""
        return {}


def fold_keys(mapping: dict[Any, Any]) -> dict[str, Any]:
    folded: dict[str, Any] = {}
    for key, value in mapping.items():
        name = str(key).strip().casefold()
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

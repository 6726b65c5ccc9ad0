"""An entry of `games` or `agents`, and the variants that its `vary` makes of it."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from arcadelab.errors import InputError
from arcadelab.results.privacy import leaves, masked
from arcadelab.study.yaml_files import as_mapping

_CANNOT_VARY = ("name", "game", "games", "agent", "vary", "seeds", "zoo")


@dataclass(frozen=True)
class Entry:
    source: str
    values: dict[str, Any]
    vary: dict[str, list[Any]]

    @property
    def size(self) -> int:
        return math.prod(map(len, self.vary.values()))

    def variants(self, fixed: set[str]) -> Iterator[dict[str, Any]]:
        """Each combination of the varied values. Keys in `fixed` are set from above, so they no longer vary."""
        vary = {key: values for key, values in self.vary.items() if key not in fixed}
        return (dict(zip(vary, values, strict=True)) for values in product(*vary.values()))

    def refuse_idle_keys(self, by_variant: Sequence[Mapping[str, str]]) -> None:
        """Each variant gives its keys that have no effect, with what they need. One variant that uses a key will do."""
        for key, need in by_variant[0].items():
            if all(key in idle for idle in by_variant):
                raise InputError(f"{self.source}: {key}: would be ignored. It needs {need}.")


def read_entry(raw: Any, side: str, source: str) -> Entry:
    """`side` is "game" or "agent"."""
    if isinstance(raw, str):
        return Entry(source, {side: raw}, {})
    if not isinstance(raw, dict):
        raise InputError(f"{source}: should be a name, or an entry such as {{{side}: NAME, ...}}.")
    values = as_mapping(raw, source)
    if side not in values:
        raise InputError(f"{source}: {side}: is missing. Write the entry as {{{side}: NAME, key: value, ...}}.")
    vary = as_mapping(values.pop("vary", {}), f"{source}: vary")
    for key, options in vary.items():
        if key in _CANNOT_VARY:
            raise InputError(f"{source}: vary.{key}: cannot vary. Write an entry for each.")
        if key in values:
            raise InputError(f"{source}: {key}: is both set and varied. Keep one.")
        if not isinstance(options, list) or not options:
            raise InputError(f"{source}: vary.{key}: should be a list of values, such as [1, 2].")
        if len(set(map(_label, options))) < len(options):
            raise InputError(f"{source}: vary.{key}: a value is repeated. Keep one.")
    return Entry(source, values, vary)


def variant_name(name: str, varied: dict[str, Any]) -> str:
    """Names reach folders and reports, so they hold no private value."""
    texts = (value for _, value in leaves(varied, "") if isinstance(value, str))
    return f"{name}-{_label(masked(varied, paths=set(filter(os.path.exists, texts))))}" if varied else name


def _label(value: Any) -> str:
    if isinstance(value, list):
        return "x".join(map(_label, value)) or "none"
    if isinstance(value, dict):
        return ",".join(f"{key}={_label(part)}" for key, part in value.items())
    if isinstance(value, float):
        return f"{value:.12g}"
    return str(value).casefold()

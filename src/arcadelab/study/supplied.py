"""`--set` on a stored run: the values that were withheld when it was shared, or its data at a new place."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from arcadelab.errors import InputError, suggest
from arcadelab.results.privacy import is_withheld, leaves
from arcadelab.study.overrides import SOURCE, parse_override


def with_supplied(settings: dict[str, Any], texts: Sequence[str], source: str, side: str = "game") -> dict[str, Any]:
    """Raises InputError while a withheld value is still lacking."""
    settings = deepcopy(settings)
    stored = dict(leaves(settings, ""))
    suppliable = {key.casefold(): key for key, value in stored.items() if _is_local(key, value)}
    for override in map(parse_override, texts):
        key = f"{override.scope}.{override.key}".strip(".").casefold().removeprefix(f"{side}.")
        if key not in suppliable:
            hint = suggest(key, suppliable.values()) if suppliable else "Remove it."
            raise InputError(f"{SOURCE}: {override.label}: a run keeps its settings, but for keys and paths. {hint}")
        _assign(settings, suppliable[key], override.value)
    lacking = {key: value for key, value in leaves(settings, "") if is_withheld(value)}
    if lacking:
        scope = "agent." if side == "agent" else ""
        flags = " ".join(f"{SOURCE} {scope}{key}={_example(value)}" for key, value in lacking.items())
        raise InputError(f"{source}: {', '.join(lacking)}: withheld when the run was shared. Add {flags}")
    return settings


def _is_local(key: str, value: Any) -> bool:
    is_argument = "kwargs." in key  # of the game, a wrapper, the agent or its network
    return key == "rom" or is_withheld(value) or (is_argument and isinstance(value, str))


def _example(stand_in: str) -> str:
    file_name, is_file, _ = stand_in.rpartition("@")
    return f"PATH/{file_name}" if is_file else "VALUE"


def _assign(container: Any, path: str, value: Any) -> None:
    for key in list(container) if isinstance(container, dict) else range(len(container)):
        if path == str(key):
            container[key] = value
        elif path.startswith(f"{key}.") and isinstance(container[key], dict | list):
            _assign(container[key], path.removeprefix(f"{key}."), value)

"""`--set KEY=VALUE`: a key of the study, or a setting for the games and agents that have it."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

from arcadelab.errors import InputError, suggest
from arcadelab.results.budget import UNITS, Budget
from arcadelab.settings import folded_key, path_of
from arcadelab.study.layers import Layers, shorten
from arcadelab.study.schema import Budgeted, Settle
from arcadelab.study.yaml_files import parse_yaml

SOURCE = "--set"
_INTO_KWARGS = re.compile(r"(?:(.*?)\.)??((?:network_)?kwargs\..+)", re.IGNORECASE)


@dataclass(frozen=True)
class Override:
    scope: str  # "", "game", "agent", "evaluation", or the name of an entry
    key: str
    value: Any

    @property
    def setting(self) -> str:
        return path_of(self.key)[0]

    def is_in(self, keys: Collection[str]) -> bool:
        """Games and agents both have kwargs, so without a scope an argument has to be asked for by its own name."""
        return self.key in keys or (bool(self.scope) and self.setting in keys)

    @property
    def label(self) -> str:
        return shorten(f"{self.scope}.{self.key}" if self.scope else self.key)


def scope_and_key(path: str) -> tuple[str, str]:
    if within := _INTO_KWARGS.fullmatch(path.strip()):
        return (within[1] or "").casefold(), folded_key(within[2])
    scope, _, key = path.strip().casefold().rpartition(".")
    return scope, key


def parse_override(text: str) -> Override:
    path, equals, value = text.partition("=")
    scope, key = scope_and_key(path)
    if not (equals and key and value.strip()):
        raise InputError(f"{SOURCE} {shorten(text)!r}: write KEY=VALUE, such as learning_rate=1e-4 or ppo.n_envs=16.")
    return Override(scope, key, parse_yaml(value, f"{SOURCE} {shorten(path)}"))


class Overrides:
    """Hands out the overrides, and remembers which of them nobody took."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._all = [parse_override(text) for text in texts]
        self._untaken = {override.label: override for override in self._all}
        self._offered: set[str] = set()
        self._declined: dict[str, str] = {}
        if len(self._untaken) < len(self._all):
            labels = [override.label for override in self._all]
            raise InputError(f"{SOURCE}: {max(labels, key=labels.count)}: is repeated. Keep one.")

    def peek(self, scopes: Iterable[str], keys: Iterable[str]) -> dict[str, Any]:
        """The values for these keys. `scopes` go from the widest to the narrowest, which wins."""
        keys = set(keys)
        return {
            each.key: each.value for scope in scopes for each in self._all if each.scope == scope and each.is_in(keys)
        }

    def into_kwargs(self) -> list[str]:
        """The keys that reach into kwargs, and do not say whose."""
        return [each.key for each in self._all if not each.scope and each.key != each.setting]

    def sets_any(self, keys: Collection[str]) -> bool:
        return any(each.key in keys for each in self._all)

    def take(
        self, scopes: Iterable[str], keys: Iterable[str], needs: Callable[[str], str | None] = lambda _: None
    ) -> dict[str, Any]:
        """As `peek`, and marks them as used. `needs` tells what a key lacks to have an effect here, if anything."""
        scopes, keys = list(scopes), set(keys)
        self._offered |= {f"{scope}.{key}" if scope else key for scope in scopes for key in keys}
        for each in self._all:
            if each.scope in scopes and each.is_in(keys):
                if lacking := needs(each.key):
                    self._declined[each.label] = lacking
                else:
                    self._untaken.pop(each.label, None)
        return {key: value for key, value in self.peek(scopes, keys).items() if not needs(key)}

    def budget(self, scopes: Iterable[str]) -> Budget | None:
        return Layers(SOURCE, self.take(scopes, UNITS)).validate(Budgeted).budget

    def refuse_leftovers(self) -> None:
        if self._untaken:
            raise InputError("\n".join(f"{SOURCE}: {label}: {self._fault(label)}" for label in self._untaken))

    def _fault(self, label: str) -> str:
        if label in self._declined:
            return f"would be ignored. It needs {self._declined[label]}."
        if path_of(label)[0] == "kwargs" != label:
            return f"no game or agent here has this argument. Check it, or write game.{label} or agent.{label}."
        if label == "evaluation" or f"evaluation.{label}" in self._offered:
            return f"write {SOURCE} evaluation.{'KEY' if label == 'evaluation' else label}=VALUE."
        if label in Settle.model_fields:
            return f"write {SOURCE} settle.{label}=VALUE, or in a search confirm.settle.{label}=VALUE."
        similar = {each for each in self._offered if "." in label or "." not in each}
        return f"no game or agent here has this setting. {suggest(label, similar, '--dry-run lists their settings.')}"

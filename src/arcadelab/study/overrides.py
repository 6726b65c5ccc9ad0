"""`--set KEY=VALUE`: a key of the study, or a setting for the games and agents that have it."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

from arcadelab.errors import InputError, suggest
from arcadelab.results.budget import UNITS, Budget
from arcadelab.study.layers import Layers, shorten
from arcadelab.study.schema import Budgeted
from arcadelab.study.yaml_files import parse_yaml

SOURCE = "--set"


@dataclass(frozen=True)
class Override:
    scope: str  # "", "game", "agent", "evaluation", or the name of an entry
    key: str
    value: Any

    @property
    def label(self) -> str:
        return shorten(f"{self.scope}.{self.key}" if self.scope else self.key)


def parse_override(text: str) -> Override:
    path, equals, value = text.partition("=")
    scope, _, key = path.strip().casefold().rpartition(".")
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
            each.key: each.value for scope in scopes for each in self._all if each.scope == scope and each.key in keys
        }

    def sets_any(self, keys: Collection[str]) -> bool:
        return any(each.key in keys for each in self._all)

    def take(
        self, scopes: Iterable[str], keys: Iterable[str], needs: Callable[[str], str | None] = lambda _: None
    ) -> dict[str, Any]:
        """As `peek`, and marks them as used. `needs` tells what a key lacks to have an effect here, if anything."""
        scopes, keys = list(scopes), set(keys)
        self._offered |= {f"{scope}.{key}" if scope else key for scope in scopes for key in keys}
        for each in self._all:
            if each.scope in scopes and each.key in keys:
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
        if label == "evaluation" or f"evaluation.{label}" in self._offered:
            return f"write {SOURCE} evaluation.{'KEY' if label == 'evaluation' else label}=VALUE."
        similar = {each for each in self._offered if "." in label or "." not in each}
        return f"no game or agent here has this setting. {suggest(label, similar, '--dry-run lists their settings.')}"

"""A run's identity: everything that decides its numbers, and no name.

Resuming, reusing, merging, searching, exporting and replaying all ask this one value.
"""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from arcadelab.results.privacy import is_withheld, leaves, masked
from arcadelab.results.record import RunRecord, Sources

# A finished run meets a change in these by playing its test games again.
TEST_SETTINGS = ("evaluation.test_episodes", "evaluation.deterministic")
TIMED_STEPS = "steps"  # those that a budget of CPU time was turned into
ORIGIN = "start_from"  # a digest of the weights that it began with
NAMED_IN_CODE = "file."  # begins the key of a data file that no setting names
REPLAYED_SCORE = "a stored model's score"  # the sign of an edit, where the sources were not recorded
_ABSENT = "left out"
_MOST_CHANGES_SHOWN = 3


@dataclass(frozen=True)
class Change:
    key: str
    before: Any
    now: Any
    is_data: bool = False

    @property
    def may_be_harmless(self) -> bool:
        """We cannot tell what the user's code, data and arguments do. Our own settings are known to matter."""
        is_argument = self.key.startswith("game.") and "kwargs" in self.key.split(".")
        return self.is_data or is_argument or self.key.startswith(("code.", "agent-code.", "package.", REPLAYED_SCORE))

    def __str__(self) -> str:
        part, _, name = self.key.partition(".")
        if part in ("code", "agent-code"):
            return f"the code of {name} has changed"
        if self.key == ORIGIN:
            return "the weights that it starts from have changed"
        if self.is_data:
            return f"the data in {self.key.removeprefix(NAMED_IN_CODE)} has changed"
        if is_withheld(self.before) or is_withheld(self.now):
            return f"{self.key} has changed"
        return f"{name if part == 'package' else self.key} was {self.before} and is now {self.now}"


def in_words(changes: Sequence[Change]) -> str:
    more = len(changes) - _MOST_CHANGES_SHOWN
    shown = ", ".join(map(str, changes[:_MOST_CHANGES_SHOWN]))
    return f"{shown}, and {more} more" if more > 0 else shown


@dataclass(frozen=True)
class Identity:
    settings: dict[str, Any]  # by dotted keys, with stand-ins for private values
    sources: Sources | None  # None: not recorded
    agent_sources: Sources | None = None

    @cached_property
    def parts(self) -> dict[str, Any]:
        """A data file counts by its contents, and not by its path."""
        sources, agent = self.sources or Sources(), self.agent_sources or Sources()
        code = {f"code.{module}": digest for module, digest in sources.code.items()}
        code |= {"code.its registration": sources.registration} if sources.registration else {}
        code |= {f"agent-code.{module}": digest for module, digest in agent.code.items()}
        packages = {f"package.{name}": version for name, version in (sources.packages | agent.packages).items()}
        files = {
            key: digest for key, digest in self._files.items() if key in self.settings or key.startswith(NAMED_IN_CODE)
        }
        return self.settings | files | code | packages

    @property
    def _files(self) -> dict[str, str]:
        return (self.sources or Sources()).files | (self.agent_sources or Sources()).files

    @cached_property
    def key(self) -> str:
        return json.dumps([self.parts, self.sources is None], sort_keys=True)

    def without(self, keys: Collection[str]) -> Self:
        return replace(self, settings={key: value for key, value in self.settings.items() if key not in keys})

    def without_sources(self) -> Self:
        return replace(self, sources=None, agent_sources=None)

    @property
    def of_game(self) -> Self:
        settings = {key: value for key, value in self.settings.items() if key.startswith("game.")}
        return replace(self, settings=settings, agent_sources=None)

    @property
    def of_training(self) -> Self:
        return self.without(TEST_SETTINGS)

    def changes_since(self, earlier: Self) -> list[Change]:
        """Where the sources were not recorded, only the settings can be compared."""
        if earlier.sources is None or self.sources is None:
            before, now, data = earlier.settings, self.settings, {}
        else:
            before, now, data = earlier.parts, self.parts, earlier._files | self._files
        changes = (Change(key, before.get(key, _ABSENT), now.get(key, _ABSENT), key in data) for key in now | before)
        differing = [change for change in changes if _text(change.before) != _text(change.now)]
        # A job that has not been timed yet takes whatever steps the stored run had.
        return [each for each in differing if not (each.key == TIMED_STEPS and _ABSENT in (each.before, each.now))]


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def identity_of(record: RunRecord) -> Identity:
    sections: dict[str, Any] = {
        "game": {"game": record.game.kind} | masked(record.game.settings),
        "agent": {"agent": record.agent.kind} | masked(record.agent.settings),
        "evaluation": record.evaluation,
        "seed": record.seed,
        "budget": str(record.budget),
    }
    if record.budget.cpu_seconds and record.budget.steps:
        sections[TIMED_STEPS] = record.budget.steps
    if record.origin:
        sections[ORIGIN] = record.origin.weights
    settings = {key: _as_typed(value) for key, value in leaves(sections, "") if value != {}}
    return Identity(settings, record.sources, record.agent_sources)


def _as_typed(value: Any) -> Any:
    """1e3 and 1000 are one number."""
    return int(value) if isinstance(value, float) and value.is_integer() else value

"""One agent's part of a search. It turns points of its space into the entries of ordinary studies."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from arcadelab.errors import InputError
from arcadelab.results.identity import in_words
from arcadelab.results.searches import RECIPE_TRIAL
from arcadelab.settings import as_given, with_values
from arcadelab.study.agent_sources import agent_edits_since
from arcadelab.study.job import Job
from arcadelab.study.sources import edits_since
from arcadelab.tuning.space import SIDES, Dimension, Point, changed, settings_of


@dataclass(frozen=True)
class EntryPair:
    """A game entry and an agent entry that belong together."""

    game: dict[str, Any]
    agent: dict[str, Any]


@dataclass(frozen=True)
class AgentSearch:
    name: str
    fixed: EntryPair  # the search's own entries, with `--set` applied
    recipe: Job  # what they resolve to
    space: list[Dimension]

    @property
    def recipe_point(self) -> Point:
        """Without the arguments that it leaves to a class's defaults."""
        given = [each for each in self.space if settings_of(self.recipe, each.side).holds(each.key)]
        return {each.name: settings_of(self.recipe, each.side).stored_value(each.key) for each in given}

    def refuse_edits(self) -> None:
        """Each trial is planned anew, so it would take up an edit that was made while the search ran."""
        record, game, agent = self.recipe.record, self.recipe.game, self.recipe.agent
        if edits := edits_since(record, game.settings) + agent_edits_since(record, agent.settings):
            raise InputError(f"{self.recipe.game.name}: while the search ran, {in_words(edits)}. Run it again.")

    def _values(self, point: Point, side: str) -> dict[str, Any]:
        return {each.key: as_given(point[each.name]) for each in self.space if each.side == side and each.name in point}

    def _ignored(self, point: Point, side: str) -> Mapping[str, str]:
        with suppress(InputError):  # planning its runs says what is wrong with this point
            return changed(settings_of(self.recipe, side), self._values(point, side), "").ignored()
        return {}

    def effective(self, point: Point) -> Point:
        """Without the values that others switch off, such as priority_alpha beside prioritized: false."""
        ignored = {side: self._ignored(point, side) for side in SIDES}
        return {
            each.name: point[each.name]
            for each in self.space
            if each.name in point and each.key not in ignored[each.side]
        }

    def entries(self, point: Point, label: str = "", trials: int = 0) -> EntryPair:
        """`label` tells it from the agent's other points in one study. `trials` is the effort behind it."""
        entries = {}
        for side in SIDES:
            ignored, values = (
                self._ignored(point, side),
                with_values(getattr(self.fixed, side), self._values(point, side)),
            )
            entries[side] = {key: value for key, value in values.items() if key not in ignored}
        game, agent = entries["game"], entries["agent"]
        name = f"{self.name}-{label}" if label else self.name
        if any(each.side == "game" for each in self.space):
            game["name"] = f"{self.recipe.game.name}-{name}"
            agent["games"] = [game["name"]]
        elif label:
            agent["name"] = name
        if trials:
            agent["tuning_trials"] = self.recipe.context.tuning_trials + trials
        return EntryPair(game, agent)


def trial_label(number: int) -> str:
    return "recipe" if number == RECIPE_TRIAL else f"trial-{number}"

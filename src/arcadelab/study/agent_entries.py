"""A study's agent entry and one game -> agents with every setting resolved."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from arcadelab.agents.registry import AGENTS
from arcadelab.agents.settings import AgentSettings
from arcadelab.agents.task import Task
from arcadelab.errors import InputError, Problems, suggest
from arcadelab.results.budget import UNITS, Budget
from arcadelab.study.entries import Entry, variant_name
from arcadelab.study.game_entries import ResolvedGame
from arcadelab.study.job import Agent
from arcadelab.study.layers import Layers, shorten, split
from arcadelab.study.library import RECIPES, files_of, find
from arcadelab.study.overrides import SOURCE, Overrides
from arcadelab.study.schema import AgentEntry
from arcadelab.study.yaml_files import as_mapping, read_mapping

_EVERY_AGENT = "all"
_RECIPE_FOR_OTHER_IMAGES = "pixels"
_EFFORT = "tuning_trials"


@dataclass(frozen=True)
class ResolvedAgent:
    agent: Agent
    entry_name: str  # before `vary`
    budget: Budget
    varied: dict[str, Any]
    tuning_trials: int
    source: str

    @property
    def name(self) -> str:
        return self.agent.name


def own_keys(entry: Entry, varied: dict[str, Any]) -> tuple[AgentEntry, dict[str, Any]]:
    """The entry's own keys, and the agent's settings in it."""
    layers, settings = split(entry.source, entry.values | varied, AgentEntry.model_fields)
    own = layers.validate(AgentEntry)
    if own.agent.casefold() not in AGENTS:
        raise layers.error("agent", f"'{shorten(own.agent)}' is unknown. {suggest(own.agent, AGENTS)}")
    if "evaluation" in settings:
        raise layers.error("evaluation", "all agents are evaluated alike. Move it to the study or the game's entry.")
    if own.agent.casefold() == "random" and own.budget:
        raise layers.error(own.budget.unit, "random would ignore it, as it does not train.")
    return own.model_copy(update={"agent": own.agent.casefold()}), settings


def _recipe_file(choice: bool | str, game: ResolvedGame, task: Task) -> Path | None:
    if isinstance(choice, str):
        return find(RECIPES, choice)
    names = [*game.recipes, *([_RECIPE_FOR_OTHER_IMAGES] if task.has_images else [])]
    known = files_of(RECIPES)
    return next((known[name.casefold()] for name in names if choice and name.casefold() in known), None)


@lru_cache(maxsize=16)
def _read_recipe(path: Path, version: int) -> dict[str, dict[str, Any]]:
    sections = read_mapping(path)
    for name in sections.keys() - {_EVERY_AGENT, *AGENTS}:
        raise InputError(f"{path}: {shorten(name)}: unknown agent. {suggest(name, [_EVERY_AGENT, *AGENTS])}")
    return {name: as_mapping(section, f"{path}: {name}") for name, section in sections.items()}


def _base(own: AgentEntry, game: ResolvedGame, task: Task, source: str) -> tuple[Layers, Any]:
    """The agent's switches and its recipe, and the search effort that the recipe records."""
    model, switches, _ = AGENTS[own.agent]
    layers = Layers(source).under(source, switches)
    try:
        path = _recipe_file(own.recipe, game, task)
    except InputError as error:
        raise InputError(f"{source}: recipe: {error} Or write true or false.") from None
    if path is None or not model.learns:
        return layers, 0
    recipe = _read_recipe(path.resolve(), path.stat().st_mtime_ns)
    section = dict(recipe.get(own.agent, {}))
    effort = Layers(f"{path}: {own.agent}", {"agent": own.agent, _EFFORT: section.pop(_EFFORT, 0)})
    layers = layers.under(f"{path}: {_EVERY_AGENT}", recipe.get(_EVERY_AGENT, {})).under(effort.source, section)
    if not isinstance(own.recipe, str) and layers.values.get("network") == "set" and task.layout is None:
        layers = layers.without(["network"])  # wrappers have reshaped the objects that it would read
    return layers, effort.validate(AgentEntry).tuning_trials


def _validated(layers: Layers, kind: str) -> AgentSettings:
    model, problems = AGENTS[kind].settings, Problems()
    foreign = []
    for key in layers.values:
        owners = [name for name, agent in AGENTS.items() if key in agent.settings.model_fields]
        if owners and key not in model.model_fields:
            foreign.append(key)
            problems.add(layers.error(key, f"{kind} would ignore it. Remove it; it belongs to {', '.join(owners)}."))
    with problems.collected():
        settings = layers.without(foreign).validate(model, [*AgentEntry.model_fields, "vary"])
    problems.raise_any()
    return settings


def check_without_a_game(entry: Entry) -> None:
    """As far as that goes, so that a faulty game does not hide the faults of the agents."""
    own, given = own_keys(entry, next(entry.variants(set())))
    _validated(Layers(entry.source, given), own.agent)


def names_as_written(entry: Entry) -> list[str]:
    own, _ = own_keys(entry, {})
    return [variant_name(own.name or own.agent, varied) for varied in entry.variants(set())]


def resolve_agents(entry: Entry, game: ResolvedGame, task: Task, overrides: Overrides) -> Iterator[ResolvedAgent]:
    plain, _ = own_keys(entry, {})
    model, entry_name = AGENTS[plain.agent].settings, plain.name or plain.agent
    scopes = ("", "agent", entry_name.casefold())
    idle = []
    for varied in entry.variants(set(overrides.peek(scopes, [*model.model_fields, *UNITS]))):
        own, given = own_keys(entry, varied | overrides.take(scopes, ["recipe"]))
        layers, effort = _base(own, game, task, entry.source)
        layers = layers.under(entry.source, given)
        as_set = _validated(layers.under(SOURCE, overrides.peek(scopes, model.model_fields)), own.agent)
        unused = as_set.ignored_on(task)
        idle.append({key: need for key, need in unused.items() if key in given})
        layers = layers.under(SOURCE, overrides.take(scopes, model.model_fields, unused.get))
        settings = layers.validate(model).with_network_chosen(task)
        if problem := settings.misfit(task):
            raise layers.error(problem[0], f"{own.agent} on {game.name}: {problem[1]}")
        widest_first = (("",), ("game", game.entry_name.casefold()), scopes[1:])
        budgets = [own.budget, *map(overrides.budget, widest_first)]
        budget = next(filter(None, reversed(budgets)), game.budget) if model.learns else Budget(steps=0)
        trials = effort if own.tuning_trials is None else own.tuning_trials
        agent = Agent(variant_name(entry_name, varied), own.agent, settings)
        yield ResolvedAgent(agent, entry_name, budget, varied, trials, entry.source)
    entry.refuse_idle_keys(idle)

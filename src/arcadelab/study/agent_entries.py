"""A study's agent entry and one game -> contenders with every setting resolved."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from arcadelab.agents.registry import AGENTS
from arcadelab.agents.settings import AgentSettings, RandomSettings
from arcadelab.agents.task import Task
from arcadelab.errors import InputError, suggest
from arcadelab.results.record import AgentRecord, Budget
from arcadelab.study.budgets import BUDGET_KEYS, budget_override, last_budget
from arcadelab.study.entries import Entry, variant_name
from arcadelab.study.game_entries import Game
from arcadelab.study.layers import Layers, shorten, split
from arcadelab.study.library import RECIPES, files_of, find
from arcadelab.study.overrides import SOURCE, Overrides
from arcadelab.study.schema import AgentTerms
from arcadelab.study.yaml_files import as_mapping, read_mapping

_EVERY_AGENT = "all"
_RECIPE_FOR_OTHER_IMAGES = "pixels"
_EFFORT = "tuning_trials"


@dataclass(frozen=True)
class Contender:
    name: str
    entry_name: str  # before `vary`
    kind: str
    settings: AgentSettings
    budget: Budget
    varied: dict[str, Any]
    tuning_trials: int
    source: str

    def stored(self) -> AgentRecord:
        return AgentRecord(name=self.name, agent=self.kind, **self.settings.model_dump(mode="json"))


def agent_terms(entry: Entry, varied: dict[str, Any]) -> tuple[AgentTerms, dict[str, Any]]:
    """The entry's own keys, and the agent's settings in it."""
    layers, settings = split(entry.source, entry.values | varied, AgentTerms.model_fields)
    terms = layers.validate(AgentTerms)
    if terms.agent.casefold() not in AGENTS:
        raise layers.error("agent", f"'{shorten(terms.agent)}' is unknown. {suggest(terms.agent, AGENTS)}")
    if "evaluation" in settings:
        raise layers.error("evaluation", "all agents are evaluated alike. Move it to the study or the game's entry.")
    if terms.agent.casefold() == "random" and (terms.steps or terms.episodes):
        raise layers.error("steps" if terms.steps else "episodes", "random would ignore it, as it does not train.")
    return terms.model_copy(update={"agent": terms.agent.casefold()}), settings


def _recipe_file(choice: bool | str, game: Game, task: Task) -> Path | None:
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


def _base(terms: AgentTerms, game: Game, task: Task, source: str) -> tuple[Layers, Any]:
    """The agent's switches and its recipe, and the search effort that the recipe records."""
    model, switches, _ = AGENTS[terms.agent]
    layers = Layers(source).under(source, switches)
    try:
        path = _recipe_file(terms.recipe, game, task)
    except InputError as error:
        raise InputError(f"{source}: recipe: {error} Or write true or false.") from None
    if path is None or model is RandomSettings:
        return layers, 0
    recipe = _read_recipe(path.resolve(), path.stat().st_mtime_ns)
    own = dict(recipe.get(terms.agent, {}))
    effort = Layers(f"{path}: {terms.agent}", {"agent": terms.agent, _EFFORT: own.pop(_EFFORT, 0)})
    layers = layers.under(f"{path}: {_EVERY_AGENT}", recipe.get(_EVERY_AGENT, {})).under(effort.source, own)
    return layers, effort.validate(AgentTerms).tuning_trials


def _refuse_others_keys(layers: Layers, kind: str) -> None:
    for key in layers.values.keys() - AGENTS[kind].settings.model_fields.keys():
        if owners := [name for name, agent in AGENTS.items() if key in agent.settings.model_fields]:
            raise layers.error(key, f"{kind} would ignore it. Remove it; it belongs to {', '.join(owners)}.")


def resolve_contenders(entry: Entry, game: Game, task: Task, overrides: Overrides) -> Iterator[Contender]:
    plain, _ = agent_terms(entry, {})
    model, entry_name = AGENTS[plain.agent].settings, plain.name or plain.agent
    scopes = ("", "agent", entry_name.casefold())
    idle = []
    for varied in entry.variants(set(overrides.peek(scopes, [*model.model_fields, *BUDGET_KEYS]))):
        terms, given = agent_terms(entry, varied | overrides.take(scopes, ["recipe"]))
        layers, effort = _base(terms, game, task, entry.source)
        layers = layers.under(entry.source, given)
        _refuse_others_keys(layers, terms.agent)
        unused = layers.under(SOURCE, overrides.peek(scopes, model.model_fields)).validate(model).ignored_on(task)
        idle.append({key: need for key, need in unused.items() if key in given})
        layers = layers.under(SOURCE, overrides.take(scopes, model.model_fields, unused.get))
        settings = layers.validate(model).with_network_chosen(task)
        if problem := settings.misfit(task):
            raise layers.error(problem[0], f"{terms.agent} on {game.name}: {problem[1]}")
        widest_first = (("",), ("game", game.entry_name.casefold()), scopes[1:])
        from_above = [budget_override(each, overrides) for each in widest_first]
        budget = Budget(steps=0) if model is RandomSettings else last_budget(game.budget, terms, *from_above)
        trials = effort if terms.tuning_trials is None else terms.tuning_trials
        name = variant_name(entry_name, varied)
        yield Contender(name, entry_name, terms.agent, settings, budget, varied, trials, entry.source)
    entry.refuse_idle_keys(idle)

"""A study's agent entry and one game -> agents with every setting resolved."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from gymnasium import spaces

from arcadelab.agents.classes import defaults_of, is_from_a_library, is_reference, parameters_of
from arcadelab.agents.registry import AGENTS, parent_of, settings_for
from arcadelab.agents.settings import GAME_AIDS, AgentSettings, LearnerSettings
from arcadelab.agents.stock_settings import ClassSettings
from arcadelab.agents.task import Task
from arcadelab.errors import InputError, Problems, suggest
from arcadelab.results.budget import UNITS, Budget
from arcadelab.results.privacy import leaves, masked
from arcadelab.settings import path_of
from arcadelab.study.agent_checks import check_kinds, imported
from arcadelab.study.agent_sources import script_definitions, sources_of_agent
from arcadelab.study.entries import Entry, variant_name
from arcadelab.study.game_entries import ResolvedGame
from arcadelab.study.job import Agent
from arcadelab.study.layers import Layers, shorten, split
from arcadelab.study.library import RECIPES, files_of, find
from arcadelab.study.overrides import SOURCE, Overrides
from arcadelab.study.schema import AgentEntry
from arcadelab.study.yaml_files import as_mapping, read_mapping
from arcadelab.study.zoo import ADVICE, POINTER, ZooEntry

_EVERY_AGENT = "all"
_EFFORT = "tuning_trials"
_FOR_IMAGES, _FOR_VECTORS = "pixels", ("vectors", "continuous")  # the general recipes
_OUTRANKING_THE_AIDS = {  # settings of a game. Its user has weighed a bonus or a penalty against its plain rewards
    "root_rewards": ("reward_transform", "death_penalty", "score_bonus", "wrappers"),
    "lives_as_episodes": ("episode_per_life",),
}
# Where a recipe has no section for an agent, it borrows this one.
_SHARED_SECTIONS = {"recurrent-ppo": "ppo", "maskable-ppo": "ppo", "rainbow": "dqn"}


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
    if own.agent.casefold() not in AGENTS and not is_reference(own.agent):
        choices = f"Choose from: {', '.join(sorted(AGENTS))}. For a class of your own, write module:Class."
        raise layers.error("agent", f"'{shorten(own.agent)}' is unknown. {suggest(own.agent, AGENTS, choices)}")
    if "evaluation" in settings:
        raise layers.error("evaluation", "all agents are evaluated alike. Move it to the study or the game's entry.")
    if "agent_class" in settings:
        raise layers.error("agent_class", "is filled in for you. Write the class as agent: module:Class.")
    own = own if is_reference(own.agent) else own.model_copy(update={"agent": own.agent.casefold()})
    return own.model_copy(update={"name": own.name or own.agent.rpartition(":")[2]}), settings


def with_zoo_set(entry: Entry, overrides: Overrides) -> Entry:
    """It decides which settings the agent has, so `--set zoo` is applied before the others."""
    own, _ = own_keys(entry, {})
    scopes = ("", "agent", str(own.name).casefold()) if own.agent != "random" else ()
    return replace(entry, values=entry.values | overrides.take(scopes, ["zoo"]))


def _model_of(own: AgentEntry, source: str) -> type[AgentSettings]:
    if is_reference(own.agent):
        imported(own.agent, f"{source}: agent")
    model = settings_for(own.agent)
    if own.zoo:
        if not (model.stock if own.agent in AGENTS and not AGENTS[own.agent].switches else model is ClassSettings):
            names = [name for name, agent in AGENTS.items() if agent.settings.stock and not agent.switches]
            raise InputError(f"{source}: zoo: trains a stock class, and {own.name} is none. Use {', '.join(names)}.")
        model = ClassSettings
    for key in filter(None, (own.budget and own.budget.unit, own.start_from and "start_from")):
        if not model.learns:
            raise InputError(f"{source}: {key}: {own.name} would ignore it, as it does not train.")
    return model


def _general_recipes(task: Task) -> list[str]:
    """For a game without one of its own."""
    if task.has_images:
        return [_FOR_IMAGES]
    if task.fitting_network != "mlp":
        return []
    return ["continuous" if isinstance(task.action_space, spaces.Box) else "vectors"]


def _recipe_file(choice: bool | str, game: ResolvedGame, task: Task) -> Path | None:
    if isinstance(choice, str):
        return find(RECIPES, choice)
    if not choice:
        return None
    known = files_of(RECIPES)
    if own := next((known[name.casefold()] for name in game.recipes if name.casefold() in known), None):
        return own
    if game.entry.recipe:
        return find(RECIPES, game.entry.recipe)
    return next((known[name] for name in _general_recipes(task) if name in known), None)


@lru_cache(maxsize=16)
def _read_recipe(path: Path, version: int) -> dict[str, dict[str, Any]]:
    sections = read_mapping(path)
    for name in sections.keys() - {_EVERY_AGENT, *AGENTS}:
        raise InputError(f"{path}: {shorten(name)}: unknown agent. {suggest(name, [_EVERY_AGENT, *AGENTS])}")
    return {name: as_mapping(section, f"{path}: {name}") for name, section in sections.items()}


def _class_of(own: AgentEntry) -> str | None:
    """The class that the entry names, where it is not one of ours."""
    if own.agent not in AGENTS:
        return own.agent
    return AGENTS[own.agent].settings.stock if own.zoo else None


def _switches(own: AgentEntry, model: type[AgentSettings]) -> dict[str, Any]:
    """What the agent's name stands for. For a subclass of ours, that is the defaults that its constructor states."""
    if _class_of(own) is None:
        return AGENTS[own.agent].switches
    switches: dict[str, Any] = {"agent_class": _class_of(own)}
    if issubclass(model, LearnerSettings):
        kind = resolve_name(own.agent)
        for name, default in defaults_of(kind, declared_in=lambda base: not is_from_a_library(base)).items():
            if name in model.model_fields and default is not None:
                switches[name] = default
    return switches


def _leaving_the_network_alone(recipe: Layers) -> Layers:
    """It was written for the game's own numbers, which may be indices or flags, and has its own layers."""
    if recipe.values.get("normalize") is True:
        recipe = recipe.under(recipe.origins["normalize"], {"normalize": {"norm_obs": False}})
    return recipe.without(["net_arch"])


def _closed_aids(game: ResolvedGame) -> dict[str, str]:
    """The agent's training aids that the game lacks or has decided itself, each with what it needs."""
    settings, fields = game.settings, type(game.settings).model_fields
    if "episode_per_life" not in fields:
        return dict.fromkeys(GAME_AIDS, "a built-in pixel game, or pixels: true")
    if getattr(settings, "protocol", "none") != "none":
        return dict.fromkeys(GAME_AIDS, "a game with no protocol")
    return {
        aid: f"a game that does not set {key}"
        for aid, keys in _OUTRANKING_THE_AIDS.items()
        for key in keys
        if key in game.decided or getattr(settings, key) != fields[key].default
    }


def _base(
    own: AgentEntry, model: type[AgentSettings], game: ResolvedGame, task: Task, source: str, network: Any
) -> tuple[Layers, Any]:
    """The agent's switches and its recipe, and the search effort that the recipe records."""
    switches = _switches(own, model)
    layers = Layers(source).under(source, switches)
    try:
        path = _recipe_file(own.recipe, game, task)
    except InputError as error:
        if own.recipe is True:
            raise InputError(f"{game.source}: recipe: {error}") from None
        raise InputError(f"{source}: recipe: {error} Or write true or false.") from None
    if isinstance(own.recipe, str) and model is ClassSettings:
        raise InputError(f"{source}: recipe: would be ignored, as {own.name} keeps its own defaults. Use kwargs.")
    if path is None or not issubclass(model, LearnerSettings):
        return layers, 0
    recipe = _read_recipe(path.resolve(), path.stat().st_mtime_ns)
    name = own.agent if own.agent in AGENTS else str(parent_of(resolve_name(own.agent)))
    name = name if name in recipe else _SHARED_SECTIONS.get(name, name)
    section = dict(recipe.get(name, {}))
    effort = Layers(f"{path}: {name}", {"agent": name, _EFFORT: section.pop(_EFFORT, 0)})
    layers = layers.under(f"{path}: {_EVERY_AGENT}", recipe.get(_EVERY_AGENT, {})).under(effort.source, section)
    if not isinstance(own.recipe, str) and layers.values.get("network") == "set" and task.layout is None:
        layers = layers.without(["network"])  # wrappers have reshaped the objects that it would read
    if own.recipe is True and path.stem in _FOR_VECTORS and is_reference(str(network).strip()):
        layers = _leaving_the_network_alone(layers)
    if path.stem == _FOR_IMAGES and not isinstance(own.recipe, str) and task.fitting_network != "small-cnn":
        layers = layers.without(["network", "max_shift"])  # in so small an image, a pixel is a whole cell of the game
    trials = effort.validate(AgentEntry).tuning_trials
    if name != own.agent:  # it borrows settings that were tuned for another
        return layers.under(source, switches), 0
    return layers, trials


def _foreign_key(key: str, own: AgentEntry, model: type[AgentSettings]) -> str | None:
    """What to do with a key that this agent lacks, where that is more than a matter of spelling."""
    if key in model.model_fields:
        return None
    if key in _parameters(own):
        return f"is an argument of {str(_class_of(own)).partition(':')[2]}. Move it under kwargs."
    if key in ADVICE and model.learns:
        return f"{ADVICE[key]}." if own.zoo else f"{ADVICE[key]}, {POINTER}"
    if owners := [name for name, agent in AGENTS.items() if key in agent.settings.model_fields]:
        return f"{own.agent} would ignore it. Remove it; it belongs to {', '.join(owners)}."
    return None


def _zoo_spelling(key: str, value: Any) -> str | None:
    is_schedule = isinstance(value, str) and value.startswith("lin_")
    if is_schedule and key == "learning_rate":
        return f"{shorten(value)} is RL Zoo's spelling. Write a number with learning_rate_schedule: linear"
    if is_schedule or (key == "train_freq" and isinstance(value, list)):
        return f"{shorten(str(value))} is RL Zoo's spelling. Move it under kwargs"
    return None


def _parameters(own: AgentEntry) -> list[str]:
    kind = resolve_name(name) if (name := _class_of(own)) else None
    return list(parameters_of(kind)) if isinstance(kind, type) else []


def _validated(layers: Layers, own: AgentEntry, model: type[AgentSettings]) -> AgentSettings:
    problems = Problems()
    foreign = {key: advice for key in layers.values if (advice := _foreign_key(key, own, model))}
    for key in ("learning_rate", "clip_range", "train_freq"):
        if key not in foreign and (advice := _zoo_spelling(key, layers.values.get(key))):
            foreign[key] = f"{advice}, {POINTER}"
    for key, advice in foreign.items():
        problems.add(layers.error(key, advice))
    with problems.collected():
        settings = layers.without(foreign).validate(model, [*AgentEntry.model_fields, "vary"])
    problems.raise_any()
    return settings


def check_without_a_game(entry: Entry) -> None:
    """As far as that goes, so that a faulty game does not hide the faults of the agents."""
    own, given = own_keys(entry, next(entry.variants(set())))
    _validated(Layers(entry.source).under(entry.source, given), own, _model_of(own, entry.source))


def names_as_written(entry: Entry) -> list[str]:
    own, _ = own_keys(entry, {})
    return [variant_name(str(own.name), varied) for varied in entry.variants(set())]


def _settable(entry: Entry, own: AgentEntry, model: type[AgentSettings], overrides: Overrides) -> list[str]:
    """The keys that `--set` may change. Of those that reach into kwargs with no scope, the ones that are its own."""
    keys = [key for key in model.model_fields if key != "agent_class"]
    given = [key for key, _ in leaves(entry.values, "")] + list(entry.vary)
    for key in overrides.into_kwargs():
        setting, argument, *_ = path_of(key)
        is_given = any(f"{each}.".startswith(f"{key}.") for each in given)
        is_taken = setting == "kwargs" and argument in _parameters(own)
        if setting in keys and (is_given or is_taken or setting == "network_kwargs"):
            keys.append(key)
    return keys


def resolve_agents(
    entry: Entry, game: ResolvedGame, task: Task, overrides: Overrides, zoo: ZooEntry | None = None
) -> Iterator[ResolvedAgent]:
    plain, _ = own_keys(entry, {})
    model, entry_name = _model_of(plain, entry.source), str(plain.name)
    scopes = ("", "agent", entry_name.casefold())
    keys = _settable(entry, plain, model, overrides)
    unscoped = [key for key in keys if key != "kwargs"]  # a bare `kwargs` is the game's

    def set_values(needs: Callable[[str], str | None] | None = None) -> dict[str, Any]:
        def need(key: str) -> str | None:
            return needs(path_of(key)[0]) if needs else None

        levels = ((scopes[:1], unscoped), (scopes[1:], keys))
        wide, narrow = (overrides.take(one, own, need) if needs else overrides.peek(one, own) for one, own in levels)
        return wide | narrow

    idle, closed_aids = [], _closed_aids(game)
    entry_keys = ["recipe", *(["start_from"] if model.learns else [])]
    for varied in entry.variants({*set_values(), *overrides.peek(scopes, UNITS)}):
        own, given = own_keys(entry, varied | overrides.take(scopes, entry_keys))
        layers, effort = _base(own, model, game, task, entry.source, (given | set_values()).get("network"))
        if zoo:
            layers = layers.under(zoo.source, zoo.agent_settings).under(entry.source, _argument_by_argument(given))
        else:
            layers = layers.under(entry.source, given)
        as_set = _validated(layers.under(SOURCE, set_values()), own, model)
        check_kinds(as_set, entry.source)
        unused = as_set.ignored_on(task) | closed_aids
        idle.append({key: need for key, need in unused.items() if key in given})
        layers = layers.under(SOURCE, set_values(unused.get)).without(closed_aids)
        settings = layers.validate(model).with_network_chosen(task)
        if problem := settings.misfit(task):
            raise layers.error(problem[0], f"{own.agent} on {game.name}: {problem[1]}")
        widest_first = (("",), ("game", game.entry_name.casefold()), scopes[1:])
        budgets = [
            zoo.budget if zoo and not game.has_own_budget else None,
            own.budget,
            *map(overrides.budget, widest_first),
        ]
        budget = next(filter(None, reversed(budgets)), game.budget) if model.learns else Budget(steps=0)
        trials = effort if own.tuning_trials is None else own.tuning_trials
        name, sources = variant_name(entry_name, varied), sources_of_agent(settings)
        agent = Agent(name, own.agent, settings, sources, script_definitions(settings), own.start_from)
        yield ResolvedAgent(
            agent,
            entry_name,
            budget,
            _without_folders(varied),
            trials,
            f"{entry.source}: zoo: {zoo.source}" if zoo else entry.source,
        )
    entry.refuse_idle_keys(idle)


def _argument_by_argument(given: dict[str, Any]) -> dict[str, Any]:
    """So that the entry's kwargs join those beneath them, and do not replace them all."""
    if not isinstance(kwargs := given.get("kwargs"), dict):
        return given
    others = {key: value for key, value in given.items() if key != "kwargs"}
    return {f"kwargs.{name}": value for name, value in kwargs.items()} | others


def _without_folders(varied: dict[str, Any]) -> dict[str, Any]:
    return {key: masked(value, paths=[value]) if key == "start_from" else value for key, value in varied.items()}

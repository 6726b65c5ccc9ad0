"""A search file -> its agents, with all bad input refused before any training."""

import math
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from arcadelab.errors import InputError
from arcadelab.paths import user_path
from arcadelab.results.budget import UNITS, Budget
from arcadelab.results.files import safe_name
from arcadelab.results.trials import trial_folder
from arcadelab.settings import with_values
from arcadelab.study.entries import read_entry
from arcadelab.study.job import Job
from arcadelab.study.layers import Layers
from arcadelab.study.library import SEARCHES, find, is_yaml_path
from arcadelab.study.overrides import SOURCE, Overrides, parse_override
from arcadelab.study.plan import make_plan
from arcadelab.study.schema import MOST_RUNS, Evaluation, Options
from arcadelab.study.yaml_files import as_mapping, plain_mapping, read_mapping
from arcadelab.tuning.agent_search import AgentSearch, EntryPair, trial_label
from arcadelab.tuning.defaults import default_space
from arcadelab.tuning.settings import Search
from arcadelab.tuning.space import SIDES, Dimension, Point, lacks, locate, read_dimension, settings_of

_NOT_IN_AN_ENTRY = {
    **dict.fromkeys(map(str, UNITS), "every agent has the same budget. Set steps at the top of the file."),
    "vary": "a search varies settings through its space. Move them there.",
    "games": "a search has one game. Remove it.",
}
_CHOOSES_THE_SETTINGS = {"agent": {"recipe", "zoo", "start_from"}, "game": {"pixels"}}


@dataclass(frozen=True)
class SearchPlan:
    search: Search
    source: str
    command: str
    out: Path
    steps: int
    evaluation: dict[str, Any]  # the search's own, with `--set` applied
    agents: list[AgentSearch]

    def study(self, pairs: Sequence[EntryPair], seeds: Any, steps: int | None = None) -> dict[str, Any]:
        """The contents of a study file in which each pair plays its own game."""
        games = {each.game.get("name"): each.game for each in pairs}
        agents = [each.agent for each in pairs]
        if len(games) > 1:
            agents = [{"games": [self.game_name]} | agent for agent in agents]
        options = self.search.model_dump(include=set(Options.model_fields), exclude_unset=True)
        shared = {"seeds": seeds, "steps": steps or self.steps, "evaluation": self.evaluation, **options}
        return {"name": self.search.name, "games": list(games.values()), "agents": agents, **shared}

    @property
    def game_name(self) -> str:
        return str(self.agents[0].recipe.game.name)

    def jobs(self, agent: AgentSearch, number: int, point: Point) -> list[Job]:
        """A trial's runs. Raises InputError if its values do not go together."""
        study = self.study([agent.entries(point, trial_label(number))], self.search.seeds)
        jobs = make_plan(study, self.out, source=f"{self.source}: space", command=self.command).jobs
        _refuse_idle_run(jobs[0], f"{self.source}: space")
        folder = trial_folder(self.out, agent.name, number)
        return [replace(job, folder=folder / job.folder.name, test=False) for job in jobs]

    @cached_property
    def extreme_jobs(self) -> list[Job]:
        """A run for each extreme of each setting, and one with the hungriest of all settings together."""
        jobs = []
        for agent in self.agents:
            hungriest = {}
            for dimension in agent.space:
                tried = [(self.jobs(agent, 1, {dimension.name: value})[0], value) for value in dimension.extremes]
                hungriest[dimension.name] = max(tried, key=lambda pair: pair[0].memory_mb)[1]
                jobs += [job for job, _ in tried]
            with suppress(InputError):  # then no trial runs with these values either
                jobs.append(self.jobs(agent, 1, hungriest)[0])
        return [*jobs, *(agent.recipe for agent in self.agents)]


def plan_search(
    search: str | Path | Mapping[str, Any], out: str | Path | None = None, overrides: Sequence[str] = ()
) -> SearchPlan:
    """`search` is a path, a name, or a file's contents."""
    if isinstance(search, Mapping):
        values, source, folder, command = {"name": "search"} | plain_mapping(search, "search"), "search", Path(), ""
    else:
        path = find(SEARCHES, search)
        values, source, folder = {"name": path.stem} | read_mapping(path), str(path), path.parent
        command = shlex.join(["arcadelab", "tune", str(search), *(w for text in overrides for w in (SOURCE, text))])
    if "games" in values and not values.keys() & {"space", "trials", "game"}:
        raise InputError(
            f"{source}: games: this looks like a study. Use `arcadelab run`, or write `game` for a search."
        )
    checked, dimensions, settings = _checked(values, source, overrides)
    game, entries = _game_entry(checked.game, source, folder), _agent_entries(checked.agent, source)
    if "seeds" in game:
        raise InputError(f"{source}: game: seeds: a search sets these itself. Move the key to the top of the file.")
    if checked.space is not None and all("space" in entry for entry in entries):
        raise InputError(f"{source}: space: would be ignored, as every agent has its own. Remove it.")
    spaces = [entry.pop("space", checked.space) for entry in entries]
    study = {"games": [game], "agents": entries, "seeds": 1, "steps": checked.steps, "evaluation": checked.evaluation}
    recipes = make_plan(study, None, settings, source=source).jobs
    steps = recipes[0].budget.steps
    given, agents = Overrides(settings), []
    for entry, space, recipe in zip(entries, spaces, recipes, strict=True):
        if not recipe.agent.settings.learns:
            raise InputError(f"{source}: agent: {recipe.agent.kind} has nothing to tune. Choose one that learns.")
        if not steps or recipe.budget.steps != steps:
            raise InputError(f"{source}: steps: a search needs one budget in steps for all agents. Set steps.")
        _refuse_idle_run(recipe, source)
        if checked.confirm.steps:
            _refuse_idle_run(replace(recipe, budget=Budget(steps=checked.confirm.steps)), f"{source}: confirm")
        pinned = {side: _pinned(given, recipe, side) for side in SIDES}
        found = _space(space, dimensions, pinned, recipe, f"{source}: space")
        _check_grid(checked, found, source)
        _check_race(checked, found, recipe, source)
        agents.append(
            AgentSearch(
                recipe.agent.name,
                EntryPair(with_values(game, pinned["game"]), with_values(entry, pinned["agent"])),
                recipe,
                found,
            )
        )
    evaluation = checked.evaluation | game.get("evaluation", {}) | given.peek(["evaluation"], Evaluation.model_fields)
    for agent in agents:
        agent.fixed.game.pop("evaluation", None)  # it would outrank `--set`
    out = user_path(out) if out else Path("results", safe_name(checked.name))
    plan = SearchPlan(checked, source, command, out, steps or 0, evaluation, agents)
    plan.extreme_jobs  # noqa: B018 (planning them refuses a value that does not suit the game)
    return plan


def _refuse_idle_run(job: Job, source: str) -> None:
    if job.cannot_learn:
        start = job.agent.settings.first_update_step()
        raise InputError(
            f"{source}: learning_starts: is {start:,}, so {job.agent.kind} would not learn in {job.budget}. "
            "Lower it, or raise steps."
        )


def _checked(values: dict[str, Any], source: str, overrides: Sequence[str]) -> tuple[Search, dict[str, Any], list[str]]:
    """The search, the dimensions that `--set` gives, and the rest of `--set`, which is for its games and agents."""
    Overrides(overrides)  # refuses a repeated key
    own: dict[str, dict[str, Any]] = {"": {}, "confirm": {}, "confirm.settle": {}, "space": {}}
    rest = []
    for text in overrides:
        each = parse_override(text)
        scope, _, side = each.scope.partition(".")
        if each.label == "games":
            raise InputError(f"{SOURCE}: games: a search has one game. Did you mean 'game'?")
        if each.scope == "confirm.settle":
            own[each.scope][each.key] = each.value
        elif scope in ("confirm", "space") or each.label in {*Search.model_fields, "agents"}:
            own[scope][f"{side}.{each.key}" if side else each.key] = each.value
        else:
            rest.append(text)
    for origin, level in ((source, values), (SOURCE, own[""])):
        if "agents" in level:
            if "agent" in level:
                raise InputError(f"{origin}: agents: agent is set too. Keep one.")
            level["agent"] = level.pop("agents")
    layers = Layers(source, values).under(SOURCE, own[""])
    if own["confirm"] or own["confirm.settle"]:
        confirm = as_mapping(layers.values.get("confirm", {}), f"{source}: confirm") | own["confirm"]
        if settle := own["confirm.settle"]:
            confirm["settle"] = as_mapping(confirm.get("settle", {}), f"{source}: confirm.settle") | settle
        layers = layers.under(SOURCE, {"confirm": confirm})
    return layers.validate(Search), own["space"], rest


def _entry(raw: Any, side: str, source: str) -> dict[str, Any]:
    entry = read_entry(raw, side, source)
    for key, problem in _NOT_IN_AN_ENTRY.items():
        if key in entry.values or (key == "vary" and entry.vary):
            raise InputError(f"{source}: {key}: {problem}")
    return entry.values


def _game_entry(raw: Any, source: str, folder: Path) -> dict[str, Any]:
    entry = _entry(raw, "game", f"{source}: game")
    if is_yaml_path(name := str(entry["game"])):
        paths = [path.resolve() for path in (folder / name, user_path(name)) if path.is_file()]
        entry["game"] = str(paths[0]) if paths else name
    return entry


def _agent_entries(raws: list[Any], source: str) -> list[dict[str, Any]]:
    return [_entry(raw, "agent", f"{source}: agent {number}") for number, raw in enumerate(raws, 1)]


def _pinned(given: Overrides, recipe: Job, side: str) -> dict[str, Any]:
    """What `--set` fixes of the agent's settings or of the game's."""
    settings, name = settings_of(recipe, side), getattr(recipe, side).name
    keys = type(settings).model_fields.keys() - settings.ignored().keys() | _CHOOSES_THE_SETTINGS[side]
    held = {key for key in given.into_kwargs() if settings.holds(key)}  # the recipe has taken those that are its own
    unscoped = keys - {"kwargs"} if side == "agent" else keys  # a bare `kwargs` is the game's
    return given.peek([""], unscoped | held) | given.peek((side, name.casefold()), keys)


def _space(
    written: Any, from_above: dict[str, Any], pinned: dict[str, dict[str, Any]], recipe: Job, source: str
) -> list[Dimension]:
    if written is None:
        unused = recipe.agent.settings.ignored()
        written = {key: raw for key, raw in default_space(recipe.agent.settings).items() if key not in unused}
    space: dict[tuple[str, str], Dimension] = {}
    for origin, level in ((source, as_mapping(written, source)), (f"{SOURCE}: space", from_above)):
        places = [locate(name, recipe, origin) for name in level]
        for (side, key), (name, raw) in zip(places, level.items(), strict=True):
            if places.count((side, key)) > 1:
                raise InputError(f"{origin}: {key}: is repeated. Keep one.")
            if key not in pinned[side]:
                space[side, key] = read_dimension(name, raw, recipe, origin)
    dimensions = list(space.values())
    if not dimensions:
        raise InputError(f"{source}: leaves nothing to search. Add a setting, or remove space for the default one.")
    for dimension in dimensions:
        if need := lacks(dimension, dimensions, recipe):
            agent = recipe.agent.name
            raise InputError(f"{source}: {dimension.name}: would have no effect on {agent}. It needs {need}.")
    return dimensions


def _check_grid(search: Search, space: list[Dimension], source: str) -> None:
    if search.sampler != "grid":
        return
    for dimension in space:
        if dimension.size is None:
            raise InputError(f"{source}: space: {dimension.name}: a grid needs a list of values, or a range's step.")
    if math.prod(dimension.size or 1 for dimension in space) > MOST_RUNS:
        raise InputError(f"{source}: space: the grid is over the limit of {MOST_RUNS:,} points. List fewer values.")


def _check_race(search: Search, space: list[Dimension], recipe: Job, source: str) -> None:
    rules = [each.name for each in space if each.side == "game" and each.key not in recipe.game.settings.training_aids]
    if rules and search.confirm.settling:
        raise InputError(
            f"{source}: confirm.seeds: {rules[0]} changes the game, so its scores cannot race. Give a count."
        )

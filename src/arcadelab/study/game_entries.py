"""A study's game entry -> games with every setting resolved."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

from arcadelab.envs.mario.levels import FIRST_LEVEL
from arcadelab.envs.names import known_game, usual_id
from arcadelab.envs.registry import settings_class
from arcadelab.envs.settings import GameSettings, Imports
from arcadelab.envs.wrappers.loading import run_imports
from arcadelab.errors import InputError
from arcadelab.paths import user_path
from arcadelab.results.budget import UNITS, Budget
from arcadelab.results.privacy import leaves
from arcadelab.settings import Settings
from arcadelab.study.entries import Entry, variant_name
from arcadelab.study.layers import Layers, split
from arcadelab.study.library import GAME_FILES, files_of, is_yaml_path
from arcadelab.study.overrides import SOURCE, Overrides
from arcadelab.study.schema import Evaluation, GameEntry, Study
from arcadelab.study.yaml_files import as_mapping, read_mapping

_DEFAULT_STEPS = 150_000
_LONGEST_CHAIN = 10
_OWN_KEYS = (*GameEntry.model_fields, "pixels", "vary")


@dataclass(frozen=True)
class ResolvedGame:
    name: str
    entry_name: str  # before `vary`
    kind: str  # a built-in game or a Gymnasium id
    settings: GameSettings
    entry: GameEntry
    budget: Budget
    has_own_budget: bool  # the study gave it, and not a game file or the default
    evaluation: Evaluation
    varied: dict[str, Any]
    recipes: tuple[str, ...]  # the names to look for, the most specific first
    decided: frozenset[str]  # the settings that no recipe's training aid may change
    source: str


class _PixelSwitch(Settings):
    pixels: bool = False


class _Imports(Settings):
    imports: Imports = ()


@dataclass(frozen=True)
class _Level:
    source: str
    entry: GameEntry
    settings: dict[str, Any]


def _level(source: str, values: dict[str, Any]) -> _Level:
    own, settings = split(source, values, GameEntry.model_fields)
    return _Level(source, own.validate(GameEntry), settings)


def _files_behind(top: _Level, folder: Path, overrides: Overrides) -> tuple[str, list[_Level], list[str]]:
    """Follow `game` through game files: the kind of game, the files from the base upward, and their names."""
    levels: list[_Level] = []
    paths: list[Path] = []
    current = _spelled_out(top, levels)
    while path := _game_file(current, folder, paths):
        if len(paths) == _LONGEST_CHAIN or path.resolve() in paths:
            raise InputError(f"{current.source}: game: the game files go in a circle or over {_LONGEST_CHAIN} deep.")
        paths.append(path.resolve())
        current, folder = _level(str(path), read_mapping(path)), path.parent
        if current.entry.seeds:
            raise InputError(f"{path}: seeds: a game file has none. Move the key to the game's entry in the study.")
        levels.insert(0, current)
        current = _spelled_out(current, levels)
    _import([*levels, top], overrides.peek(("", "game", (top.entry.name or "").casefold()), ["imports"]))
    return _kind(current), levels, [path.stem for path in paths]


def _spelled_out(level: _Level, levels: list[_Level]) -> _Level:
    """An id such as PongNoFrameskip-v4 acts as a game file would, and joins the base of `levels`."""
    try:
        meant = usual_id(level.entry.game)
    except InputError as error:
        raise InputError(f"{level.source}: game: {error}") from None
    if meant is None:
        return level
    levels.insert(0, _level(level.source, {**meant, "name": level.entry.game.rpartition(":")[2]}))
    return levels[0]


def _game_file(level: _Level, folder: Path, seen: list[Path]) -> Path | None:
    name = level.entry.game
    if is_yaml_path(name):
        found = next((path for path in (folder / name, user_path(name)) if path.is_file()), None)
        if found is None:
            raise InputError(f"{level.source}: game: there is no file {name}. Give its path from this file's folder.")
        return found
    path = files_of(GAME_FILES).get(name.casefold())
    return None if path is None or path.resolve() in seen else path


def _import(levels: list[_Level], from_above: dict[str, Any]) -> None:
    """Before the game's name is looked up, since the modules may register it."""
    layers = _only("imports", levels, from_above)
    if names := layers.validate(_Imports).imports:
        allow_project_imports()
    try:
        run_imports(names)
    except InputError as error:
        raise InputError(f"{layers.origins['imports']}: {error}") from None


def _kind(level: _Level) -> str:
    try:
        return known_game(level.entry.game, files_of(GAME_FILES))
    except InputError as error:
        raise InputError(f"{level.source}: game: {error}") from None


def allow_project_imports() -> None:
    """`module:id` finds a module in the current folder, as `python` would."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))


def resolve_games(
    entry: Entry, study: Study, source: str, folder: Path, overrides: Overrides
) -> Iterator[ResolvedGame]:
    """`source` and `folder` are those of the study file."""
    plain = _level(entry.source, entry.values)
    kind, files, file_names = _files_behind(plain, folder, overrides)
    entry_name = plain.entry.name or (files[-1].entry.name or file_names[0] if files else kind)
    scopes = ("", "game", entry_name.casefold())
    keys = {key for pixels in (False, True) for key in settings_class(kind, pixels=pixels).model_fields}
    arguments = _arguments_named(overrides, [*files, plain], entry)
    idle = []
    for varied in entry.variants(set(overrides.peek(scopes, [*keys, *arguments, *UNITS]))):
        top = _level(entry.source, entry.values | varied)
        pixels = _only("pixels", [*files, top], overrides.take(scopes, ["pixels"])).validate(_PixelSwitch).pixels
        model, layers = settings_class(kind, pixels=pixels), Layers(entry.source)
        for level in (*files, top):
            layers = layers.under(
                level.source, {key: value for key, value in level.settings.items() if key != "pixels"}
            )
        _refuse_pixel_keys(layers, model, kind, pixels)
        settable = [*model.model_fields, *arguments]
        unused = layers.under(SOURCE, overrides.peek(scopes, settable)).validate(model, _OWN_KEYS).ignored()
        idle.append({key: need for key, need in unused.items() if key in top.settings})
        settings = layers.under(SOURCE, overrides.take(scopes, settable, unused.get)).validate(model)
        budgets = [
            *(level.entry.budget for level in files),
            study.budget,
            top.entry.budget,
            overrides.budget(scopes[1:]),
        ]
        evaluations = [*((level.source, level.entry) for level in files), (source, study), (top.source, top.entry)]
        yield ResolvedGame(
            name=variant_name(entry_name, varied),
            entry_name=entry_name,
            kind=kind,
            settings=settings,
            entry=_merged([*_entries_of(files, settings), top.entry]),
            budget=next(filter(None, reversed(budgets)), Budget(steps=_DEFAULT_STEPS)),
            has_own_budget=any(budgets[len(files) :]),
            evaluation=_evaluation(evaluations, overrides),
            varied=varied,
            recipes=_recipe_names(top, files, file_names, kind),
            decided=_decided(top, files) | set(overrides.peek(scopes, settable)),
            source=entry.source,
        )
    entry.refuse_idle_keys(idle)


def _above_the_recipe(files: list[_Level]) -> list[_Level]:
    """The game files that are built on the last one to name a recipe, from the top down."""
    return list(takewhile(lambda file: not file.entry.recipe, reversed(files)))


def _recipe_names(top: _Level, files: list[_Level], file_names: list[str], kind: str) -> tuple[str, ...]:
    """An entry or a file that names a recipe hides those that its own name and the games beneath it would bring."""
    if top.entry.recipe:
        return ()
    if any(file.entry.recipe for file in files):
        return tuple(file_names[: len(_above_the_recipe(files))])
    return (*file_names, kind)


def _decided(top: _Level, files: list[_Level]) -> frozenset[str]:
    return frozenset(key for level in (top, *_above_the_recipe(files)) for key in level.settings)


def _arguments_named(overrides: Overrides, levels: list[_Level], entry: Entry) -> list[str]:
    """The keys of `--set` that reach into kwargs and find an argument that this game is given."""
    given = [key for level in levels for key, _ in leaves(level.settings, "")] + list(entry.vary)
    return [key for key in overrides.into_kwargs() if any(f"{each}.".startswith(f"{key}.") for each in given)]


def _only(key: str, levels: list[_Level], from_above: dict[str, Any]) -> Layers:
    """One setting, which is needed before the model of the others is known."""
    layers = Layers(levels[-1].source)
    for level in levels:
        if key in level.settings:
            layers = layers.under(level.source, {key: level.settings[key]})
    return layers.under(SOURCE, from_above)


def _refuse_pixel_keys(layers: Layers, model: type[GameSettings], kind: str, pixels: bool) -> None:
    with_pixels = settings_class(kind, pixels=True)
    if pixels and "size" not in with_pixels.model_fields:
        raise layers.error("pixels", f"would be ignored. Use the game {kind}-pixels.")
    for key in layers.values.keys() & with_pixels.model_fields.keys() - model.model_fields.keys():
        raise layers.error(key, "would be ignored. It is for observations that are images, and needs pixels: true.")


def _entries_of(files: list[_Level], settings: GameSettings) -> Iterator[GameEntry]:
    """The scores that a game file quotes hold only for its own level of Mario."""
    its_level = FIRST_LEVEL
    for file in files:
        its_level = file.settings.get("level", its_level)
        is_played = its_level == getattr(settings, "level", its_level)
        yield file.entry if is_played else file.entry.model_copy(update={"published": [], "target_score": None})


def _merged(entries: list[GameEntry]) -> GameEntry:
    given = {key: getattr(each, key) for each in entries for key in each.model_fields_set}
    return entries[0].model_copy(update=given)


def _evaluation(levels: list[tuple[str, Any]], overrides: Overrides) -> Evaluation:
    layers = Layers(levels[-1][0])
    for source, level in levels:
        layers = layers.under(f"{source}: evaluation", as_mapping(level.evaluation, source))
    return layers.under(SOURCE, overrides.take(["evaluation"], Evaluation.model_fields)).validate(Evaluation)

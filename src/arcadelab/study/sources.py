"""What decides a game beside its settings: the user's code and data, and the package that provides it."""

import hashlib
import os
import re
import sys
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from importlib import import_module
from importlib.metadata import distributions, version
from pathlib import Path
from typing import Any

from arcadelab.envs.settings import GameSettings
from arcadelab.envs.wrappers.loading import load_wrapper
from arcadelab.paths import user_path
from arcadelab.results.identity import NAMED_IN_CODE, Change, identity_of
from arcadelab.results.privacy import leaves
from arcadelab.results.record import RunRecord, Sources
from arcadelab.settings import Settings
from arcadelab.study.code_data import FileUses
from arcadelab.study.code_digests import SCRIPT, digest, distributions_of, module_digests, module_named_in, users_file
from arcadelab.study.script_code import ScriptCode

LARGEST_DATA_BYTES = 2**30  # above this, a file or folder is known by its sizes and dates
MOST_DATA_FILES = 100_000
_FREE_SETTINGS = {"kwargs", "network_kwargs", "rom", "wrappers"}
_NAMES_AN_OUTPUT = re.compile(
    r"(^|[._])(log|out|save|cache|te?mp|dump|record|video|result)(s|put|dir|file|path)?([._]|$)"
)
# Every environment has these around it, and they decide nothing of the game.
_SCAFFOLDING = ("builtins", "abc", "typing", "gymnasium.core", "gymnasium.utils", "gymnasium.wrappers.common")

Stamp = tuple[tuple[str, int, int], ...]  # the name, size and date of each file


def _free_texts(settings: Settings | dict[str, Any], side: str = "game") -> dict[str, str]:
    stored = settings if isinstance(settings, dict) else settings.as_stored()
    values = leaves({key: value for key, value in stored.items() if key in _FREE_SETTINGS}, side)
    return {key: value for key, value in values if isinstance(value, str) and value}


def named_files(settings: Settings | dict[str, Any], side: str = "game") -> dict[str, Path]:
    """The files and folders that the settings name, by their keys. One that holds the project is no data."""
    paths = {key: user_path(text) for key, text in _free_texts(settings, side).items()}
    present = {key: path for key, path in paths.items() if os.path.isfile(path) or os.path.isdir(path)}  # noqa: PTH112, PTH113
    # A key such as `results` may name a file that is only read, which the game's code shows. It never does of a folder.
    return {
        key: path
        for key, path in present.items()
        if not (path.is_dir() and names_an_output(key)) and not Path.cwd().is_relative_to(path.resolve())
    }


def names_an_output(key: str) -> bool:
    return _NAMES_AN_OUTPUT.search(key.casefold()) is not None


def stamp(path: Path) -> Stamp:
    files = []
    for each in path.rglob("*") if path.is_dir() else [path]:
        name = each.relative_to(path)
        if each.is_file() and not any(part.startswith((".", "__pycache__")) for part in name.parts):
            files.append((name.as_posix(), each.stat().st_size, each.stat().st_mtime_ns))
        if len(files) == MOST_DATA_FILES:
            break
    return tuple(sorted(files))


@lru_cache(maxsize=256)
def _data_digest(path: Path, files: Stamp, _changed_at: int) -> str:
    if sum(size for _, size, _ in files) > LARGEST_DATA_BYTES:
        return digest(repr(files))
    contents = {}
    for name, _, _ in files:
        with (path / name).open("rb") as file:
            contents[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digest(repr(contents))


def _definitions(classes: Iterable[type], spec: Any) -> list[Any]:
    bases = [base for each in classes for base in each.__mro__]
    makers = [spec.entry_point] if spec is not None and callable(spec.entry_point) else []
    return [each for each in (*bases, *makers) if not str(getattr(each, "__module__", "")).startswith(_SCAFFOLDING)]


def sources_of(
    kind: str, settings: GameSettings, classes: Sequence[type], spec: Any, data: Mapping[str, Path], played_at: float
) -> Sources:
    """`classes` define the game, and `spec` is its Gymnasium registration, if it has one.

    A file that has changed since `played_at`, when the game was first played, is its output.
    """
    own_data = {key: path for key, path in data.items() if not key.startswith("game.wrappers.")}
    plain = _sources_of(kind, settings.without_wrappers(), classes, spec, own_data, played_at)
    if not settings.wrappers:
        return plain
    wrappers = [found for found in map(load_wrapper, settings.wrappers) if isinstance(found, type)]
    whole = _sources_of(kind, settings, [*classes, *wrappers], spec, data, played_at)
    added = {*whole.code, *whole.files, *whole.packages} - {*plain.code, *plain.files, *plain.packages}
    return whole.model_copy(update={"files": plain.files | whole.files, "of_wrappers": sorted(added)})


def _sources_of(
    kind: str, settings: GameSettings, classes: Iterable[type], spec: Any, data: Mapping[str, Path], played_at: float
) -> Sources:
    definitions = _definitions(classes, spec)
    in_script = [each for each in definitions if each.__module__ == SCRIPT]
    script = ScriptCode(in_script)
    providers = {each.__module__ for each in definitions} | {kind.rpartition(":")[0]}
    providers |= {name.partition(":")[0] for name in (*settings.imports, *(each.wrapper for each in settings.wrappers))}
    named = filter(None, map(module_named_in, _free_texts(settings).values()))
    code = module_digests([*providers, *named, *script.modules])
    if in_script:
        code[SCRIPT] = digest(script.text)
    published = [module for module in providers - {"", SCRIPT} if not users_file(module)]
    packages = {name for module in published for name in distributions_of(module)} - {"arcadelab"}
    arguments = [spec.kwargs, spec.max_episode_steps] if spec else []
    if spec and isinstance(spec.entry_point, partial):
        arguments.append(spec.entry_point)
    registration = ScriptCode(arguments)
    uses = _file_uses(code, script.words | registration.words)
    inputs = {
        key: path
        for key, path in data.items()
        if not names_an_output(key) or (code and uses.is_input(key.rpartition(".")[2]))
    }
    inputs |= {key: path for key, path in uses.files().items() if not played_at <= path.stat().st_mtime <= time.time()}
    return Sources(
        code=code,
        files=data_digests(inputs),
        packages={name: version(name) for name in sorted(packages)},
        registration=digest(registration.text) if spec else "",
    )


def _file_uses(modules: Iterable[str], script_words: Collection[str] = ()) -> FileUses:
    return FileUses(filter(None, map(users_file, modules)), script_words)


def data_digests(data: Mapping[str, Path]) -> dict[str, str]:
    return {key: _data_digest(path.resolve(), stamp(path), path.stat().st_ctime_ns) for key, path in data.items()}


def edits_since(record: RunRecord, settings: GameSettings) -> list[Change]:
    """How the run's code, data and packages differ on this machine now, where `settings` name its data.

    It may import the game's module.
    """
    if record.sources is None:
        return []
    module = record.game.kind.rpartition(":")[0]
    if module and not all(users_file(each) for each in record.sources.code if each != SCRIPT):
        with suppress(Exception):  # the changes below name what is lacking
            import_module(module)  # it may add to the import path
    before = identity_of(record)
    return replace(before, sources=sources_now(named_files(settings), record.sources)).changes_since(before)


def sources_now(named: Mapping[str, Path], before: Sources) -> Sources:
    script = {SCRIPT: before.code[SCRIPT]} if SCRIPT in before.code else {}  # a worker gets a copy of it
    named_in_code = {key: each for key, each in before.files.items() if key.startswith(NAMED_IN_CODE)}
    paths = dict(named) | (_file_uses(before.code).files() if named_in_code else {})
    files = data_digests({key: path for key, path in paths.items() if key in before.files})
    if before.registration:  # the script that named them is not at hand
        files = named_in_code | files
    installed = {name: each.version for name in before.packages for each in distributions(name=name)}
    found = {"code": module_digests(before.code) | script, "files": files, "packages": installed}
    return before.model_copy(update=found)


def code_mentions(word: str, classes: Iterable[type], spec: Any, sources: Sources) -> bool:
    """Whether the word stands anywhere in the game's code."""
    definitions = _definitions(classes, spec)
    if word in ScriptCode(each for each in definitions if each.__module__ == SCRIPT).text:
        return True
    loaded = [getattr(sys.modules.get(each.__module__), "__file__", None) for each in definitions]
    files = [*map(users_file, sources.code), *(Path(name) for name in loaded if name)]
    return any(word.encode() in path.read_bytes() for path in files if path and path.is_file())

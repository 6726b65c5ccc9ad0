"""Finding YAML files and models by name: first in the current project, then among the built-in ones."""

import os
from pathlib import Path

from arcadelab.errors import InputError, suggest
from arcadelab.paths import user_path
from arcadelab.results.files import RECORD

GAME_FILES, STUDIES, RECIPES, SEARCHES = "envs", "experiments", "experiments/recipes", "tuning"
_SUFFIXES = (".yaml", ".yml")
_PACKAGE = Path(__file__).parents[1]
# A wheel carries the files inside the package; a clone has them at its top.
BUILT_IN = _PACKAGE / "builtin" if (_PACKAGE / "builtin").is_dir() else _PACKAGE.parents[1]


def files_of(kind: str) -> dict[str, Path]:
    """By name in lower case."""
    paths = (path for root in (BUILT_IN, Path()) for path in sorted((root / kind).glob("*.*")))
    return {path.stem.casefold(): path for path in paths if path.suffix.casefold() in _SUFFIXES}


def built_in_models() -> dict[str, Path]:
    return {path.parent.name: path.parent for path in sorted((BUILT_IN / "models").glob(f"*/{RECORD}"))}


def find_run(name: str | Path) -> Path:
    """`name` is a run's folder, or the name of a built-in model."""
    path = user_path(name)
    return path if os.path.exists(path / RECORD) else built_in_models().get(str(name).strip().casefold(), path)  # noqa: PTH110


def is_yaml_path(text: str) -> bool:
    return text.casefold().endswith(_SUFFIXES)


def find(kind: str, name: str | Path) -> Path:
    """`name` is a path, or the name of a file of this kind."""
    path, known = user_path(name), files_of(kind)
    if is_yaml_path(str(name)) and os.path.exists(path):  # noqa: PTH110 (Path.exists raises on an overlong name)
        return path
    if (folded := str(name).strip().casefold()) in known:
        return known[folded]
    if os.path.isfile(path):  # noqa: PTH113
        return path
    for other, command in ((STUDIES, "run"), (SEARCHES, "tune")):
        if kind != RECIPES and folded in files_of(other):
            raise InputError(f"{name}: is in {other}/. Use `arcadelab {command} {folded}`.")
    raise InputError(f"{name}: no such file, and no such name in {kind}/. {suggest(path.stem, known)}")

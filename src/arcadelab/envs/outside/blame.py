"""Finding the line of a user's code that an error message should point to."""

import inspect
import linecache
import re
import sys
import traceback
from pathlib import Path
from typing import Any

import gymnasium as gym

_MAKES_A_GENERATOR = re.compile(r"^[^#]*\b(default_rng|RandomState|Random|SystemRandom|Generator)\(")
_LIBRARIES = ("arcadelab", "gymnasium", "numpy", "torch", "stable_baselines3", "sb3_contrib", "cloudpickle")


def _place(file: str, line: int) -> str:
    return f"{Path(file).name}, line {line}: `{linecache.getline(file, line).strip():.100}`"


def _source_of(thing: Any) -> list[tuple[str, int, str]]:
    """Each line with its file and number. Code that was typed at a prompt has none."""
    try:
        lines, first = inspect.getsourcelines(thing)
        return [(inspect.getfile(thing), number, text) for number, text in enumerate(lines, max(first, 1))]
    except (OSError, TypeError):
        return []


def where_defined(method: Any) -> str:
    for file, number, text in _source_of(method):
        if text.lstrip().startswith("def "):
            return _place(file, number)
    return str(method.__qualname__)


def where_a_generator_is_made(kind: type) -> str | None:
    """In a class or its bases, or else at the top level of its module."""
    lines = [line for base in kind.__mro__ if base not in gym.Wrapper.__mro__ for line in _source_of(base)]
    lines += [line for line in _source_of(inspect.getmodule(kind)) if not line[2].startswith((" ", "\t"))]
    return next((_place(file, number) for file, number, text in lines if _MAKES_A_GENERATOR.match(text)), None)


def where_raised(error: BaseException) -> str | None:
    if isinstance(error, SyntaxError) and error.filename:
        return _place(error.filename, error.lineno or 0)
    frames = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if _is_users(frame.f_globals.get("__name__"))
    ]
    own = [frame for frame in frames if "site-packages" not in frame[0]] or frames
    return _place(*own[-1]) if own else None


def _is_users(module: Any) -> bool:
    package = str(module).partition(".")[0]
    return package not in _LIBRARIES and package not in sys.stdlib_module_names


def where_class_is(kind: Any) -> str:
    """Its name and, unless it is a library's, its file and line."""
    name, lines = getattr(kind, "__name__", type(kind).__name__), _source_of(kind)
    return f"{name} ({Path(lines[0][0]).name}, line {lines[0][1]})" if lines and _is_users(kind.__module__) else name

"""Finding the line of a user's code that an error message should point to."""

import inspect
import linecache
import re
import sysconfig
import traceback
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

_MAKES_A_GENERATOR = re.compile(r"^[^#]*\b(default_rng|RandomState|Random|SystemRandom|Generator)\(")
_LIBRARIES = [Path(__file__).parents[2], Path(gym.__file__).parent, Path(np.__file__).parent]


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
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not _is_a_librarys(frame.filename)]
    own = [frame for frame in frames if "site-packages" not in frame.filename] or frames
    return _place(own[-1].filename, own[-1].lineno or 0) if own else None


def _is_a_librarys(file: str) -> bool:
    is_pythons = Path(file).is_relative_to(sysconfig.get_path("stdlib")) and "site-packages" not in file
    return is_pythons or file.startswith("<frozen") or any(map(Path(file).is_relative_to, _LIBRARIES))

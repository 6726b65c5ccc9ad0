"""The data files that a game's code names by itself, as in `pd.read_csv("prices.csv")`.

The code is read and not watched, since what a short trial opens depends on chance and on what was imported before.
"""

import ast
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import count
from pathlib import Path

from arcadelab.paths import user_path
from arcadelab.results.identity import NAMED_IN_CODE
from arcadelab.study.code_digests import game_part

_FILE_NAME = re.compile(r"[^\n\0]{1,300}\.(?!py$)[A-Za-z]\w{0,7}")
_READS = re.compile(r"open|read|load|parse|from_?(file|txt|xml|json|csv|yaml|path)", re.I)
_WRITES = re.compile(
    r"save|dump|write|export|logger|handler|monitor|^record|^(basicConfig|commit|tofile|run_study)$"
    r"|^to_(csv|json|parquet|pickle|excel|feather|hdf|sql)$",
    re.I,
)
_WRITING_MODE = re.compile(r"[wax][bt+]{0,2}|rb?\+b?")


class FileUses:
    """Which names and texts reach a call that reads or writes. Two things of one name are taken for one."""

    def __init__(self, modules: Iterable[Path], script_words: Collection[str]) -> None:
        self._homes = [Path.cwd()]
        self._texts = set(script_words)
        self._made_from: dict[str, set[str]] = defaultdict(set)
        self._writes = _is_a_write(script_words, script_words)
        read: set[str] = set()
        written: set[str] = set()
        for path in modules:
            self._homes += [path.parent, path.parent.parent]
            for node in _nodes(path.read_bytes()) if path.suffix == ".py" else ():
                if isinstance(node, ast.Constant) and isinstance(node.value, str):
                    self._texts.add(node.value)
                for names, value in _bindings(node):
                    for name in names:
                        self._made_from[name] |= _words(value)
                if isinstance(node, ast.Call):
                    function = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
                    if _is_a_write([function], _words(node) if function == "open" else ()):
                        self._writes = True
                        written |= _words(node)
                    elif _READS.search(function):
                        read |= _words(node)
        self._only_read = self._origins(read) - self._origins(written)

    def _origins(self, words: set[str]) -> set[str]:
        found, waiting = set(words), list(words)
        while waiting:
            new = self._made_from[waiting.pop()] - found
            found |= new
            waiting += new
        return found

    def is_input(self, word: str) -> bool:
        """A file that the game writes must not count, or every run would look like an edit."""
        return not self._writes or word in self._only_read

    def files(self) -> dict[str, Path]:
        """By keys that hold a file's name, and none of its folders."""
        names = [user_path(text) for text in self._texts if _FILE_NAME.fullmatch(text) and self.is_input(text)]
        if not names:
            return {}
        # A path is often put together from a folder and a name.
        parts = ["", *(text for text in self._texts if len(text) < 300 and "\0" not in text and text != os.sep)]
        folders = set(filter(os.path.isdir, (home / user_path(part) for home in set(self._homes) for part in parts)))
        paths = filter(os.path.isfile, (folder / name for folder in folders for name in names))
        found: dict[str, Path] = {}
        for path in sorted({path.resolve() for path in paths}):
            keys = (f"{NAMED_IN_CODE}{path.name}{f' ({number})' * (number > 1)}" for number in count(1))
            found[next(key for key in keys if key not in found)] = path
        return found


def _is_a_write(functions: Collection[str], arguments: Collection[str]) -> bool:
    opens_to_write = "open" in functions and any(map(_WRITING_MODE.fullmatch, arguments))
    return opens_to_write or any(_WRITES.search(name) for name in functions if name.isidentifier())


@lru_cache(maxsize=1024)
def _nodes(source: bytes) -> tuple[ast.AST, ...]:
    tree = game_part(source)
    return tuple(ast.walk(tree)) if tree else ()


def _words(node: ast.AST) -> set[str]:
    words = (getattr(each, field, None) for each in ast.walk(node) for field in ("id", "attr", "value"))
    return {word for word in words if isinstance(word, str)} - {"self"}


def _bindings(node: ast.AST) -> Iterator[tuple[set[str], ast.AST]]:
    match node:
        case ast.Assign(targets=targets, value=value):
            yield from ((_words(target), value) for target in targets)
        case ast.AnnAssign(target=target, value=ast.expr() as value) | ast.For(target=target, iter=value):
            yield _words(target), value
        case ast.keyword(arg=str(name), value=value):
            yield {name}, value
        case ast.Dict(keys=keys, values=values):
            yield from ((_words(key), value) for key, value in zip(keys, values, strict=True) if key)
        case ast.arguments():
            positional = zip([*node.posonlyargs, *node.args][::-1], node.defaults[::-1], strict=False)
            pairs = [*positional, *zip(node.kwonlyargs, node.kw_defaults, strict=True)]
            yield from (({argument.arg}, default) for argument, default in pairs if default)

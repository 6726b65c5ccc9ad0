"""Digests of the user's own code, which comments, docstrings and formatting leave unchanged."""

import ast
import hashlib
import re
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.metadata import distribution, packages_distributions
from importlib.util import find_spec, resolve_name
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

SCRIPT = "__main__"
_ENTRY_POINT = re.compile(r"([A-Za-z_][\w.]*):[\w./-]+")
_ANY = "*"  # the part of a module's name that is chosen as the game runs
_IMPORTING_CALLS = ("import_module", "__import__")


def digest(text: str | bytes) -> str:
    return hashlib.sha256(text.encode(errors="replace") if isinstance(text, str) else text).hexdigest()[:16]


def module_named_in(text: str) -> str | None:
    """Of an entry point or a Gymnasium id, such as `module:Name`."""
    match = _ENTRY_POINT.fullmatch(text)
    return match[1] if match else None


@cache
def _providers() -> Any:
    return packages_distributions()


def distributions_of(module: str) -> list[str]:
    top = module.partition(".")[0]
    if top in ("gymnasium", "ale_py", "stable_retro"):  # the usual ones, which spares a second's search
        return [top.replace("_", "-")]
    return sorted(_providers().get(top, ()))


def _locate(module: str) -> ModuleSpec | None:
    """As an import would, but without running a package's code."""
    top, *parts = module.split(".")
    try:
        spec = find_spec(top)
    except ValueError:  # a module that was made in memory
        return None
    for part in parts:
        if spec is None or spec.submodule_search_locations is None:
            return None
        spec = PathFinder.find_spec(part, list(spec.submodule_search_locations))
    return spec


@cache
def _library_folders() -> list[Path]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return [Path(folder).resolve() for folder in folders]


def users_file(module: str) -> Path | None:
    """The module's file, unless it is Python's, ours, or part of a published package."""
    top = module.partition(".")[0]
    if top in ("", "arcadelab", SCRIPT) or top in sys.stdlib_module_names:
        return None
    spec = _locate(module)
    if spec is None or not spec.has_location:
        return None
    path = Path(str(spec.origin)).resolve()
    is_installed = "site-packages" in path.parts or any(map(path.is_relative_to, _library_folders()))
    return None if is_installed and not _came_from_a_folder(top) else path


@cache
def _came_from_a_folder(top: str) -> bool:
    """`pip install .` after an edit seldom comes with a new version."""
    if top in ("gymnasium", "numpy"):
        return False
    origins = (distribution(name).read_text("direct_url.json") or "" for name in distributions_of(top))
    return any("dir_info" in origin or "vcs_info" in origin for origin in origins)


def module_digests(roots: Iterable[str]) -> dict[str, str]:
    """Of the user's modules among these, and of all the user's modules that they import."""
    digests: dict[str, str] = {}
    waiting, seen = list(roots), set()
    while waiting:
        module = waiting.pop()
        if module.endswith(_ANY):
            waiting += _modules_starting(module.removesuffix(_ANY))
            continue
        if module not in seen and (path := users_file(module)):
            package = module if path.stem == "__init__" else module.rpartition(".")[0]
            digests[module], imports = _read_module(path.read_bytes(), path.suffix, package)
            waiting += imports
        if module not in seen and "." in module:
            waiting.append(module.rpartition(".")[0])
        seen.add(module)
    return dict(sorted(digests.items()))


def _modules_starting(start: str) -> list[str]:
    package, dot, first_letters = start.rpartition(".")
    spec = _locate(package) if package else None
    folders = list(spec.submodule_search_locations or ()) if spec else [str(Path.cwd())] * (not dot)
    return [f"{package}{dot}{each.name}" for each in iter_modules(folders) if each.name.startswith(first_letters)]


@lru_cache(maxsize=1024)
def _read_module(content: bytes, suffix: str, package: str) -> tuple[str, tuple[str, ...]]:
    tree = game_part(content) if suffix == ".py" else None
    if tree is None:
        return digest(content), ()
    return digest(repr(_shape(tree))), tuple(name for node in ast.walk(tree) for name in _imports(node, package))


def game_part(source: bytes) -> ast.Module | None:
    """What an import of the module runs."""
    try:
        tree = ast.parse(source)
    except SyntaxError:  # importing it says so, if the game ever does
        return None
    tree.body = [statement for statement in tree.body if not _runs_only_as_a_script(statement)]
    return tree


def _runs_only_as_a_script(statement: ast.stmt) -> bool:
    is_plain_if = isinstance(statement, ast.If) and not statement.orelse
    return is_plain_if and ast.unparse(statement.test) == "__name__ == '__main__'"  # type: ignore[attr-defined]


def _shape(node: Any) -> Any:
    """Unlike `ast.dump`, it leaves out the empty fields that each version of Python adds."""
    if isinstance(node, list):
        return [_shape(each) for each in node if not _is_docstring(each)]
    if not isinstance(node, ast.AST):
        return node
    fields = {name: _shape(value) for name, value in ast.iter_fields(node) if name != "kind"}
    return type(node).__name__, {name: value for name, value in fields.items() if value is not None and value != []}


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _imports(node: ast.AST, package: str) -> Iterator[str]:
    """What may be modules. Imports inside functions count, since a game may reach them only late."""
    match node:
        case ast.Import(names=aliases):
            yield from (alias.name for alias in aliases)
        case ast.ImportFrom(module=module, names=aliases, level=level) if level <= len(package.split(".")) * bool(
            package
        ):
            base = resolve_name("." * level + (module or ""), package)
            yield from (base, *(f"{base}.{alias.name}" for alias in aliases))
        case ast.Call(func=function, args=[ast.Constant(value=str(name)), *_]):
            if ast.unparse(function).endswith(_IMPORTING_CALLS):
                yield name
        case ast.Call(func=function, args=[ast.JoinedStr(values=[ast.Constant(value=str(start)), *_]), *_]):
            if ast.unparse(function).endswith(_IMPORTING_CALLS):
                yield f"{package * start.startswith('.')}{start}{_ANY}"
        case ast.Constant(value=str(text)) if named := module_named_in(text):
            yield named

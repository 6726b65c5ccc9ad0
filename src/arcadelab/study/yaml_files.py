"""Reading YAML within limits, so that no file can cost more than a moment."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.constructor import DuplicateKeyError, SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from arcadelab.errors import InputError
from arcadelab.settings import fold_keys

LARGEST_FILE_BYTES = 128 * 1024
DEEPEST_NESTING = 20
MOST_VALUES = 10_000  # with every alias written out
_PLAIN_TAGS = [f"tag:yaml.org,2002:{name}" for name in ("float", "int", "str", "bool", "null", "seq", "map")]


class _Constructor(SafeConstructor):
    """No setting is a date, so `name: 2026-01-31` is a name."""


for _tag in ("timestamp", "value"):
    _Constructor.add_constructor(f"tag:yaml.org,2002:{_tag}", SafeConstructor.construct_scalar)


def _reader() -> YAML:
    reader = YAML(typ="safe", pure=True)
    reader.Constructor = _Constructor
    return reader


def _check_limits(text: str | bytes) -> None:
    """Measure the document from its events, before any alias is expanded."""
    values = 0
    open_collections: list[list[Any]] = []  # each one's anchor, the count at its start, and its height so far
    anchored: dict[str, tuple[int, int]] = {}  # values and height
    for event in _reader().parse(text):
        height = 0
        if isinstance(event, events.AliasEvent):
            if event.anchor not in anchored:
                raise ValueError(f"the alias *{event.anchor} names nothing complete above it. Define it first")
            size, height = anchored[event.anchor]
            values += size
        elif isinstance(event, events.NodeEvent):
            if getattr(event, "tag", None) not in (None, *_PLAIN_TAGS):
                raise ValueError(
                    f"line {event.start_mark.line + 1} has a tag (!) for no plain value. Remove it, or quote the text"
                )
            if isinstance(event, events.CollectionStartEvent):
                anchored.pop(event.anchor, None)
                open_collections.append([event.anchor, values, 0])
            elif event.anchor:
                anchored[event.anchor] = (1, 0)
            values += 1
        elif isinstance(event, events.CollectionEndEvent):
            anchor, start, inner_height = open_collections.pop()
            height = inner_height + 1
            if anchor:
                anchored[anchor] = (values - start, height)
        if open_collections:
            open_collections[-1][2] = max(open_collections[-1][2], height)
        if len(open_collections) + height > DEEPEST_NESTING:
            raise ValueError(f"it is nested over the limit of {DEEPEST_NESTING} levels. Flatten it")
        if values > MOST_VALUES:
            raise ValueError(f"it holds over the limit of {MOST_VALUES:,} values, with aliases written out. Split it")


def parse_yaml(text: str | bytes, source: str) -> Any:
    if len(text) > LARGEST_FILE_BYTES:
        raise InputError(f"{source}: is over the limit of {LARGEST_FILE_BYTES // 1024} kB. Split it.")
    try:
        _check_limits(text)
        return _reader().load(text)
    except DuplicateKeyError as error:
        key = str(error.problem).split('"')[1] if '"' in str(error.problem) else "<<"
        raise InputError(f"{source}: line {error.problem_mark.line + 1}: '{key}' is repeated. Keep one.") from None
    except MarkedYAMLError as error:
        fix = "Indent with spaces, not tabs" if "\\t" in str(error.problem) else "Check indentation, colons and quotes"
        if ("\xa0".encode() if isinstance(text, bytes) else "\xa0") in text:  # type: ignore[operator]
            fix = "The text holds no-break spaces, as web pages do. Retype them as ordinary spaces"
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{source}: line {line}: {error.problem}. {fix}.") from None
    except ReaderError as error:
        raise InputError(f"{source}: is not UTF-8 text (at position {error.position}). Save it as UTF-8.") from None
    except (YAMLError, ValueError, TypeError, OverflowError, AssertionError, LookupError) as error:
        raise InputError(f"{source}: {str(error).splitlines()[0][:200]}.") from None


def read_mapping(path: Path) -> dict[str, Any]:
    """The file's top-level mapping, with its keys in lower case."""
    return as_mapping(read_yaml(path), str(path))


def read_yaml(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            text = file.read(LARGEST_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    return parse_yaml(text, str(path))


def plain_mapping(values: Mapping[str, Any], source: str) -> dict[str, Any]:
    """A dict from Python as a file would hold it: without paths, ranges, tuples or NumPy's types."""

    def plain(value: Any) -> Any:
        if isinstance(value, type):
            return f"{value.__module__}:{value.__qualname__}"
        if hasattr(value, "tolist"):
            return plain(value.tolist())
        if isinstance(value, Mapping):
            return {plain(key): plain(part) for key, part in value.items()}
        if isinstance(value, list | tuple | range):
            return [plain(part) for part in value]
        return value if value is None or isinstance(value, str | int | float) else os.fspath(value)

    try:
        return as_mapping(plain(values), source)
    except (TypeError, RecursionError):
        raise InputError(
            f"{source}: holds an object that YAML could not. Use numbers, text, lists and dicts."
        ) from None


def as_mapping(value: Any, source: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{source}: should hold lines of 'key: value', with a space after each colon.")
    try:
        return fold_keys(value)
    except ValueError as error:
        raise InputError(f"{source}: {error}.") from None

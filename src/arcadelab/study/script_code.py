"""What a game uses of the running script or notebook. The rest of that file holds the study, which may change."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from dataclasses import is_dataclass
from enum import Enum
from functools import partial
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from pydantic import BaseModel

from arcadelab.study.code_digests import SCRIPT, digest


class ScriptCode:
    def __init__(self, definitions: Iterable[Any]) -> None:
        self.modules: set[str] = set()  # the others that it uses
        self.words: set[str] = set()  # its names and texts
        self._seen: set[int] = set()
        self.text = repr([self._describe(each) for each in definitions])

    def _describe(self, value: Any) -> Any:
        if isinstance(value, Enum):
            return value.name, self._describe(value.value)
        if isinstance(value, str | PurePath):
            self.words.add(str(value))
            return str(value)
        if value is None or isinstance(value, bytes | int | float | range):
            return value
        if isinstance(value, np.ndarray | np.generic):
            return digest(value.tobytes()) if value.dtype != object else self._describe(value.tolist())
        if type(value).__name__ in ("DataFrame", "Series") and type(value).__module__.startswith("pandas"):
            return _table_digest(value)
        if type(value).__name__ == "Tensor":
            return digest(repr(value.tolist()))
        if isinstance(value, partial):
            return self._describe([value.func, value.args, value.keywords])
        if isinstance(value, list | tuple):
            return [self._describe(each) for each in value]
        if isinstance(value, set | frozenset):
            return sorted(repr(self._describe(each)) for each in value)
        if isinstance(value, dict):
            return {repr(self._describe(key)): self._describe(each) for key, each in value.items()}
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
            return value.__name__
        if isinstance(value, staticmethod | classmethod):
            return self._describe(value.__func__)
        if isinstance(value, property):
            return self._describe([value.fget, value.fset])
        if isinstance(value, type | FunctionType):
            return self._describe_definition(value)
        if _holds_settings(value) and id(value) not in self._seen:
            self._seen.add(id(value))
            fields = getattr(value, "__dataclass_fields__", None) or vars(value)
            return self._describe([type(value), {name: getattr(value, name, None) for name in fields}])
        return self._describe(type(value))  # such an object's state may change as games are played

    def _describe_definition(self, value: type | FunctionType) -> Any:
        if value.__module__ != SCRIPT:
            self.modules.add(str(value.__module__))
        if value.__module__ != SCRIPT or id(value) in self._seen:
            return value.__name__
        self._seen.add(id(value))
        if isinstance(value, type):
            members = {name: each for name, each in vars(value).items() if _is_behaviour(name, each)}
            return self._describe([value.__bases__, members])
        codes = list(_nested(value.__code__))
        constants = [[each for each in code.co_consts if each not in (value.__doc__, None)] for code in codes]
        used = {name: value.__globals__[name] for code in codes for name in code.co_names if name in value.__globals__}
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        instructions = [(code.co_code, code.co_names) for code in codes]
        return self._describe([instructions, constants, used, enclosed, value.__defaults__, value.__kwdefaults__])


def _holds_settings(value: Any) -> bool:
    is_named_so = type(value).__name__.endswith(("Config", "Settings", "Params")) and hasattr(value, "__dict__")
    return is_named_so or is_dataclass(value) or isinstance(value, SimpleNamespace | Namespace | BaseModel)


def _table_digest(table: Any) -> str:
    from pandas.util import hash_pandas_object

    try:
        rows = hash_pandas_object(table).to_numpy().tobytes()
    except TypeError:  # its cells hold lists
        rows = table.to_csv().encode(errors="replace")
    return digest(repr(list(getattr(table, "columns", ()))).encode() + rows)


def _is_behaviour(name: str, member: Any) -> bool:
    return isinstance(member, FunctionType) or not name.startswith(("__", "_abc", "_is_protocol"))


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)

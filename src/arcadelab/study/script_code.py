"""What a game uses of the running script or notebook. The rest of that file holds the study, which may change."""

from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from arcadelab.study.code_digests import SCRIPT, digest


class ScriptCode:
    def __init__(self, definitions: Iterable[Any]) -> None:
        self.modules: set[str] = set()  # the others that it uses
        self._seen: set[int] = set()
        self.text = repr([self._describe(each) for each in definitions])

    def _describe(self, value: Any) -> Any:
        if value is None or isinstance(value, str | bytes | int | float):
            return value
        if isinstance(value, np.ndarray | np.generic):
            return digest(value.tobytes()) if value.dtype != object else "array"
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


def _is_behaviour(name: str, member: Any) -> bool:
    return isinstance(member, FunctionType) or not name.startswith(("__", "_abc", "_is_protocol"))


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)

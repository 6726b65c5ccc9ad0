"""Checkpoints: a tree of arrays, bytes and JSON values in a zip file. Nothing is pickled.

Bytes under a key named "sealed" never change, so each is written once, to a file that later checkpoints refer to.
"""

import json
import re
import zipfile
import zlib
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import read_array, write_array

from arcadelab.errors import InputError
from arcadelab.results.files import CHECKPOINTS, atomic_write

_TREE = "state.json"
_SEALED = "sealed"
_OUR_NAMES = re.compile(r"(\d{6}\.zip|sealed-[0-9a-f]{8}-[0-9a-f]{8})(\.partial)?")


class Checkpoints:
    """Keeps the newest checkpoint and the one before it."""

    def __init__(self, run_folder: Path) -> None:
        self._folder = run_folder / CHECKPOINTS
        self._number = 0
        self._sealed: dict[str, str] = {}  # place in the tree -> file, for the newest checkpoint

    def _path(self, number: int) -> Path:
        return self._folder / f"{number:06}.zip"

    def save(self, state: dict[str, Any]) -> None:
        self._folder.mkdir(exist_ok=True)
        sealed: dict[str, str] = {}
        with atomic_write(self._path(self._number + 1)) as file, zipfile.ZipFile(file, "w") as archive:
            archive.writestr(_TREE, json.dumps(self._pack(state, (), archive, sealed)))
        self._number += 1
        needed = {self._path(self._number).name, self._path(self._number - 1).name}
        needed |= {*sealed.values(), *self._sealed.values()}
        self._sealed = sealed
        self._delete_all_but(needed)

    def _delete_all_but(self, needed: Collection[str]) -> None:
        for path in self._folder.glob("*"):
            if _OUR_NAMES.fullmatch(path.name) and path.name not in needed:
                path.unlink()

    def _pack(self, value: Any, place: tuple[str, ...], archive: zipfile.ZipFile, sealed: dict[str, str]) -> Any:
        if isinstance(value, dict):
            return {key: self._pack(part, (*place, str(key)), archive, sealed) for key, part in value.items()}
        if isinstance(value, list | tuple):
            return [self._pack(part, (*place, str(index)), archive, sealed) for index, part in enumerate(value)]
        if isinstance(value, np.generic):
            return {"$scalar": self._pack(np.asarray(value), place, archive, sealed)}
        if value is None or isinstance(value, str | int | float):
            return value
        if not isinstance(value, np.ndarray | bytes | bytearray):
            raise InputError(
                f"{'.'.join(place)}: a checkpoint cannot hold a {type(value).__name__}. "
                "Have state_dict return arrays, bytes and JSON values."
            )
        name = str(len(archive.filelist))
        if isinstance(value, np.ndarray):
            with archive.open(name, "w", force_zip64=True) as member:
                write_array(member, value, allow_pickle=False)
            return {"$array": name}
        if _SEALED not in place:
            archive.writestr(name, value)
            return {"$bytes": name}
        key = "/".join(place)
        sealed[key] = self._sealed.get(key) or self._seal(key, value)
        return {"$sealed": sealed[key], "place": key}

    def _seal(self, key: str, data: bytes | bytearray) -> str:
        name = _sealed_name(key, data)
        with atomic_write(self._folder / name) as file:
            file.write(data)
        return name

    def load(self, usable: Callable[[dict[str, Any]], bool] = lambda _: True) -> dict[str, Any] | None:
        """The newest state that is whole and usable, or None."""
        for path in sorted(self._folder.glob("[0-9]" * 6 + ".zip"), reverse=True):
            sealed: dict[str, str] = {}
            try:
                with zipfile.ZipFile(path) as archive:
                    state: dict[str, Any] = self._unpack(json.loads(archive.read(_TREE)), archive, sealed)
            except MemoryError:
                raise
            except Exception:  # damage can surface as almost any error of zipfile or NumPy
                continue
            if usable(state):
                self._number, self._sealed = int(path.stem), sealed
                return state
            del state
        return None

    def _unpack(self, value: Any, archive: zipfile.ZipFile, sealed: dict[str, str]) -> Any:
        if isinstance(value, list):
            return [self._unpack(part, archive, sealed) for part in value]
        if not isinstance(value, dict):
            return value
        if "$array" in value:
            with archive.open(value["$array"]) as member:
                array = read_array(member, allow_pickle=False)
                member.read()  # the checksum is checked at a member's end
            return array
        if "$scalar" in value:
            return self._unpack(value["$scalar"], archive, sealed)[()]
        if "$bytes" in value:
            return archive.read(value["$bytes"])
        if "$sealed" in value:
            name = sealed[value["place"]] = Path(value["$sealed"]).name
            data = (self._folder / name).read_bytes()
            if _sealed_name(value["place"], data) != name:
                raise ValueError(f"{name} is damaged")
            return data
        return {key: self._unpack(part, archive, sealed) for key, part in value.items()}

    def drop(self) -> None:
        self._delete_all_but(())
        with suppress(OSError):  # it is gone, or holds a file of the user's
            self._folder.rmdir()


def _sealed_name(key: str, data: bytes | bytearray) -> str:
    return f"sealed-{zlib.crc32(key.encode()):08x}-{zlib.crc32(data):08x}"

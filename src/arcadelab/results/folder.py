"""An output folder that knows which of its files are ours, so that no command replaces or deletes any other."""

import hashlib
import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from arcadelab.errors import InputError
from arcadelab.results.files import SET_ASIDE, atomic_write
from arcadelab.results.versioned import read_versioned

MANIFEST = ".arcadelab-files.json"
_FORMAT = 2
_LARGEST_MANIFEST_BYTES = 64 * 2**20

Purpose = Literal["study", "search", "report", "export"]
Content = bytes | Path  # or the file that holds them


class _Manifest(BaseModel):
    format: int = _FORMAT
    # Each file's digests: two while it is being replaced, so that a kill leaves it ours.
    written: dict[str, dict[str, list[str]]] = {}


def _read(content: Content) -> bytes:
    return content if isinstance(content, bytes) else content.read_bytes()


def _digest(content: Content) -> str:
    return hashlib.sha256(_read(content)).hexdigest()[:16]


def next_set_aside(out: Path) -> Path:
    """A new place in the output folder for what would otherwise be replaced."""
    return next(path for number in count(1) if not os.path.lexists(path := out / SET_ASIDE / str(number)))


class OutputFolder:
    def __init__(self, path: Path, purpose: Purpose, from_format_1: Collection[str] = ()) -> None:
        """Format 1 kept no digests. Its files, named in `from_format_1`, are set aside in case they were edited."""
        self.path, self._purpose = path, purpose
        self._manifest = _Manifest()
        if os.path.exists(path / MANIFEST):  # noqa: PTH110 (Path.exists raises on an overlong name)
            fix = "Delete it, or choose another --out."
            self._manifest = read_versioned(path / MANIFEST, _Manifest, _FORMAT, _LARGEST_MANIFEST_BYTES, fix)
        self._inherited = set() if self._manifest.written else set(filter(self._is_plain_file, from_format_1))

    @property
    def purposes(self) -> set[str]:
        return set(self._manifest.written)

    @property
    def names(self) -> set[str]:
        """Of the files that were written here for this purpose."""
        return {*self._manifest.written.get(self._purpose, {}), *self._inherited}

    def _is_plain_file(self, name: str) -> bool:
        path = self.path / name
        return os.path.isfile(path) and not path.is_symlink() and path.resolve().is_relative_to(self.path.resolve())  # noqa: PTH113

    def _digests(self, name: str) -> list[str]:
        return [digest for files in self._manifest.written.values() for digest in files.get(name, ())]

    def _is_ours(self, name: str) -> bool:
        if not self._is_plain_file(name):
            return False
        return name in self._inherited or _digest(self.path / name) in self._digests(name)

    def check(self, names: Iterable[str]) -> None:
        """Raises InputError if writing one of these would replace a file of the user's."""
        for name in sorted(names):
            if os.path.lexists(self.path / name) and not self._is_ours(name):
                cause = "was edited since arcadelab wrote it" if self._digests(name) else "was not written by arcadelab"
                raise InputError(
                    f"{self.path / name}: {cause}, and would be replaced. Move or rename it, or choose another --out."
                )

    def write(self, files: Mapping[str, Content], remove: Iterable[str] = ()) -> None:
        """Of `remove`, a file that is not ours stays."""
        digests = {name: _digest(content) for name, content in files.items()}
        held = {name: _digest(self.path / name) for name in {*files, *self._inherited} if self._is_plain_file(name)}
        changed = [name for name in files if held.get(name) != digests[name]]
        self.check(changed)
        gone = set(remove) - set(files)
        to_delete = list(filter(self._is_ours, gone))
        self._set_inherited_aside([name for name in self._inherited if held[name] != digests.get(name)])

        written = self._manifest.written.setdefault(self._purpose, {})
        written |= {name: [digest] for name, digest in held.items()}
        written |= {name: [*written.get(name, ()), digests[name]] for name in changed}
        self._save()
        for name in changed:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(self.path / name, durable=False) as file:
                file.write(_read(files[name]))
        for name in to_delete:
            (self.path / name).unlink()
        kept = {name: known for name, known in written.items() if name not in gone}
        self._manifest.written[self._purpose] = kept | {name: [digest] for name, digest in digests.items()}
        self._save()

    def replace_all(self, files: Mapping[str, Content]) -> None:
        self.write(files, remove=self.names)

    def _set_inherited_aside(self, names: Collection[str]) -> None:
        place = next_set_aside(self.path)
        for name in names:
            (place / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.path / name, place / name)
        self._inherited = set()

    def _save(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        for purpose, files in self._manifest.written.items():
            self._manifest.written[purpose] = dict(sorted(files.items()))
        with atomic_write(self.path / MANIFEST, durable=False) as file:
            file.write(self._manifest.model_dump_json(indent=1).encode() + b"\n")

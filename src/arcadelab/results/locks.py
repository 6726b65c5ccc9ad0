"""One writer at a time for a study's folder and for a run's. A lock goes when its process does."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from arcadelab.errors import InputError

LOCK = ".lock"


@contextmanager
def locked(folder: Path, patience_seconds: float = 0.5) -> Iterator[None]:
    """Create the folder, and be its only writer."""
    lock = FileLock(folder / LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(patience_seconds)
    except Timeout:
        raise InputError(f"{folder}: another command is writing here. Wait for it, or choose another --out.") from None
    except OSError as error:
        raise InputError(f"{folder}: cannot be written ({error.strerror}). Choose another --out.") from None
    try:
        yield
    finally:
        lock.release()


def is_locked(folder: Path) -> bool:
    if not (folder / LOCK).exists():
        return False
    try:
        with FileLock(folder / LOCK, timeout=0):
            return False
    except OSError as error:
        return isinstance(error, Timeout)

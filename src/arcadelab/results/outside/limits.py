"""The largest input that is read."""

from pathlib import Path

from arcadelab.errors import InputError

MOST_ROWS = 2_000_000
MOST_AGENTS = 100  # on one game
MOST_CONTENDERS = 100_000  # pairs of a game and an agent
LARGEST_MB = 200
LARGEST_EVENTS_MB = 2_000  # they are read as a stream
LARGEST_SETTINGS_MB = 1


def check_size(path: Path, largest_mb: int = LARGEST_MB, size: int | None = None) -> None:
    """`size` is that of a packed file's contents."""
    megabytes = (path.stat().st_size if size is None else size) / 1e6
    if megabytes > largest_mb:
        raise InputError(f"{path}: holds {megabytes:,.0f} MB, and the limit is {largest_mb:,} MB. Keep fewer steps.")


def check_rows(place: str, rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"{place}: has {rows:,} rows of scores, and the limit is {MOST_ROWS:,}. Keep fewer steps.")

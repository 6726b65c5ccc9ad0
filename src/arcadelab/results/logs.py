"""Writing a run's CSV logs, which only grow, and which a resumed run cuts back to its checkpoint."""

import csv
import io
import json
import os
import time
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from arcadelab.results.files import EVALUATIONS, MONITOR, PROGRESS, atomic_write

# The game's own extras follow the columns of these two.
EVALUATION_COLUMNS = (
    *("phase", "step", "cpu_seconds", "episode", "score", "reward", "length", "success", "truncated"),
    *("predicted_value", "discounted_return"),
)
MONITOR_COLUMNS = ("r", "l", "t", "step", "score", "success")
# SB3's names. An agent leaves empty what it does not have.
PROGRESS_COLUMNS = (
    *("time/total_timesteps", "time/cpu_seconds", "time/episodes", "rollout/ep_rew_mean", "rollout/ep_len_mean"),
    *("rollout/exploration_rate", "train/learning_rate", "train/loss", "train/n_updates", "train/value_loss"),
    *("train/entropy_loss", "train/approx_kl", "train/clip_fraction", "train/explained_variance"),
)

# Phases beside "validation" and "test".
NOISY_VALIDATION = "noisy-validation"  # the final model's, to choose how it acts in the test
_EARLIER = "earlier-"  # before the phase of games that a later test has replaced

Position = tuple[int, int]  # bytes written, and their CRC-32


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return int(value)
    return f"{value:.10g}" if isinstance(value, float) else value


class CsvLog:
    def __init__(self, path: Path, columns: Sequence[str], preamble: str = "") -> None:
        self.path = path
        self._columns = columns
        self._preamble = preamble
        self.position: Position = (0, 0)

    def holds(self, position: Position) -> bool:
        size, checksum = position
        return size == 0 or (self.path.is_file() and zlib.crc32(self.path.read_bytes()[:size]) == checksum)

    def rewind(self, position: Position) -> None:
        self.path.touch()
        os.truncate(self.path, position[0])
        self.position = position

    def append(self, rows: Iterable[Mapping[str, Any]]) -> None:
        size, checksum = self.position
        text = io.StringIO()
        writer = csv.DictWriter(text, self._columns, extrasaction="ignore", lineterminator="\n")
        if size == 0:
            text.write(self._preamble)
            writer.writeheader()
        writer.writerows({key: _cell(value) for key, value in row.items()} for row in rows)
        data = text.getvalue().encode()
        with self.path.open("ab") as file:
            file.write(data)
        self.position = (size + len(data), zlib.crc32(data, checksum))

    def widen(self, keys: Iterable[str]) -> None:
        """Add a column for each new key. That rewrites the file, so earlier checkpoints no longer fit it."""
        text = self.path.read_text("utf-8")
        self._columns = next(csv.reader(io.StringIO(text)))  # a resumed run may have added some before
        if new := sorted(set(keys) - set(self._columns)):
            self._columns = [*self._columns, *new]
            self.rewind((0, 0))
            self.append(csv.DictReader(io.StringIO(text)))

    def sync(self) -> None:
        with self.path.open("ab") as file:
            os.fsync(file.fileno())


class RunLogs:
    def __init__(self, folder: Path, extras: Sequence[str] = ()) -> None:
        monitor_header = f"#{json.dumps({'t_start': time.time()})}\n"
        self.evaluations = CsvLog(folder / EVALUATIONS, (*EVALUATION_COLUMNS, *extras))
        self.monitor = CsvLog(folder / MONITOR, (*MONITOR_COLUMNS, *extras), monitor_header)
        self.progress = CsvLog(folder / PROGRESS, PROGRESS_COLUMNS)
        self._logs = {log.path.name: log for log in (self.evaluations, self.monitor, self.progress)}

    def positions(self) -> dict[str, Position]:
        """Where each log stands, once that much of it is safely on disk."""
        for log in self._logs.values():
            log.sync()
        return {name: log.position for name, log in self._logs.items()}

    def hold(self, positions: Mapping[str, Position]) -> bool:
        return all(log.holds(positions[name]) for name, log in self._logs.items())

    def rewind(self, positions: Mapping[str, Position] | None = None) -> None:
        """Cut the logs back to these positions, or to their headers."""
        for name, log in self._logs.items():
            log.rewind(positions[name] if positions else (0, 0))
            log.append([])


def replace_test_games(folder: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """The earlier test's rows stay, under another phase."""
    reader = csv.DictReader(io.StringIO((folder / EVALUATIONS).read_text("utf-8-sig")))
    text = io.StringIO()
    writer = csv.DictWriter(text, reader.fieldnames or (), extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    for row in reader:
        is_replaced = row["phase"] in ("test", NOISY_VALIDATION)
        writer.writerow(row | {"phase": _EARLIER + row["phase"]} if is_replaced else row)
    writer.writerows({key: _cell(value) for key, value in row.items()} for row in rows)
    with atomic_write(folder / EVALUATIONS) as file:
        file.write(text.getvalue().encode())

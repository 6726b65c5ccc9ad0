"""Where stored runs lie: each in a folder, or a study's together in a few tables."""

import csv
import gzip
import io
import json
import zlib
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path, PurePosixPath

from arcadelab.errors import InputError
from arcadelab.results.files import EVALUATIONS, MODEL, MONITOR, PROGRESS, RECORD, RUN_TABLE, is_set_aside
from arcadelab.results.record import RunRecord, parse_record, read_record
from arcadelab.results.versioned import read_limited

FOR_A_REPORT = (EVALUATIONS, PROGRESS)
_LARGEST_TABLE_BYTES = 2**29
_FIX = "Restore it, or export the study again, to a new folder."
_RowsByRun = dict[str, list[dict[str, str]]]


class RunFiles:
    """The files of a run in its folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def record(self) -> RunRecord:
        return read_record(self.folder)

    def read(self, name: str) -> bytes:
        if (self.folder / name).is_symlink():  # in a stranger's folder, it could point at any of the user's files
            raise FileNotFoundError(name)
        return (self.folder / name).read_bytes()

    def size(self, name: str) -> int | None:
        path = self.folder / name
        return path.stat().st_size if path.is_file() and not path.is_symlink() else None

    def damage(self) -> dict[str, str]:
        """What is wrong with each file of a finished run. The training logs may be dropped to save space."""
        found, sizes = {}, self.record.file_sizes
        for name in (EVALUATIONS, MONITOR, PROGRESS, MODEL):
            size = self.size(name)
            if size is None and (name == EVALUATIONS or (name == MODEL and name in sizes)):
                found[name] = "is missing"
            elif size is not None and size < sizes.get(name, 0):
                found[name] = "is cut short"
        return found


class _Tables:
    """Each log is one gzipped CSV for all runs, whose first column names the run."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def has(self, log: str) -> bool:
        """Only the training log may be dropped."""
        return log == EVALUATIONS or (self.folder / _table_of(log)).is_file()

    def rows(self, log: str, run: str) -> list[dict[str, str]]:
        return (self._evaluations if log == EVALUATIONS else self._progress)[run]

    @cached_property
    def _evaluations(self) -> _RowsByRun:
        return _rows_by_run(self.folder / _table_of(EVALUATIONS))

    @cached_property
    def _progress(self) -> _RowsByRun:
        try:
            return _rows_by_run(self.folder / _table_of(PROGRESS))
        except InputError:
            return defaultdict(list)  # each run's log then counts as cut short, which spares its score


def _rows_by_run(table: Path) -> _RowsByRun:
    rows = defaultdict(list)
    for row in csv.DictReader(io.StringIO(_unpacked(table).decode("utf-8-sig", "replace"))):
        rows[row.get("run", "")].append(row)
    return rows


def _table_of(log: str) -> str:
    return f"{log}.gz"


def _unpacked(path: Path) -> bytes:
    try:
        with gzip.open(path) as file:
            content = file.read(_LARGEST_TABLE_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"{path}: is missing. {_FIX}") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read ({error}). {_FIX}") from None
    if len(content) > _LARGEST_TABLE_BYTES:
        raise InputError(f"{path}: unpacks to over the limit of {_LARGEST_TABLE_BYTES // 2**20} MB. {_FIX}")
    return content


class _RunInTables(RunFiles):
    """`folder` is where it would lie."""

    def __init__(self, tables: _Tables, line: bytes) -> None:
        try:
            entry = json.loads(line)
            self._run = str(entry["run"])
            logs = [name for name in FOR_A_REPORT if name in entry["columns"] and tables.has(name)]
            self._columns = {name: entry["columns"][name] for name in logs}
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise InputError(f"{tables.folder / RUN_TABLE}: cannot be read ({error}). {_FIX}") from None
        self._tables, self._line = tables, line
        super().__init__(
            tables.folder.joinpath(*(part for part in PurePosixPath(self._run).parts if part not in "/.."))
        )

    @cached_property
    def record(self) -> RunRecord:
        return parse_record(self._line, self.folder / RECORD)

    def read(self, name: str) -> bytes:
        if name not in self._columns:
            raise FileNotFoundError(name)
        columns = self._columns[name]
        return _csv(columns, [_header(columns), *self._tables.rows(name, self._run)])

    def size(self, name: str) -> int | None:
        return len(self.read(name)) if name in self._columns else None


def _header(columns: list[str]) -> dict[str, str]:
    return {column: column for column in columns}


def _csv(columns: list[str], rows: list[dict[str, str]]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
    writer.writerows(rows)
    return text.getvalue().encode()


def as_tables(runs: Mapping[str, tuple[RunRecord, RunFiles]]) -> dict[str, bytes]:
    """The tables that hold these runs, each under its path in the study."""
    lines = []
    columns: dict[str, dict[str, None]] = {name: {"run": None} for name in FOR_A_REPORT}
    rows_by_run: dict[str, list[list[dict[str, str]]]] = {name: [] for name in FOR_A_REPORT}
    for run, (record, files) in runs.items():
        own_columns = {}
        for name in FOR_A_REPORT:
            if files.size(name):
                reader = csv.DictReader(io.StringIO(files.read(name).decode(errors="replace")))
                rows_by_run[name].append([row | {"run": run} for row in reader])
                own_columns[name] = reader.fieldnames or []
                columns[name] |= dict.fromkeys(own_columns[name])
        entry = {"run": run, "columns": own_columns} | json.loads(record.model_dump_json())
        lines.append(json.dumps(entry, separators=(",", ":")) + "\n")
    tables = {_table_of(name): _packed(list(columns[name]), rows_by_run[name]) for name in FOR_A_REPORT}
    return {RUN_TABLE: "".join(lines).encode(), **tables}


def _packed(columns: list[str], rows_by_run: list[list[dict[str, str]]]) -> bytes:
    """Each run is a gzip member of its own, so git stores a study that has grown as the new runs alone."""
    return b"".join(gzip.compress(_csv(columns, rows), mtime=0) for rows in [[_header(columns)], *rows_by_run])


def find_runs(top: Path, *, with_set_aside: bool = False) -> list[RunFiles]:
    """Every run at or below a folder, which may be a run, a study or a folder of studies."""
    if not top.is_dir():
        raise InputError(f"{top}: no such folder. Give the output folder of a study.")
    found = [RunFiles(path.parent) for path in top.rglob(RECORD)]
    for path in top.rglob(RUN_TABLE):
        tables = _Tables(path.parent)
        found += [_RunInTables(tables, line) for line in read_limited(path, _LARGEST_TABLE_BYTES, _FIX).splitlines()]
    kept = [run for run in found if with_set_aside or not is_set_aside(run.folder.relative_to(top))]
    return sorted(kept, key=lambda run: run.folder)

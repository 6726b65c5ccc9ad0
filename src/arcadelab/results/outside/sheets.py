"""A CSV file as a spreadsheet saves it, or a DataFrame, as cells under their titles."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd

from arcadelab.errors import InputError
from arcadelab.results.outside.columns import role_of
from arcadelab.results.outside.data_frames import PLACE, flattened
from arcadelab.results.outside.limits import check_rows, check_size

_DELIMITERS = ",;\t|"
_LINES_SEARCHED = 50  # for the header
_NUMBER = re.compile(r"[-+\u2212]?[\d.,]*\d([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Sheet:
    cells: pd.DataFrame  # indexed by the numbers of the lines or rows
    place: str
    delimiter: str = ""  # a DataFrame has none

    def at(self, *rows: int) -> str:
        unit = "line" if self.delimiter else "row"
        return f"{self.place}, {unit}{'s' * (len(rows) > 1)} {' and '.join(map(str, rows))}"


def sheet_of(source: Path | pd.DataFrame, roles: Sequence[str]) -> Sheet:
    """`roles` are the columns by which the header is known."""
    if isinstance(source, Path):
        return _from_file(source, roles)
    cells = flattened(source, roles).dropna(how="all")
    check_rows(PLACE, len(cells))
    return _titled(Sheet(cells, PLACE), [str(title).strip() for title in cells.columns])


def texts(column: pd.Series) -> pd.Series:
    """Empty where a cell is."""
    codes, distinct = pd.factorize(column)
    stripped = pd.Series([*(str(cell).strip() for cell in distinct), ""], dtype=object)
    return stripped.take(codes).set_axis(column.index)


def _from_file(path: Path, roles: Sequence[str]) -> Sheet:
    check_size(path)
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: is not UTF-8 text. Save it as CSV UTF-8.") from None
    check_rows(str(path), text.count("\n") - 1)
    top = text[:1_000_000].split("\n")[:_LINES_SEARCHED]
    skipped, delimiter, titles = _header(top, roles, path)
    body = io.BytesIO(text.split("\n", skipped)[-1].encode())
    del text
    columns = range(len(titles) + 1)  # a line may end with a delimiter
    try:
        cells = pd.read_csv(
            body, sep=delimiter, names=columns, dtype=object, na_filter=False, skip_blank_lines=False,
            skipinitialspace=True,
        )  # fmt: skip
    except pd.errors.ParserError as error:
        line = re.search(r"in line (\d+)", str(error))
        cause = f"line {int(line[1]) + skipped} has more cells than the header" if line else "a quote is never closed"
        raise InputError(f"{path}: {cause}. Put quotes around a cell that holds '{delimiter}'.") from None
    cells.index += skipped + 1
    is_header = (cells == cells.iloc[0]).all(axis=1)  # files that were joined repeat it
    is_empty = cells.isin(["", "\t", "\xa0"]).all(axis=1)
    return _titled(Sheet(cells[~is_header & ~is_empty], str(path), delimiter), [*titles, ""])


def _header(lines: Sequence[str], roles: Sequence[str], path: Path) -> tuple[int, str, list[str]]:
    """The line, and the delimiter, that give the most known titles. Numbers beneath outweigh one, as in a title."""
    candidates = []
    for delimiter in _DELIMITERS:
        rows = [_cells(line, delimiter) for line in lines]
        for number, row in enumerate(rows):
            known = len({role_of(cell, roles) for cell in row} - {None})
            below = next(filter(any, islice(rows, number + 1, None)), [])
            above_numbers = any(map(_NUMBER.fullmatch, below)) and not any(map(_NUMBER.fullmatch, row))
            filled = sum(map(bool, row))
            if (known or above_numbers) and filled > 1:
                candidates.append(((known + 1.5 * above_numbers, filled, -number), number, delimiter, row))
    if not candidates:
        raise InputError(f"{path}: has no header. Begin it with a line such as {','.join(roles)}.")
    return max(candidates, key=lambda each: each[0])[1:]


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])]


def _titled(sheet: Sheet, titles: Sequence[str]) -> Sheet:
    """Without the columns that are empty, and without the row numbers that pandas saves first."""
    kept: dict[str, pd.Series] = {}
    for position, title in enumerate(titles):
        column = sheet.cells.iloc[:, position]
        if title and not title.startswith("Unnamed: "):
            if title in kept:
                raise InputError(f"{sheet.place}: two columns are named '{title}'. Rename or delete one.")
            kept[title] = column
        elif position and (filled := texts(column) != "").any():
            raise InputError(
                f"{sheet.at(filled.idxmax())}: column {position + 1} has a cell but no title. "
                "Give it one, or put quotes around a number with a decimal comma."
            )
        elif not position and not (labels := texts(column)).str.fullmatch(r"\d*").all():
            raise InputError(f"{sheet.place}: the first column ('{labels.iloc[0]}') has no title. Give it one.")
    if sheet.cells.empty:
        raise InputError(f"{sheet.place}: has no rows of scores.")
    return Sheet(pd.DataFrame(kept), sheet.place, sheet.delimiter)

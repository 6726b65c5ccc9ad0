"""Numbers as spreadsheets write them, with a decimal point or a decimal comma."""

import re

import numpy as np
import pandas as pd

from arcadelab.errors import InputError
from arcadelab.results.outside.runs import Floats
from arcadelab.results.outside.sheets import Sheet, texts

_NO_NUMBER = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "inf", "-inf"}
_WITH_POINT = re.compile(r"[-+]?(([1-9]\d{0,2}(,\d{3})+|\d+)(\.\d*)?|\.\d+)(e[-+]?\d+)?", re.ASCII)
_WITH_COMMA = re.compile(r"[-+]?(([1-9]\d{0,2}(\.\d{3})+|\d+)(,\d*)?|,\d+)(e[-+]?\d+)?", re.ASCII)
_PLAIN = str.maketrans("\u2212\u2013", "--", " \xa0\u202f'\u2019")


def numbers(sheet: Sheet, column: pd.Series, title: str, *, whole: bool = False) -> Floats:
    """NaN where a cell holds none. All cells of a column are read the same way."""
    if column.dtype.kind in "fiub":
        values = column.to_numpy(dtype=float, na_value=np.nan)
        return np.where(np.isfinite(values), values, np.nan)
    codes, distinct = pd.factorize(texts(column))

    def refuse(position: int, problem: str) -> InputError:
        row = column.index[np.argmax(codes == position)]
        return InputError(f"{sheet.at(row)}: {title} is '{distinct[position][:40]}', {problem}")

    cells = [cell.translate(_PLAIN).lower() for cell in distinct]
    with_point = np.array([_read(cell, _WITH_POINT, ",", ".") for cell in cells])
    with_comma = np.array([_read(cell, _WITH_COMMA, ".", ",") for cell in cells])
    filled = np.array([cell not in _NO_NUMBER for cell in cells], dtype=bool)
    no_point, no_comma = filled & np.isnan(with_point), filled & np.isnan(with_comma)
    if (no_point & no_comma).any():
        raise refuse((no_point & no_comma).argmax(), "which is no number. Correct it, or leave it empty.")
    if no_point.any() and no_comma.any():
        raise refuse(no_point.argmax(), f"but another is '{distinct[no_comma.argmax()]}'. Use one decimal mark.")
    differing = filled & (with_point != with_comma)
    if no_point.any() or no_comma.any() or not differing.any():
        values = with_comma if no_point.any() else with_point
    elif whole:
        values = np.fmax(with_point, with_comma)
    elif sheet.delimiter == ";" and not any("." in cell for cell in cells):
        values = with_comma
    elif sheet.delimiter != ";" and not any("," in cell for cell in cells):
        values = with_point
    else:
        position = differing.argmax()
        either = f"{with_point[position]:g} or {with_comma[position]:g}"
        raise refuse(position, f"which could be {either}. Save the numbers without separators of thousands.")
    return np.where(np.isfinite(values), values, np.nan)[codes]


def _read(cell: str, form: re.Pattern[str], thousands: str, decimal: str) -> float:
    return float(cell.replace(thousands, "").replace(decimal, ".")) if form.fullmatch(cell) else np.nan

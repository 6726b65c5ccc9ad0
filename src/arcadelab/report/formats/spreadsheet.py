"""CSV in which names stay text."""

from typing import Any

import numpy as np
import pandas as pd

from arcadelab.report.blocks import Table
from arcadelab.stats.intervals import Estimate


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula; a leading apostrophe stops that."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def to_csv(frame: pd.DataFrame) -> str:
    safe = frame.apply(lambda column: column.map(_as_text) if column.dtype.kind == "O" else column)
    return str(safe.rename(columns=_as_text).to_csv(index=False, float_format="%.10g", lineterminator="\n"))


def table_csv(table: Table) -> str:
    """Numbers are not rounded as on the page, and the bounds of an interval get a column each."""
    columns = []
    for column in table.columns:
        if not column.is_numeric:
            columns.append(pd.Series(column.texts, name=column.title))
            continue
        suffixes = ("", " low", " high") if column.has_intervals else ("",)
        numbers = np.array(
            [cell if isinstance(cell, Estimate) else (cell, np.nan, np.nan) for cell in column.cells], float
        )
        numbers = np.where(np.isfinite(numbers), numbers, np.nan).reshape(-1, 3)
        columns += [pd.Series(numbers[:, index], name=column.title + suffix) for index, suffix in enumerate(suffixes)]
    return to_csv(pd.concat(columns, axis=1))

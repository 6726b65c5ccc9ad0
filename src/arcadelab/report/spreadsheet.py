"""CSV in which names stay text."""

from typing import Any

import pandas as pd


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula; a leading apostrophe stops that."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def to_csv(frame: pd.DataFrame) -> str:
    texts = {name: column.map(_as_text) for name, column in frame.items() if column.dtype.kind == "O"}
    safe = frame.assign(**texts).rename(columns=_as_text)
    return str(safe.to_csv(index=False, float_format="%.10g", lineterminator="\n"))

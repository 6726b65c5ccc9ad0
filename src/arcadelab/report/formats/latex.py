"""Tables for a paper. They need the booktabs package."""

from collections.abc import Iterable, Sequence

from arcadelab.report.blocks import Column, Table
from arcadelab.report.wording import MINUS, MISSING, one_line

_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        MINUS: "$-$",
        MISSING: "--",
    }
)
_LONGEST_UNWRAPPED = 40  # characters


def escape(text: str) -> str:
    plain = one_line(text).translate(_ESCAPES)
    # At the start of a row, these would be read as options of the command before.
    return "{}" + plain if plain.lstrip().startswith(("[", "*")) else plain


def table_latex(table: Table) -> str:
    alignment = _alignment(table.columns)
    lines = [
        f"% {one_line(table.title)}. {one_line(table.note)}".rstrip(),
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _row(column.title for column in table.columns),
        r"\midrule",
        *(_row(column.texts[row] for column in table.columns) for row in table.rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _alignment(columns: Sequence[Column]) -> str:
    """The columns of long text wrap, and share half the line."""
    wraps = [not each.is_numeric and max(map(len, each.texts), default=0) > _LONGEST_UNWRAPPED for each in columns]
    return "".join(
        rf"p{{{0.5 / sum(wraps):.2f}\linewidth}}" if wrapped else "r" if column.is_numeric else "l"
        for column, wrapped in zip(columns, wraps, strict=True)
    )


def _row(cells: Iterable[str]) -> str:
    return " & ".join(map(escape, cells)) + r" \\"

"""Tables and numbers for the terminal. Users' text is never read as markup."""

import math
import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

_UNLIMITED_WIDTH = 1000
_FIGURES_PER_LINE = 25


def console() -> Console:
    width = None if sys.stdout.isatty() else _UNLIMITED_WIDTH
    return Console(markup=False, highlight=False, emoji=False, width=width)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 2) -> Table:
    """The columns after the first `text_columns` hold numbers."""
    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for position, heading in enumerate(headings):
        result.add_column(heading, justify="left" if position < text_columns else "right", overflow="fold")
    for row in rows:
        result.add_row(*(Text(printable(cell)) for cell in row))
    return result


def printable(text: str) -> str:
    """A stranger's run must not send control codes to the terminal."""
    plain = text.replace("\N{MINUS SIGN}", "-")  # which every console has
    return "".join(letter if letter.isprintable() else " " for letter in plain)


def number(value: float | None) -> str:
    if value is None or math.isnan(value):
        return ""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def percent(share: float | None) -> str:
    """Only a rate of exactly 0 or 1 reads as 0.0% or 100.0%."""
    if share is None or math.isnan(share):
        return ""
    return f"{min(max(share, 0.001), 0.999) if 0 < share < 1 else share:.1%}"


def duration(seconds: float) -> str:
    if math.isnan(seconds):
        return ""
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def show_drawing(done: int, total: int) -> None:
    """The progress of a report: one line that is rewritten on a terminal, and a line now and then elsewhere."""
    line = f"Drawing the report: {done} of {total} figures"
    if sys.stdout.isatty():
        print(line if done < total else " " * len(line), end="\r", flush=True)
    elif done % _FIGURES_PER_LINE == 0:
        print(line, flush=True)

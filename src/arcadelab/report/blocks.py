"""What a report is made of. All text is plain: each output format does its own escaping."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from arcadelab.report.styles import Style
from arcadelab.report.wording import Format, fixed_format, one_line, spell
from arcadelab.stats.intervals import Estimate, Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Verdict:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Link:
    """A table cell that points to a file on disk."""

    text: str
    target: Path


Cell = str | float | Estimate | Link


@dataclass(frozen=True)
class Column:
    """NaN stands for a missing number. Without a `form`, the numbers share a precision that suits them."""

    title: str
    cells: Sequence[Cell]
    form: Format | None = None

    @cached_property
    def is_numeric(self) -> bool:
        return not any(isinstance(cell, str | Link) for cell in self.cells)

    @cached_property
    def has_intervals(self) -> bool:
        return any(isinstance(cell, Estimate) for cell in self.cells)

    @cached_property
    def texts(self) -> list[str]:
        form = self.form or fixed_format(cell for cell in self.cells if not isinstance(cell, str | Link))
        cells = [cell.text if isinstance(cell, Link) else cell for cell in self.cells]
        return [one_line(cell) if isinstance(cell, str) else spell(cell, form) for cell in cells]


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # of its files
    title: str
    columns: Sequence[Column]
    note: str = ""
    folded: bool = False  # a reference table that the page shows on a click

    @property
    def rows(self) -> range:
        return range(len(self.columns[0].cells))


class Key(NamedTuple):
    """An entry of a legend."""

    label: str
    style: Style


@dataclass(frozen=True, eq=False)
class Figure:
    name: str  # of its files
    title: str
    caption: str
    draw: Callable[["Axes"], None]
    legend: Sequence[Key] = ()
    height: float = 2.3  # of the axes, in inches


class Row(NamedTuple):
    """An estimate, and the runs behind it."""

    label: str
    style: Style
    estimate: Estimate
    runs: Floats


class Reference(NamedTuple):
    key: Key  # without a label, it stays out of the legend
    score: float


@dataclass(frozen=True, eq=False)
class Answer:
    """A verdict in one sentence, over a ranked chart that the page draws itself, so that it fits any screen."""

    title: str
    sentence: str
    rows: Sequence[Row] = ()
    axis: str = ""
    beside: Column | None = None  # a cell for each row, such as its cost
    lines: Sequence[Reference] = ()
    details: str = ""
    form: Format | None = None
    figure: Figure | None = None  # the same chart, for Markdown; one of the report's figures

    @cached_property
    def values(self) -> Column:
        return Column(self.axis, [row.estimate for row in self.rows], self.form)


@dataclass(frozen=True)
class Fold:
    """The page shows the blocks from here to the next fold on a click."""

    title: str


Block = Heading | Paragraph | Verdict | Answer | Bullets | Code | Table | Figure | Fold


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    blocks: Sequence[Block]
    folded: bool = False

    @property
    def parts(self) -> list[tuple[str, list[Block]]]:
        """The blocks that always show, under no title, and then those of each fold that has any."""
        parts: list[tuple[str, list[Block]]] = [("", [])]
        for block in self.blocks:
            if isinstance(block, Fold):
                parts.append((block.title, []))
            else:
                parts[-1][1].append(block)
        return [(title, blocks) for title, blocks in parts if blocks]

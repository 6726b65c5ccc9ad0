"""Figures as PNG and PDF, in one style and one width."""

import io
import warnings
from collections.abc import Sequence

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Sheet
from matplotlib.lines import Line2D
from matplotlib.ticker import AutoLocator, FuncFormatter, LogLocator, MaxNLocator, NullLocator, ScalarFormatter

from arcadelab.report.blocks import Figure, Key
from arcadelab.report.formats.font import font_families
from arcadelab.report.plots.drawing import wrapped
from arcadelab.report.wording import compact

WIDTH = 4.4  # inches: 9-point text still reads on a phone, and at 7 points in a column of a paper
DPI = 180
_PAD = 0.06
_HANDLE, _LINE = 0.24, 0.15  # of a legend, in inches
_STYLE = {
    "font.size": 9,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "text.parse_math": False,  # a $ in a name is a dollar
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.titley": 1.0,  # spares a search for the title's place at each drawing
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.5,
    "lines.markeredgewidth": 0.4,
    "pdf.fonttype": 42,  # many publishers refuse the default, Type 3
}


def figure_files(figure: Figure) -> dict[str, bytes]:
    """The contents of the figure's files, by suffix."""
    with matplotlib.style.context(["default", _STYLE, {"font.family": font_families()}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # it is drawn as a box, and the tables have the name
        sheet = _compose(figure)
        png, pdf = io.BytesIO(), io.BytesIO()
        sheet.savefig(png, format="png", metadata={"Software": None}, pil_kwargs={"compress_level": 3})
        sheet.savefig(pdf, format="pdf", metadata={"CreationDate": None, "Creator": None, "Producer": None})
    return {".png": png.getvalue(), ".pdf": pdf.getvalue()}


def _compose(figure: Figure) -> Sheet:
    """Measure the labels once and fit the sheet to them, which is far quicker than Matplotlib's layout engines."""
    sheet = Sheet((WIDTH, figure.height), dpi=DPI)
    renderer = FigureCanvasAgg(sheet).get_renderer()
    axes = sheet.add_axes((0, 0, 1, 1))
    figure.draw(axes)
    set_ticks(axes.xaxis)
    set_ticks(axes.yaxis)
    x_labels, y_labels = (axis.get_tightbbox(renderer) or axes.bbox for axis in (axes.xaxis, axes.yaxis))
    left, below = _PAD - y_labels.x0 / DPI, _PAD - x_labels.y0 / DPI
    if figure.legend:
        below += _add_legend(sheet, figure.legend) + _PAD
    width, height = WIDTH - left - 3 * _PAD, below + figure.height + 2 * _PAD
    sheet.set_size_inches(WIDTH, height)
    axes.set_position((left / WIDTH, below / height, width / WIDTH, figure.height / height))
    _pin_labels(axes, (x_labels.y0 / DPI / figure.height, y_labels.x0 / DPI / width))
    return sheet


def set_ticks(axis: Axis) -> None:
    if axis.get_scale() == "log":
        low, high = axis.get_view_interval()
        axis.set_major_locator(LogLocator(subs=_multiples_to_mark(low, high), numticks=7))
        axis.set_minor_locator(NullLocator())
    elif type(axis.get_major_locator()) is AutoLocator:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]))
    if axis.get_scale() == "log" or type(axis.get_major_formatter()) is ScalarFormatter:
        axis.set_major_formatter(FuncFormatter(lambda value, _: compact(value)))


def _multiples_to_mark(low: float, high: float) -> Sequence[int]:
    """Of each power of ten on a log scale."""
    if high > 100 * low:
        return (1,)
    return (1, 2, 5) if high > 3 * low else range(1, 10)


def _pin_labels(axes: Axes, outer_edges: tuple[float, float]) -> None:
    """Keep the axis labels where they were measured, so that no later drawing lays out the ticks again for them."""
    axes.xaxis.set_label_coords(0.5, outer_edges[0])
    axes.xaxis.label.set_verticalalignment("bottom")
    axes.yaxis.set_label_coords(outer_edges[1], 0.5)
    axes.yaxis.label.set_verticalalignment("top")


def _add_legend(sheet: Sheet, keys: Sequence[Key]) -> float:
    """Under the axes, where it hides no data. Returns its height in inches.

    Matplotlib's own legend lays itself out again for each format, which takes a fifth of a report's time.
    """
    inches = sheet.dpi_scale_trans
    labels = [sheet.text(0, 0, wrapped(key.label, 56), size=8, va="top", transform=inches) for key in keys]
    widths = [_HANDLE + 3 * _PAD + label.get_window_extent().width / DPI for label in labels]
    lines = [label.get_text().count("\n") + 1 for label in labels]
    for rows in range(1, len(keys) + 1):
        columns = [range(first, min(first + rows, len(keys))) for first in range(0, len(keys), rows)]
        column_widths = [max(widths[entry] for entry in column) for column in columns]
        if sum(column_widths) <= WIDTH:
            break
    height = _PAD + _LINE * max(sum(lines[entry] for entry in column) for column in columns)
    x = (WIDTH - sum(column_widths)) / 2 + _PAD
    for column, width in zip(columns, column_widths, strict=True):
        y = height
        for entry in column:
            labels[entry].set_position((x + _HANDLE + _PAD, y))
            handle = legend_handle(keys[entry])
            handle.set(data=([x, x + _HANDLE / 2, x + _HANDLE], [y - 0.055] * 3), markevery=[1], transform=inches)
            sheet.add_artist(handle)
            y -= _LINE * lines[entry]
        x += width
    return height


def legend_handle(key: Key) -> Line2D:
    colour, dashes, marker = key.style
    return Line2D([], [], color=colour, linestyle=dashes, marker=marker or "none", markersize=4.5, linewidth=1.3)

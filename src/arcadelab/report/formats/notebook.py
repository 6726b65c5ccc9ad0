"""Figures for the user to restyle. What they have set in Matplotlib's rcParams goes before our style."""

import io
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.colors import to_hex
from matplotlib.figure import Figure as Sheet

from arcadelab.report.blocks import Figure
from arcadelab.report.formats.pictures import legend_handle, set_ticks
from arcadelab.report.plots.drawing import wrapped
from arcadelab.report.styles import COLOURS, PALETTE

_STYLE: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.alpha": 0.3,
    "lines.markeredgewidth": 0.4,
    "legend.frameon": False,
    "legend.fontsize": "small",
}
_PANELS_ACROSS = 3


class NotebookSheet(Sheet):
    def _repr_png_(self) -> bytes:
        """Jupyter shows a plain figure only once pyplot has been used."""
        png = io.BytesIO()
        self.savefig(png, format="png")
        return png.getvalue()


def _is_changed(key: Any) -> bool:
    return bool(matplotlib.rcParams[key] != matplotlib.rcParamsDefault[key])


@contextmanager
def users_style() -> Iterator[None]:
    own = matplotlib.rcParams["axes.prop_cycle"].by_key().get("color") if _is_changed("axes.prop_cycle") else None
    token = PALETTE.set([to_hex(colour) for colour in own] if own else COLOURS)
    ours = {key: value for key, value in _STYLE.items() if not _is_changed(key)}
    try:
        with matplotlib.rc_context(ours | {"text.parse_math": False}):
            yield
    finally:
        PALETTE.reset(token)


def sheet_of(figures: Sequence[Figure]) -> Sheet:
    """A panel for each, under its title if there are several."""
    across = min(len(figures), _PANELS_ACROSS)
    down = math.ceil(len(figures) / across)
    size = (max(6.4, 4.8 * across), down * (max(each.height for each in figures) + 1.2))
    sheet = NotebookSheet(None if _is_changed("figure.figsize") and len(figures) == 1 else size, layout="constrained")
    for position, figure in enumerate(figures, 1):
        axes = sheet.add_subplot(down, across, position)
        figure.draw(axes)
        set_ticks(axes.xaxis)
        set_ticks(axes.yaxis)
        handles, labels = map(legend_handle, figure.legend), [wrapped(key.label, 40) for key in figure.legend]
        if len(figures) > 1:
            axes.set_title(wrapped(figure.title, 40))
        if labels and len(figures) > 1:
            axes.legend(list(handles), labels)
        elif labels:
            sheet.legend(list(handles), labels, loc="outside lower center", ncols=2)
    return sheet

"""A slim copy of Matplotlib's font.

Matplotlib cuts the full font down again for each PDF. With this copy a figure takes 0.31 CPU seconds, and 0.46 without
(the five main figures of compare-flappy-bird).
"""

import atexit
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib
from fontTools import subset
from matplotlib.font_manager import FontEntry, fontManager

_COMMON_CHARACTERS = [*range(0x20, 0x100), ord("\N{MINUS SIGN}"), ord("\N{HORIZONTAL ELLIPSIS}")]
_SLIM = "arcadelab figures"


@cache
def font_families() -> list[str]:
    """The slim font, then the full one for any other character."""
    options = subset.Options(legacy_kern=True, hinting=False)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=_COMMON_CHARACTERS)
    folder = TemporaryDirectory()
    atexit.register(folder.cleanup)
    path = str(Path(folder.name) / "slim.ttf")
    with subset.load_font(Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf", options) as font:
        subsetter.subset(font)
        subset.save_font(font, path, options)
    fontManager.ttflist.append(FontEntry(fname=path, name=_SLIM, weight=400, size="scalable"))
    return [_SLIM, "DejaVu Sans"]

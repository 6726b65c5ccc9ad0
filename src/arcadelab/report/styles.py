"""The colour, dashes and marker that stand for an agent throughout a report."""

from collections import Counter
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Literal, NamedTuple

from arcadelab.stats.contenders import Contender

# Okabe and Ito's colours for colour-blind readers, with Tol's indigo and wine in place of their black and a yellow too
# pale for lines. Black and grey are for reference lines.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#882255")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "p")
Dashes = Literal["-", "--", "-.", ":", ""]
DASHES: tuple[Dashes, ...] = ("-", "--", "-.", ":")


class Style(NamedTuple):
    colour: str
    dashes: Dashes = "-"
    marker: str = ""


BASELINE = Style("#777777", "--")
PALETTE: ContextVar[Sequence[str]] = ContextVar("palette", default=COLOURS)  # a notebook may have its own


def style_of(contender: Contender) -> Style:
    if contender.is_baseline:
        return BASELINE
    colours = PALETTE.get()
    turn, slot = divmod(contender.number, len(colours))
    return Style(colours[slot], DASHES[turn % len(DASHES)], MARKERS[(slot + turn) % len(MARKERS)])


def assign_numbers(groups: Sequence[Sequence[str]]) -> dict[str, int]:
    """A number per name. Names that meet in a group get different colours for as long as the colours last."""
    slots: dict[str, int] = {}
    numbers = {}
    anywhere: Counter[int] = Counter()
    rivals_of: dict[str, set[str]] = {}
    for group in dict.fromkeys(map(tuple, groups)):
        for name in group:
            rivals_of.setdefault(name, set()).update(group)
    for name, rivals in rivals_of.items():
        nearby = Counter(slots[other] for other in rivals if other in slots)
        slot = min(range(len(COLOURS)), key=lambda slot: (nearby[slot], anywhere[slot]))
        slots[name] = slot
        anywhere[slot] += 1
        numbers[name] = slot + nearby[slot] * len(COLOURS)
    return numbers

"""The colour, dashes and marker that stand for an agent throughout a report."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from arcadelab.stats.contenders import Contender

# Okabe and Ito's colours for colour-blind readers, with Tol's wine in place of a yellow too pale for lines.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#222222", "#882255")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "p")
Dashes = Literal["-", "--", "-.", ":", ""]
DASHES: tuple[Dashes, ...] = ("-", "--", "-.", ":")


class Style(NamedTuple):
    colour: str
    dashes: Dashes = "-"
    marker: str = ""


BASELINE = Style("#777777", "--")


def style_of(contender: Contender) -> Style:
    if contender.is_baseline:
        return BASELINE
    turn, slot = divmod(contender.number, len(COLOURS))
    return Style(COLOURS[slot], DASHES[turn % len(DASHES)], MARKERS[(slot + turn) % len(MARKERS)])


def assign_numbers(groups: Sequence[Sequence[str]]) -> dict[str, int]:
    """A number per name. Names that meet in a group get different colours for as long as the colours last."""
    slots: dict[str, int] = {}
    numbers = {}
    for name in dict.fromkeys(name for group in groups for name in group):
        rivals = {other for group in groups if name in group for other in group}
        nearby = Counter(slots[other] for other in rivals if other in slots)
        anywhere = Counter(slots.values())
        slot = min(range(len(COLOURS)), key=lambda slot: (nearby[slot], anywhere[slot]))
        slots[name] = slot
        numbers[name] = slot + nearby[slot] * len(COLOURS)
    return numbers

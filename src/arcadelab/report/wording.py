"""Numbers and names as a reader sees them."""

import json
import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.intervals import Estimate

MISSING = "\N{EN DASH}"
MINUS = "\N{MINUS SIGN}"
SCORE_AXIS = {"test": "Test score", "given": "Score", "evaluation": "Evaluation score", "training": "Training return"}
Format = Callable[[float], str]


def fixed_format(cells: Iterable[float | Estimate]) -> Format:
    """One precision for a set of numbers: three digits of the largest, and more if a typical interval needs them."""
    estimates = [cell if isinstance(cell, Estimate) else Estimate(cell, np.nan, np.nan) for cell in cells]
    largest = max((abs(number) for each in estimates for number in each if math.isfinite(number)), default=0) or 100
    if not 1e-4 <= largest < 1e10:
        return _scientific
    widths = [each.high - each.low for each in estimates if each.high - each.low > largest * 1e-6]
    scale = min(largest, 10 * np.median(widths)) if widths else largest
    decimals = max(0, 2 - math.floor(math.log10(scale)))
    return lambda value: f"{value:z,.{decimals}f}".replace("-", MINUS)


def _scientific(value: float) -> str:
    sign = MINUS if value < 0 else ""
    return f"{sign}{abs(value):.3g}"


def percent(value: float) -> str:
    """Only a rate of exactly 0 or 1 reads as 0% or 100%."""
    if 0 < value < 0.01 or 0.99 < value < 1:
        return f"{min(max(value, 0.001), 0.999):.1%}"
    return f"{value:.0%}"


def whole(value: float) -> str:
    return f"{value:z,.0f}".replace("-", MINUS)


def time_taken(seconds: float) -> str:
    if not math.isfinite(seconds):
        return MISSING
    amount, unit = (
        (seconds / 3600, "h") if seconds >= 5400 else (seconds / 60, "min") if seconds >= 60 else (seconds, "s")
    )
    return f"{amount:.1f} {unit}" if amount < 10 else f"{amount:.0f} {unit}"


def compact(value: float) -> str:
    """For the ticks of an axis: 0.25, 500, 20k, 1.5M."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if size <= abs(value) < 1e12:
            return compact(value / size) + suffix
    return f"{value:z.8g}".replace("e-0", "e-").replace("-", MINUS)


def spell(cell: float | Estimate, form: Format | None = None) -> str:
    """A number, followed by its interval in brackets if it has one."""
    form = form or fixed_format([cell])
    value, low, high = cell if isinstance(cell, Estimate) else (cell, np.nan, np.nan)
    if not math.isfinite(value):
        return MISSING
    return f"{form(value)} [{form(low)} to {form(high)}]" if math.isfinite(low) else form(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 4) -> str:
    """'a, b and c', or 'a, b, c and 5 others'."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def processor_suffix(comparison: Comparison, processor: str) -> str:
    """The end of the title of a table or figure of costs, where there is one for each kind of processor."""
    return f" on {processor or 'an unrecorded processor'}" if len(comparison.by_processor) > 1 else ""


def setting(value: Any) -> str:
    """A value much as a study file would spell it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)


def one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", " ", text)


def natural_order(name: str) -> list[Any]:
    """A sort key that puts size=20 before size=100."""
    parts = re.split(r"(\d+(?:\.\d+)?(?:e-\d+)?)", name)
    return [float(part) if index % 2 else part for index, part in enumerate(parts)]

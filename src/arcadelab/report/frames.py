"""Verdicts and the numbers behind them as DataFrames."""

from collections.abc import Iterable, Sequence

import pandas as pd

from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.pairs import Pair
from arcadelab.stats.pooling import Pooled

_INTERVAL = ["ci_low", "ci_high"]


def pairs_frame(pairs: Iterable[tuple[Comparison, Sequence[Pair]]]) -> pd.DataFrame:
    rows = [
        (comparison.title, pair.first.name, pair.second.name, *map(float, pair.difference), bool(pair.settled))
        for comparison, own in pairs
        for pair in own
    ]
    return pd.DataFrame(rows, columns=["game", "agent", "against", "difference", *_INTERVAL, "settled"])


def wanted_frame(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    rows = [(each.title, *wanted) for each in comparisons if each.race for wanted in each.race.wanted.items()]
    return pd.DataFrame(rows, columns=["game", "agent", "seeds"]).astype({"seeds": int})


def aggregates_frame(pooled: Pooled | None) -> pd.DataFrame:
    measures = pooled.measures if pooled and pooled.against_humans else {}
    rows = [(agent, measure, *estimate) for measure, own in measures.items() for agent, estimate in own.items()]
    return pd.DataFrame(rows, columns=["agent", "measure", "value", *_INTERVAL])


def improvement_frame(pooled: Pooled | None) -> pd.DataFrame:
    rows = [(*pair, *chance) for pair, chance in (pooled.improvement if pooled else {}).items()]
    return pd.DataFrame(rows, columns=["agent", "against", "probability", *_INTERVAL])

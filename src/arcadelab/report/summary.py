"""summary.csv: a row per game and agent."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from arcadelab.report.adapter import contenders_of
from arcadelab.report.formats.spreadsheet import to_csv
from arcadelab.results.reading import Results
from arcadelab.stats.contenders import Contender, processors_of


def summarize(results: Results) -> pd.DataFrame:
    """Scores and costs are means over the finished runs, which `seeds` counts. One seed gives no interval.

    CPU time and memory are empty for an agent whose runs trained on several kinds of processor.
    """
    return summary_of(contenders_of(results))


def summary_of(contenders: Sequence[Contender]) -> pd.DataFrame:
    rows = [_row(contender) for contender in contenders]
    return pd.DataFrame(rows).astype({"steps": "Int64", "parameters": "Int64"})


def summary_csv(summary: pd.DataFrame) -> bytes:
    return to_csv(summary).encode()


def _row(contender: Contender) -> dict[str, Any]:
    statuses = [run.status for run in contender.runs]
    return {
        "game": contender.game,
        "agent": contender.agent,
        "seeds": contender.seeds,
        "steps": np.round(contender.cost("steps").value),
        "mean": contender.score.value,
        "ci_low": contender.score.low,
        "ci_high": contender.score.high,
        "iqm": contender.iqm,
        "success_rate": contender.success.value,
        "cpu_seconds": contender.cost("cpu_seconds").value,
        "peak_rss_mb": contender.cost("peak_rss_mb").value,
        "success_ci_low": contender.success.low,
        "success_ci_high": contender.success.high,
        "worst_seed": contender.worst_score,
        "parameters": np.round(contender.cost("parameters").value),
        "failed": statuses.count("failed") + statuses.count("damaged"),
        "unfinished": statuses.count("running"),
        "processor": "; ".join(processors_of([contender])),
    }

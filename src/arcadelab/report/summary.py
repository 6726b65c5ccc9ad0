"""summary.csv: a row per game and agent."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from arcadelab.report.contenders import Contender, contenders_of
from arcadelab.report.formats.spreadsheet import to_csv
from arcadelab.results.files import atomic_write
from arcadelab.results.reading import Results
from arcadelab.stats.intervals import interquartile_mean


def summarize(results: Results) -> pd.DataFrame:
    """Scores and costs are means over the finished runs, which `seeds` counts. One seed gives no interval."""
    rows = [_row(contender) for contender in contenders_of(results)]
    return pd.DataFrame(rows).astype({"steps": "Int64", "parameters": "Int64"})


def write_summary(summary: pd.DataFrame, path: Path) -> None:
    with atomic_write(path, durable=False) as file:
        file.write(to_csv(summary).encode())


def _row(contender: Contender) -> dict[str, Any]:
    statuses = [run.status for run in contender.runs]
    return {
        "game": contender.game,
        "agent": contender.agent,
        "seeds": contender.seeds,
        "steps": np.round(contender.mean_cost("steps")),
        "mean": contender.score.value,
        "ci_low": contender.score.low,
        "ci_high": contender.score.high,
        "iqm": interquartile_mean(contender.scores),
        "success_rate": contender.success.value,
        "cpu_seconds": contender.mean_cost("cpu_seconds"),
        "peak_rss_mb": contender.mean_cost("peak_rss_mb"),
        "success_ci_low": contender.success.low,
        "success_ci_high": contender.success.high,
        "worst_seed": min(contender.scores, default=np.nan),
        "parameters": np.round(contender.mean_cost("parameters")),
        "failed": statuses.count("failed") + statuses.count("damaged"),
        "unfinished": statuses.count("running"),
    }

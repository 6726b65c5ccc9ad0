"""The CPU time of a report on 1,000 runs against that of one on 100."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from arcadelab.report.build import build_report
from arcadelab.results.reading import read_results
from benchmarks.timing import row

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from synthetic_runs import write_seeds

# Agents and seeds. More agents cost more than more seeds: they add figures and pairs to compare.
WARM_UP, SMALL, LARGE = (2, 2), (10, 10), (100, 10)


def _report_seconds(agents: int, seeds: int) -> float:
    rng = np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        out = Path(folder)
        for agent in range(agents):
            scores = rng.normal(100 + agent, 10, seeds)
            write_seeds(out, "maze", f"agent-{agent}", scores, noise=20, test_episodes=100, training_episodes=200)
        start = time.process_time()
        build_report(read_results([out]), out / "report")
        return time.process_time() - start


def measure() -> list[dict[str, Any]]:
    """Reading made-up runs and writing their whole report. The ratio is one of costs, so its target is a ceiling."""
    _, small, large = (_report_seconds(*size) for size in (WARM_UP, SMALL, LARGE))
    what = "Cost of a report on 1,000 runs against one on 100 (lower is better)"
    return [row(what, large, small, "CPU s", 10)]

"""The CPU time and peak memory of whole commands, from start to exit. Prints the table of docs/other-tools.md.

python benchmarks/large_tables.py
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

REPORT = ["-m", "arcadelab", "report"]
RACE = "import arcadelab; found = arcadelab.compare('scores.csv', seeds='auto'); found.verdicts, found.wanted"
# What is measured, the table's games, agents, seeds and steps, and Python's arguments.
CASES = [
    ("A report on our Frogger study: 4 agents x 3 seeds", None, [*REPORT, "STUDY", "--out", "report"]),
    ("A race's verdicts: 1,000 games x 6 agents x 20 seeds", (1000, 6, 20), ["-c", RACE]),
    ("A report on a million rows of curves: 50 games x 4 agents x 5 seeds", (50, 4, 5, 1000), [*REPORT, "scores.csv"]),
    ("A report on a million runs: 1,000 games x 10 agents x 100 seeds", (1000, 10, 100), [*REPORT, "scores.csv"]),
]
STUDY = Path(__file__).resolve().parents[1] / "results/reference/compare-frogger"


def write_table(path: Path, shape: tuple[int, ...]) -> None:
    index = pd.MultiIndex.from_product(list(map(range, shape)), names=["game", "agent", "seed", "step"][: len(shape)])
    scores = np.random.default_rng(0).normal(10 + 0.5 * index.get_level_values("agent"))
    pd.DataFrame({"score": scores}, index).to_csv(path)


def main() -> None:
    print("| What | CPU (s) | Peak memory (MB) |\n|---|--:|--:|")
    for what, shape, arguments in CASES:
        with TemporaryDirectory() as folder:
            if shape:
                write_table(Path(folder, "scores.csv"), shape)
            words = [str(STUDY) if word == "STUDY" else word for word in arguments]
            process = subprocess.Popen([sys.executable, *words], cwd=folder, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            assert status == 0
            print(f"| {what} | {usage.ru_utime + usage.ru_stime:.1f} | {usage.ru_maxrss / 1024:.0f} |", flush=True)


if __name__ == "__main__":
    main()

"""`make bench`: run benchmarks, each in a fresh process with one thread, and record them with the hardware."""

import json
import os
import subprocess
import sys
from datetime import date
from importlib import import_module
from pathlib import Path
from typing import Any

from arcadelab import machine
from arcadelab.workers.worker import ENVIRONMENT

DEFAULT = (
    *("space_env", "pixel_envs", "replay_memory", "dqn_speed", "frogger_speed", "checkpoint_cost", "two_workers"),
    *("report_scaling", "time_to_score", "frogger_equal_time", "cnn_speed", "cnn_peak", "mario_speed"),
    *("vector_step", "sbx_speed", "rltools_speed", "record_time", "quickstart_time"),
)
NAMES = (*DEFAULT, "cuda_speed")
RECORDS = Path(__file__).with_name("recorded")
PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
START, END = "<!-- make bench writes this table -->", "<!-- end of the table -->"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _line(name: str, row: dict[str, Any]) -> str:
    target, ceiling = row["target"], "lower is better" in row["what"]
    met = target is None or (row["ratio"] <= target if ceiling else row["ratio"] >= target)
    goal = "" if target is None else f"{'at most ' * ceiling}{target:g}{'' if met else ', **missed**'}"
    figures = (_figure(row["ours"]), _figure(row["peer"]), row["unit"], _figure(row["ratio"]), goal)
    return f"| `{name}` | {row['what']} | {' | '.join(figures)} |"


def _record(name: str) -> None:
    rows = import_module(f"benchmarks.{name}").measure()
    facts = {"command": f"make bench ARGS={name}", "date": str(date.today()), "hardware": machine.hardware()}
    RECORDS.mkdir(exist_ok=True)
    text = json.dumps(facts | {"versions": machine.versions(), "rows": rows}, indent=1)
    (RECORDS / f"{name}.json").write_text(text + "\n")
    print(*(_line(name, row) for row in rows), sep="\n")


def _write_page() -> None:
    paths = [path for name in NAMES if (path := RECORDS / f"{name}.json").exists()]
    lines = [_line(path.stem, row) for path in paths for row in json.loads(path.read_text())["rows"]]
    head = ["| Benchmark | What | Ours | Peer | Unit | Ratio | Target |", "|---|---|--:|--:|---|--:|--:|"]
    page = PAGE.read_text()
    PAGE.write_text("\n".join([page.partition(START)[0] + START, *head, *lines, END + page.partition(END)[2]]))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--here"]:
        _record(sys.argv[2])
    elif unknown := set(sys.argv[1:]) - {*NAMES, "page"}:
        sys.exit(f"Unknown benchmark {unknown.pop()}. Choose from: {', '.join(NAMES)}.")
    else:
        for each in sys.argv[1:] or DEFAULT:
            if each != "page":
                # The peers get the same thread and allocator settings as our workers.
                subprocess.run(
                    [sys.executable, "-m", "benchmarks", "--here", each], env=os.environ | ENVIRONMENT, check=True
                )
        _write_page()

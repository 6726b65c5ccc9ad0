"""Wall time of a study of equal runs, with two workers against one, and where the rest of a factor of 2 goes."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import first_release
from benchmarks.peers import ROOT
from benchmarks.timing import row, saving

STUDY = ["agents=[ppo]", "seeds=2", "steps=3e6"]


def _seconds(workers: int) -> tuple[float, float, float]:
    """Of the whole command, of a run, and outside the runs."""
    with TemporaryDirectory() as out:
        whole, runs = first_release.run(ROOT, "quickstart", Path(out), *STUDY, workers=workers)
    in_runs = runs.wall_seconds.sum() if workers == 1 else runs.wall_seconds.max()
    return whole, runs.wall_seconds.mean(), whole - in_runs


def measure() -> list[dict[str, Any]]:
    wholes, runs, outside = zip(_seconds(2), _seconds(1), strict=True)
    return [
        saving("Two workers against one: two `ppo` runs of 3M steps, the whole command", *wholes, "s", 1.8),
        row("Of that, one run (lower is better)", *runs, "s"),
        row("Of that, imports, the plan and the report (lower is better)", *outside, "s"),
    ]

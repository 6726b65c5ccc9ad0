"""`make quickstart` once installed, against the first release's."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from benchmarks import first_release
from benchmarks.peers import ROOT
from benchmarks.timing import row, saving


def measure() -> list[dict[str, Any]]:
    with first_release.checked_out() as old, TemporaryDirectory() as out:
        now, runs = first_release.run(ROOT, "quickstart", Path(out, "now"))
        before, earlier_runs = first_release.run(old, "quickstart", Path(out, "before"))
        (outcome,) = pd.read_csv(Path(out, "now/verdicts.csv")).outcome
    what = f"`make quickstart` against the first release's. Its study has changed, and its outcome is: {outcome}"
    peaks = (each.peak_rss_mb.max() for each in (runs, earlier_runs))
    return [
        saving(what, now, before, "s", 3),
        row("The peak memory of its largest run (lower is better)", *peaks, "MB", 1),
    ]

"""A run of `record-space-survival`, against the first release's. The report has the games that all its seeds win."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import first_release
from benchmarks.peers import ROOT
from benchmarks.timing import row, saving


def measure() -> list[dict[str, Any]]:
    with first_release.checked_out() as old, TemporaryDirectory() as out:
        now, before = (
            first_release.run(checkout, "record-space-survival", Path(out, name), "seeds=[15]")[1].iloc[0]
            for name, checkout in (("now", ROOT), ("before", old))
        )
    seconds = (run.cpu_seconds + run.evaluation_cpu_seconds for run in (now, before))
    what = "A run of `record-space-survival` with its evaluation, against the first release's (the settings differ)"
    return [
        saving(what, *seconds, "CPU s", 3),
        row("Its peak memory (lower is better)", now.peak_rss_mb, before.peak_rss_mb, "MB", 1),
    ]

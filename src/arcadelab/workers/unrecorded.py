"""Format 1 recorded no code or data. Whether its runs are from before an edit shows in how their models score now."""

import csv
import io
import math
from collections.abc import Iterable
from statistics import fmean, pvariance

from arcadelab.groups import grouped
from arcadelab.results.files import EVALUATIONS, MODEL
from arcadelab.results.identity import REPLAYED_SCORE, Change, identity_of
from arcadelab.results.storage import RunFiles
from arcadelab.study.job import Job

_MOST_GAMES = 30
_STANDARD_ERRORS = 4  # another processor or release may play other games, whose scores differ by chance
_replayed: dict[tuple[object, ...], list[Change]] = {}  # a command surveys its folder more than once


def unrecorded_edits(job: Job, runs: Iterable[RunFiles]) -> list[Change]:
    """One model of each agent among `runs` plays the job's game again."""
    if not job.game.sources.code and not job.game.sources.files:
        return []
    game = job.identity.of_game
    unrecorded = (run for run in runs if run.record.sources is None and run.record.status == "finished")
    playable = (run for run in unrecorded if run.size(MODEL) and not run.damage())
    of_this_game = (run for run in playable if not game.changes_since(identity_of(run.record).of_game))
    for run, *_ in grouped(of_this_game, lambda run: run.folder.parent):
        key = (run.folder.resolve(), (run.folder / MODEL).stat().st_mtime_ns, game.key)
        if key not in _replayed:
            _replayed[key] = _replay(job, run)
        if _replayed[key]:
            return _replayed[key]
    return []


def _replay(job: Job, run: RunFiles) -> list[Change]:
    from arcadelab.training.stored_runs import StoredRun  # it loads torch

    rows = csv.DictReader(io.StringIO(run.read(EVALUATIONS).decode(errors="replace")))
    before = [float(row["score"]) for row in rows if row["phase"] == "test"][:_MOST_GAMES]
    if not before:
        return []
    try:
        now = [row["score"] for row in StoredRun(run.folder).evaluate(len(before), job.game)]
    except Exception:  # such as observations of another shape
        return [Change(REPLAYED_SCORE, f"{fmean(before):.4g}", "none, since it cannot play")]
    chance = _STANDARD_ERRORS * math.sqrt((pvariance(before) + pvariance(now)) / len(before))
    if math.isclose(fmean(before), fmean(now), rel_tol=1e-3, abs_tol=chance):
        return []
    return [Change(REPLAYED_SCORE, f"{fmean(before):.4g}", f"{fmean(now):.4g}")]

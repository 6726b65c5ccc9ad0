"""The functions that `import arcadelab` offers."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from arcadelab.comparing import compare
from arcadelab.errors import InputError, suggest
from arcadelab.paths import user_path
from arcadelab.report.summary import summarize
from arcadelab.results.reading import read_results
from arcadelab.results.trials import studies_without_trials
from arcadelab.running.study import carry_out_plan
from arcadelab.study.plan import make_plan
from arcadelab.workers.runner import Flags, Observer, on_edit

__all__ = ["InputError", "compare", "load_policy", "load_results", "run_study"]

Table = Literal["summary", "runs", "evaluations", "training", "progress"]


class _Warner(Observer):
    def note(self, message: str) -> None:
        warnings.warn(message, RuntimeWarning, stacklevel=1)


def run_study(
    study: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    workers: int | None = None,
    overrides: Sequence[str] = (),
    scheduler: str | None = None,
    retrain: bool = False,
    harmless_edit: bool = False,
) -> pd.DataFrame:
    """Run a study, given by path, by name or as a dict, and return its summary. `overrides` are `--set` texts.

    After an edit, `retrain` sets the old runs aside, and `harmless_edit` keeps them in the study.
    Bad input raises InputError. A failed run gives a warning, and counts in the summary's column `failed`.
    """
    plan = make_plan(study, out, [overrides] if isinstance(overrides, str) else overrides)
    flags = Flags(workers, scheduler, on_edit(retrain=retrain, harmless_edit=harmless_edit))
    conclusion = carry_out_plan(plan, flags, _Warner())
    for job, outcome in conclusion.failures:
        warnings.warn(f"{job.label} failed: {outcome.message}", RuntimeWarning, stacklevel=2)
    return conclusion.summary


def load_results(dir: str | Path, table: Table = "summary") -> pd.DataFrame:
    """The runs at or below a folder.

    A row per game and agent (`summary`), per run (`runs`), per validation or test game (`evaluations`), per training
    game (`training`), or per line of the learner's log (`progress`).
    """
    tables = ("summary", "runs", "evaluations", "training", "progress")
    if table not in tables:
        raise InputError(f"table: '{table}' is unknown. {suggest(table, tables)}")
    folders = [user_path(dir)]
    results = read_results(studies_without_trials(folders) or folders)
    return summarize(results) if table == "summary" else getattr(results, table)


def load_policy(run_dir: str | Path, *, trust: bool = False, harmless_edit: bool = False) -> Any:
    """A finished run's policy. Its `predict` takes the game's unscaled observations.

    For a game with `pixels: true`, those are the observations of `PixelPipeline` with the run's settings.
    Nothing is unpickled or imported without `trust`, which an agent or a network of the user's needs.
    """
    from arcadelab.training import stored_runs

    return stored_runs.load_policy(run_dir, trust=trust, harmless_edit=harmless_edit)

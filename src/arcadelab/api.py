"""The functions that `import arcadelab` offers."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from arcadelab.errors import InputError, suggest
from arcadelab.paths import user_path
from arcadelab.report.claim_table import JudgedClaim, judge_claims
from arcadelab.report.summary import summarize, write_summary
from arcadelab.results.claims import write_claims
from arcadelab.results.files import REPORT, SUMMARY
from arcadelab.results.locks import locked
from arcadelab.results.reading import read_results
from arcadelab.results.record import find_runs
from arcadelab.results.trials import studies_without_trials
from arcadelab.study.job import Job, Outcome
from arcadelab.study.plan import Plan, make_plan
from arcadelab.workers.reuse import reuse_runs
from arcadelab.workers.runner import Observer, run_jobs

__all__ = ["InputError", "load_policy", "load_results", "run_study"]

Table = Literal["summary", "runs", "evaluations", "training", "progress"]


@dataclass(frozen=True)
class Conclusion:
    summary: pd.DataFrame
    verdicts: list[str]
    failures: list[tuple[Job, Outcome]]
    claims: Sequence[JudgedClaim] = ()


def carry_out_plan(plan: Plan, workers: int | None, scheduler: str | None, observer: Observer) -> Conclusion:
    """Run what is left of a plan, and write its summary and report."""
    with locked(plan.out):
        write_claims(plan.out, plan.claims)
        reused = reuse_runs(plan.jobs, plan.study.reuse)
        if plan.study.reuse:
            observer.reused(reused, plan.study.reuse)
        failures = run_jobs(plan.jobs, workers, scheduler, observer)
        if not find_runs(plan.out):  # on a full disk not even a failure can be stored
            return Conclusion(pd.DataFrame(), [], failures)
        from arcadelab.report.build import build_report

        results = read_results([plan.out])
        if (others := len(results.each) - len(plan.jobs)) > 0:
            observer.note(f"The summary and report also cover the earlier runs in {plan.out}: {others} more.")
        summary = summarize(results)
        write_summary(summary, plan.out / SUMMARY)
        claims = judge_claims(results)
        return Conclusion(summary, build_report(results, plan.out / REPORT, claims=claims), failures, claims)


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
) -> pd.DataFrame:
    """Run a study, given by path, by name or as a dict, and return its summary. `overrides` are `--set` texts.

    Bad input raises InputError. A failed run gives a warning, and counts in the summary's column `failed`.
    """
    plan = make_plan(study, out, [overrides] if isinstance(overrides, str) else overrides)
    conclusion = carry_out_plan(plan, workers, scheduler, _Warner())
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


def load_policy(run_dir: str | Path) -> Any:
    """A finished run's policy. Its `predict` takes the game's unscaled observations. Nothing is unpickled.

    For a game with `pixels: true`, those are the observations of `PixelPipeline` with the run's settings.
    """
    from arcadelab.training import stored_runs

    return stored_runs.load_policy(run_dir)

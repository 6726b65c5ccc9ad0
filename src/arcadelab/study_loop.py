"""A study from its plan to its report: the one place that joins the workers and the statistics."""

import filecmp
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from arcadelab.errors import InputError
from arcadelab.report.build import build_report, check_report_folder
from arcadelab.report.claim_table import JudgedClaim, judge_claims
from arcadelab.report.summary import summarize, summary_csv
from arcadelab.results.files import CLAIMS, REPORT, STUDY_RUNS, SUMMARY
from arcadelab.results.folder import OutputFolder
from arcadelab.results.locks import locked
from arcadelab.results.membership import Membership, contents_of, read_membership
from arcadelab.results.reading import read_results
from arcadelab.results.searches import SEARCH
from arcadelab.results.storage import find_runs
from arcadelab.results.stored_claims import claims_json
from arcadelab.study.job import Job
from arcadelab.study.plan import Plan
from arcadelab.workers.backlog import Backlog, OnEdit
from arcadelab.workers.runner import Failure, Flags, Observer, pool_for, prepare, run_jobs


@dataclass(frozen=True)
class Conclusion:
    failures: list[Failure]
    summary: pd.DataFrame = field(default_factory=pd.DataFrame)
    verdicts: list[str] = field(default_factory=list)
    claims: Sequence[JudgedClaim] = ()


def survey(plan: Plan, on_edit: OnEdit = "refuse") -> Backlog:
    """Raises every InputError that the output folder gives cause for, and changes nothing."""
    _refuse_another_study(plan)
    backlog = Backlog(plan.jobs, plan.out, plan.study.reuse, on_edit)
    _study_folder(plan.out).check([STUDY_RUNS, CLAIMS, SUMMARY])
    check_report_folder(plan.out / REPORT)
    return backlog


def train_plan(plan: Plan, flags: Flags, observer: Observer) -> list[Failure]:
    """Carry out what is left of a plan."""
    with pool_for(survey(plan, flags.on_edit).pending, flags, observer) as pool, locked(plan.out):
        backlog = survey(plan, flags.on_edit)  # another command may have been at work until now
        _write_membership(plan, plan.jobs, ended=False)
        pending = prepare(backlog, observer)
        failures = run_jobs(pending, len(plan.jobs) - len(pending), pool, observer)
        _write_membership(plan, plan.jobs, ended=True)
    return failures


def carry_out_plan(plan: Plan, flags: Flags, observer: Observer) -> Conclusion:
    """Carry out what is left of a plan, and write its summary and report."""
    failures = train_plan(plan, flags, observer)
    with locked(plan.out):
        if not contents_of(plan.out).members:  # on a full disk not even a failure can be stored
            return Conclusion(failures)
        results = read_results([plan.out])
        observer.kept(results.others)
        summary = summarize(results)
        _study_folder(plan.out).write({SUMMARY: summary_csv(summary)})
        claims = judge_claims(results)
        verdicts = build_report(results, plan.out / REPORT, progress=observer.drawing, claims=claims)
        return Conclusion(failures, summary, verdicts, claims)


def _study_folder(out: Path) -> OutputFolder:
    has_runs = (out / "runs").is_dir() and bool(find_runs(out / "runs"))
    return OutputFolder(out, "study", from_format_1=[SUMMARY, CLAIMS] if has_runs else [])


def _refuse_another_study(plan: Plan) -> None:
    """A study's file that is gone was renamed or moved. One that is still there is another study."""
    if os.path.exists(plan.out / SEARCH):  # noqa: PTH110 (Path.exists raises on an overlong name)
        raise InputError(f"{plan.out}: holds a search. Give this study its own name, or choose another --out.")
    membership = read_membership(plan.out)
    if membership is None or not membership.source or not (plan.file or plan.adds_to_its_folder):
        return
    earlier = (plan.out / membership.source).resolve()
    if earlier.is_file() and not (plan.file and filecmp.cmp(earlier, plan.file, shallow=False)):
        raise InputError(f"{plan.out}: holds the study {earlier}. Give this one its own name, or choose another --out.")


def _write_membership(plan: Plan, jobs: Sequence[Job], *, ended: bool) -> None:
    runs = [job.folder.relative_to(plan.out).as_posix() for job in jobs]
    if plan.adds_to_its_folder:
        earlier = (run.folder.relative_to(plan.out).as_posix() for run in contents_of(plan.out).members)
        runs = list(dict.fromkeys([*earlier, *runs]))
    membership = Membership(source=_path_from(plan.out, plan.file) if plan.file else "", runs=runs, ended=ended)
    claims = {CLAIMS: claims_json(plan.claims)} if plan.claims else {}
    _study_folder(plan.out).write({STUDY_RUNS: membership.to_json(), **claims}, remove=[CLAIMS])


def _path_from(folder: Path, file: Path) -> str:
    """Relative, so that it holds in a copy of the project. Two drives of Windows have no such path."""
    start, end = folder.resolve(), file.resolve()
    return Path(os.path.relpath(end, start) if start.anchor == end.anchor else end).as_posix()

"""A study's output folder: what it already holds, and the list of the runs that count in it."""

import filecmp
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from arcadelab.errors import InputError
from arcadelab.report.build import check_report_folder
from arcadelab.results.files import CLAIMS, REPORT, STUDY_RUNS, SUMMARY, VERDICTS
from arcadelab.results.folder import OutputFolder
from arcadelab.results.membership import Membership, Settling, contents_of, read_membership
from arcadelab.results.searches import SEARCH
from arcadelab.results.storage import find_runs
from arcadelab.results.stored_claims import claims_json
from arcadelab.study.job import Job
from arcadelab.study.plan import Plan
from arcadelab.workers.backlog import Backlog, OnEdit


def survey(plan: Plan, on_edit: OnEdit = "refuse") -> Backlog:
    """Raises every InputError that the output folder gives cause for, and changes nothing."""
    _refuse_another_study(plan)
    backlog = Backlog(plan.jobs, plan.out, plan.study.reuse, on_edit)
    study_folder(plan.out).check([STUDY_RUNS, CLAIMS, SUMMARY, VERDICTS])
    check_report_folder(plan.out / REPORT)
    return backlog


def study_folder(out: Path) -> OutputFolder:
    is_of_format_1 = not os.path.exists(out / STUDY_RUNS) and (out / "runs").is_dir() and bool(find_runs(out / "runs"))  # noqa: PTH110
    return OutputFolder(out, "study", from_format_1=[SUMMARY, CLAIMS] if is_of_format_1 else [])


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


class RunList:
    """Writes study-runs.json, and with it the study's claims. The caller holds the folder."""

    def __init__(self, plan: Plan, backlog: Backlog) -> None:
        self._plan, self._written = plan, b""
        earlier = read_membership(plan.out) or Membership(runs=self._held(), ended=(plan.out / SUMMARY).is_file())
        self._kept = self._held() if plan.adds_to_its_folder else []
        self.ahead = {plan.out / run for run in earlier.ahead}
        # One seed gives no verdict, and one on runs from before an edit says nothing of the new ones.
        counts = Counter(map(_contender, earlier.runs if earlier.ended else ()))
        seen = {contender: count for contender, count in counts.items() if count > 1} | earlier.verdict_seen_at
        stale = self._paths(item.job.folder for item in backlog.items if item.found.state == "stale")
        self._seen = {contender: seen[contender] for contender in sorted(seen.keys() - set(map(_contender, stale)))}

    def _paths(self, folders: Iterable[Path]) -> list[str]:
        return [folder.relative_to(self._plan.out).as_posix() for folder in folders]

    def _held(self) -> list[str]:
        folders = (run.folder for run in contents_of(self._plan.out).members)
        return self._paths(folder for folder in folders if folder.is_relative_to(self._plan.out / "runs"))

    def write(self, jobs: Sequence[Job], *, ended: bool) -> None:
        plan, settle = self._plan, self._plan.study.settling
        membership = Membership(
            source=_path_from(plan.out, plan.file) if plan.file else "",
            runs=list(dict.fromkeys([*self._kept, *self._paths(job.folder for job in jobs)])),
            ended=ended,
            settle=settle and Settling(**settle.model_dump()),
            ahead=sorted(self._paths(self.ahead)),
            verdict_seen_at=self._seen,
        )
        if membership.to_json() != self._written:
            self._written = membership.to_json()
            claims = {CLAIMS: claims_json(plan.claims)} if plan.claims else {}
            study_folder(plan.out).write({STUDY_RUNS: self._written, **claims}, remove=[CLAIMS])


def _contender(run: str) -> str:
    return str(PurePosixPath(run).parent)


def _path_from(folder: Path, file: Path) -> str:
    """Relative, so that it holds in a copy of the project. Two drives of Windows have no such path."""
    start, end = folder.resolve(), file.resolve()
    return Path(os.path.relpath(end, start) if start.anchor == end.anchor else end).as_posix()

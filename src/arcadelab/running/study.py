"""Carrying out a plan, and concluding from its runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import pandas as pd

from arcadelab.report.adapter import comparisons_of
from arcadelab.report.build import build_report
from arcadelab.report.claim_table import JudgedClaim, judge_claims
from arcadelab.report.formats.spreadsheet import to_csv
from arcadelab.report.summary import summarize, summary_csv
from arcadelab.report.verdicts import verdict_table
from arcadelab.results.files import REPORT, SUMMARY, VERDICTS
from arcadelab.results.locks import locked
from arcadelab.results.membership import contents_of
from arcadelab.results.reading import read_results
from arcadelab.running.racing import Racing
from arcadelab.running.run_list import RunList, study_folder, survey
from arcadelab.study.plan import Plan
from arcadelab.workers.pacing import paced
from arcadelab.workers.runner import Failure, Flags, Observer, pool_for, prepare, run_jobs


@dataclass(frozen=True)
class Conclusion:
    failures: list[Failure]
    summary: pd.DataFrame = field(default_factory=pd.DataFrame)
    verdicts: list[str] = field(default_factory=list)
    claims: Sequence[JudgedClaim] = ()


Announce = Callable[[Conclusion], None]


def carry_out_plan(plan: Plan, flags: Flags, observer: Observer, announce: Announce | None = None) -> Conclusion:
    """Carry out what is left of a plan, and write its summary, verdicts and report.

    `announce` gets the conclusion before the report is drawn.
    """
    with pool_for(survey(plan, flags.on_edit).pending, flags, observer) as pool, locked(plan.out):
        backlog = survey(plan, flags.on_edit)  # another command may have been at work until now
        if any(job.budget.lacks_steps for job in plan.jobs):
            plan = paced(plan, backlog, pool, observer)
            backlog = survey(plan, flags.on_edit)
        run_list = RunList(plan, backlog)
        if plan.study.settling:
            failures = Racing(plan, prepare(backlog, observer), run_list, observer).run(pool)
        else:
            run_list.ahead.clear()  # what a stopped race ran ahead would otherwise stay out of every table
            run_list.write(plan.jobs, ended=False)
            pending = prepare(backlog, observer)
            failures = run_jobs(pending, len(plan.jobs) - len(pending), pool, observer)
            run_list.write(plan.jobs, ended=True)
        return _conclude(plan, failures, observer, announce)


def _conclude(plan: Plan, failures: list[Failure], observer: Observer, announce: Announce | None) -> Conclusion:
    if not contents_of(plan.out).members:  # on a full disk not even a failure can be stored
        return Conclusion(failures)
    results = read_results([plan.out])
    observer.kept(results.others)
    summary, claims = summarize(results), judge_claims(results)
    verdicts = verdict_table(comparisons_of(results))
    study_folder(plan.out).write({SUMMARY: summary_csv(summary), VERDICTS: to_csv(verdicts).encode()})
    conclusion = Conclusion(failures, summary, verdicts["text"].tolist(), claims)
    if announce:
        announce(conclusion)
    build_report(results, plan.out / REPORT, progress=observer.drawing, claims=claims)
    return conclusion

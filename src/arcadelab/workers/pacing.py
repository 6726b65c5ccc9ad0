"""Giving each contender with a budget of CPU time its number of steps: once, and the same for all its seeds."""

from dataclasses import replace

from arcadelab.errors import InputError
from arcadelab.results.files import RECORD
from arcadelab.results.storage import RunFiles
from arcadelab.results.stored_claims import Names
from arcadelab.study.job import Job
from arcadelab.study.plan import Plan
from arcadelab.workers.backlog import Backlog, discard_run
from arcadelab.workers.pools import Pool
from arcadelab.workers.runner import Observer, collect

_PILOTS = ".pilots"


def paced(plan: Plan, backlog: Backlog, pool: Pool | None, observer: Observer) -> Plan:
    """A contender keeps the steps that any of its runs has. The others are timed. The caller holds the folder."""
    steps: dict[Names, int] = {}
    for item in backlog.items:
        if item.found.can_go_on and (stored := (item.source or RunFiles(item.job.folder)).record.budget.steps):
            steps.setdefault(item.job.names, stored)
    untimed = {job.names: job for job in reversed(plan.jobs) if job.budget.lacks_steps and job.names not in steps}
    if untimed and pool:
        observer.note("Timing each agent for a few seconds, to turn cpu_seconds into steps.")
        steps |= _timed(plan, list(untimed.values()), pool)
    jobs = [
        replace(job, budget=job.budget.with_steps(steps[job.names])) if job.budget.lacks_steps else job
        for job in plan.jobs
    ]
    return replace(plan, jobs=jobs)


def _timed(plan: Plan, jobs: list[Job], pool: Pool) -> dict[Names, int]:
    pilots = [replace(job, folder=plan.out / _PILOTS / str(number)) for number, job in enumerate(jobs)]
    futures, steps, faults = {pool.submit(job): job for job in pilots}, {}, []
    while futures:
        for job, outcome in collect(futures, Observer()):
            if outcome.steps:
                steps[job.names] = outcome.steps
                discard_run(job.folder)
            else:
                (job.folder / RECORD).unlink(missing_ok=True)  # or it would count as a failed run of the study
                faults.append(f"{job.label}: cpu_seconds: it could not be timed, in {job.folder}: {outcome.message}")
    if faults:
        raise InputError(faults[0])
    return steps

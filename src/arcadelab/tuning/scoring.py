"""From the validation games of a trial's runs to its curve, its value and its cost."""

import math
from collections.abc import Sequence
from statistics import fmean

from arcadelab.results.files import RECORD
from arcadelab.results.record import RunRecord, read_record
from arcadelab.results.searches import Curve
from arcadelab.results.trials import validation_curve
from arcadelab.study.job import Job
from arcadelab.study.schema import DEFAULT_VALIDATIONS

_MOST_MARKS = 100


def marks_of(job: Job) -> list[int]:
    """The steps at which validations fall due. Runs reach them at the end of a rollout, so each a little later."""
    steps, every = job.budget.steps or 0, job.evaluation.every
    if every is None:
        return sorted({math.ceil(steps * part / DEFAULT_VALIDATIONS) for part in range(1, DEFAULT_VALIDATIONS + 1)})
    stride = every * math.ceil(steps / every / _MOST_MARKS)
    return [*range(stride, steps, stride), steps]


def mean_curve(jobs: Sequence[Job]) -> Curve:
    """The mean over the seeds, at each mark that all of them have reached with a finite score."""
    runs, curve = [validation_curve(job.folder) for job in jobs], []
    for mark in marks_of(jobs[0]):
        scores = [next((score for step, score in run if step >= mark), math.nan) for run in runs]
        if not all(map(math.isfinite, scores)):
            break
        curve.append((mark, fmean(scores)))
    return curve


def value_of(curve: Curve, objective: str) -> float:
    return curve[-1][1] if objective == "final" else fmean(score for _, score in curve)


def _records(jobs: Sequence[Job]) -> list[RunRecord]:
    return [read_record(job.folder) for job in jobs if (job.folder / RECORD).exists()]


def cpu_seconds_of(jobs: Sequence[Job]) -> float:
    return round(sum(record.cpu_seconds + record.evaluation_cpu_seconds for record in _records(jobs)), 3)


def cost_of(jobs: Sequence[Job], cost: str) -> float:
    return fmean(getattr(record, cost) for record in _records(jobs))

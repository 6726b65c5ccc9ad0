"""A pool whose runs take no time: their scores follow from their settings, and go through the real writers."""

import math
from concurrent.futures import Future

import pytest

from arcadelab.report import build
from arcadelab.report.tuning import sections as tuning
from arcadelab.results.files import CHECKPOINTS, RECORD
from arcadelab.results.logs import RunLogs
from arcadelab.results.record import read_record, write_record
from arcadelab.study.job import Outcome
from arcadelab.tuning.plan import plan_search
from arcadelab.tuning.search import carry_out_search
from arcadelab.workers import runner

SEARCH = {
    "game": "CartPole-v1",
    "agent": {"agent": "ddqn", "learning_rate": 1e-4, "learning_starts": 100, "recipe": False},
    "steps": 1000,
    "trials": 6,
    "seeds": 1,
    "pruner": "none",
    "evaluation": {"episodes": 2, "test_episodes": 2},
    "space": {"learning_rate": {"low": 1e-5, "high": 1e-1, "log": True}},
    "confirm": {"top": 2, "seeds": 3},
}


def peaked(job, phase):
    """100 at a learning rate of 1e-2, and 20 less for each factor of ten away from it."""
    return 100 - 20 * abs(math.log10(job.agent.settings.learning_rate) + 2) + job.seed % 10


class Lab:
    """`skill(job, phase)` is the score at the end of training, or an Outcome. Scores rise linearly to it."""

    def __init__(self, out):
        self.out, self.skill, self.size = out, peaked, 1
        self.submitted, self.notes, self.sections = [], [], []
        self.steps_trained, self.stop = 0, None

    def plan(self, overrides=(), **changes):
        search = {key: value for key, value in (SEARCH | changes).items() if value is not None}
        return plan_search(search, self.out, overrides)

    def search(self, overrides=(), on_edit="refuse", **changes):
        observer = runner.Observer()
        observer.note = self.notes.append
        return carry_out_search(self.plan(overrides, **changes), runner.Flags(on_edit=on_edit), observer)

    def stop_after(self, jobs, error):
        """The command ends with this error once that many more jobs have been carried out."""
        self.stop = (len(self.submitted) + jobs, error)

    @property
    def trial_jobs(self):
        return [job for job in self.submitted if not job.test]

    def submit(self, job):
        self.submitted.append(job)
        future = Future()
        future.set_result(self._run(job))
        if self.stop and self.stop[0] == len(self.submitted):
            raise self.stop[1]
        return future

    def close(self):
        pass

    def _run(self, job):
        if isinstance(skill := self.skill(job, "validation"), Outcome):
            return skill
        budget = job.budget.steps
        every = job.evaluation.every or budget // 10
        before = read_record(job.folder).steps if (job.folder / RECORD).exists() else 0
        marks = [*range(0, budget, every), budget]
        reached = next(mark for mark in marks if mark > before and mark >= (job.pause_at or budget))
        self.steps_trained += (reached - before) * (not job.test)
        games = [
            ("validation", mark, skill * mark / budget, job.evaluation.episodes) for mark in marks if mark <= reached
        ]
        if job.test:
            games.append(("test", budget, self.skill(job, "test"), job.evaluation.test_episodes))
        (job.folder / CHECKPOINTS).mkdir(parents=True, exist_ok=True)
        logs = RunLogs(job.folder)
        logs.rewind()
        logs.evaluations.append(
            {"phase": phase, "step": step, "episode": episode, "score": score, "reward": score, "length": 10}
            | {"cpu_seconds": step / 100}
            for phase, step, score, count in games
            for episode in range(count)
        )
        cost = reached / 100 * getattr(job.agent.settings, "batch_size", 128) / 128
        status = "finished" if reached == budget else "running"
        facts = {"status": status, "steps": reached, "cpu_seconds": cost, "peak_rss_mb": 300.0}
        write_record(job.folder, job.record.model_copy(update=facts), durable=False)
        return Outcome("finished" if reached == budget else "paused")


@pytest.fixture
def lab(tmp_path, monkeypatch):
    lab = Lab(tmp_path / "out")
    monkeypatch.setattr(runner, "LocalPool", lambda size: lab)
    # Drawing is most of the time that a report takes, and test_report.py covers it.
    monkeypatch.setattr(build, "write_sections", lambda *_: None)
    monkeypatch.setattr(tuning, "write_sections", lambda title, sections, *_: setattr(lab, "sections", sections))
    return lab

import json
import shutil

import pytest
from helpers import QUICK, assert_same_run, command, finish, one_job, record_of, write_study

from arcadelab.exporting import export_runs
from arcadelab.study.plan import make_plan
from arcadelab.workers.backlog import Backlog
from arcadelab.workers.stored_state import is_finished

AGENT = {"agent": "ddqn", "learning_starts": 64}
RUN = "runs/CartPole-v1/ddqn/seed-0"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    out = tmp_path_factory.mktemp("first")
    finish(one_job(out, "CartPole-v1", AGENT, steps=400, name="first"))
    return out


def jobs(out, game="CartPole-v1", agent=AGENT, **study):
    return make_plan({**QUICK, "name": "second", "games": [game], "agents": [agent], "steps": 400, **study}, out).jobs


def reused(jobs, *folders):
    """The state of each run that would be taken from the folders."""
    backlog = Backlog(jobs, jobs[0].folder.parents[3], list(map(str, folders)))
    return [item.found.state for item in backlog.items if item.is_reused]


@pytest.mark.slow
def test_a_reused_run_equals_a_trained_one_and_takes_its_new_names(trained, tmp_path):
    game, agent = {"name": "pole", "game": "CartPole-v1"}, {**AGENT, "name": "control"}
    (job,) = jobs(tmp_path / "reused", game, agent)
    assert Backlog([job], tmp_path / "reused", [str(trained), str(tmp_path / "not run yet")]).prepare() == []
    assert is_finished(job)
    assert_same_run(job.folder, finish(one_job(tmp_path / "afresh", game, agent, steps=400)))
    record = record_of(job.folder)
    assert (record["game"]["name"], record["agent"]["name"]) == ("pole", "control")
    assert (record["context"]["study"], record["context"]["reused_from"]) == ("second", "first")
    assert reused([job], trained) == []


@pytest.mark.parametrize(
    "change",
    [
        {"steps": 401},
        {"seeds": [1]},
        {"agent": {**AGENT, "gamma": 0.9}},
        {"agent": {**AGENT, "agent": "dqn"}},
        {"game": {"game": "CartPole-v1", "reward_scale": 2}},
        {"evaluation": {**QUICK["evaluation"], "max_steps": 21}},
    ],
    ids=str,
)
def test_a_run_that_differs_in_any_setting_is_not_reused(trained, tmp_path, change):
    assert reused(jobs(tmp_path, **change), trained) == []


def test_another_test_needs_the_model_and_tables_serve_as_folders_do(trained, tmp_path):
    more = jobs(tmp_path / "out", evaluation={**QUICK["evaluation"], "test_episodes": 4})
    assert reused(more, trained) == ["untested"]
    export_runs(trained, tmp_path / "tables", in_tables=True)
    assert reused(more, tmp_path / "tables") == []
    (job,) = jobs(tmp_path / "out")
    Backlog([job], tmp_path / "out", [str(tmp_path / "tables")]).prepare()
    assert is_finished(job)
    assert (job.folder / "evaluations.csv").read_bytes() == (trained / RUN / "evaluations.csv").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("native", [False, True])
def test_a_run_says_what_precision_it_had_and_is_reused_only_where_that_is_the_same(tmp_path, monkeypatch, native):
    agent = AGENT | {"precision": "bfloat16"}
    monkeypatch.setattr("arcadelab.agents.build.has_native_bfloat16", lambda device: native)
    first = one_job(tmp_path / "first", "CartPole-v1", agent, steps=400)
    assert record_of(finish(first))["agent"]["precision"] == ("bfloat16" if native else "float32")
    assert reused(jobs(tmp_path / "out", agent=agent), tmp_path / "first") == ["finished"]
    monkeypatch.setattr("arcadelab.agents.build.has_native_bfloat16", lambda device: not native)
    assert reused(jobs(tmp_path / "out", agent=agent), tmp_path / "first") == []
    assert is_finished(first)


@pytest.mark.parametrize("fault", ["unfinished", "cut", "unreadable", "trial"])
def test_only_whole_tested_runs_are_reused(trained, tmp_path, fault):
    source = tmp_path / "source"
    run = shutil.copytree(trained / RUN, source / ("trials/ddqn/trial-0/seed-0" if fault == "trial" else RUN))
    name, text = {
        "unfinished": (run / "run.json", json.dumps(record_of(run) | {"status": "running"})),
        "cut": (run / "evaluations.csv", "phase"),
        "unreadable": (run / "run.json", "{"),
        "trial": (source / "search.json", "{}"),
    }[fault]
    name.write_text(text)
    assert reused(jobs(tmp_path / "out"), source) == []


@pytest.mark.slow
def test_the_command_says_what_it_reuses_and_so_does_the_report(trained, tmp_path):
    study = write_study(tmp_path, games="CartPole-v1", agents=[AGENT], steps=400, reuse=str(trained))
    assert "1 to reuse" in command("run", study, "--dry-run", cwd=tmp_path).stdout
    assert not (tmp_path / "results").exists()
    assert "Every run is finished already" in command("run", study, cwd=tmp_path).stdout
    assert "1 run came from first" in (tmp_path / "results/study/report/report.md").read_text()

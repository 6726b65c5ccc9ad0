import json
import shutil
import zipfile

import numpy as np
import pytest
from running import QUICK, assert_same_run, command, finish, log_of, one_job, record_of, write_study
from synthetic_runs import write_run

import arcadelab
from arcadelab.errors import InputError
from arcadelab.study.plan import make_plan
from arcadelab.training.exporting import export_runs
from arcadelab.training.stored_runs import StoredRun
from arcadelab.workers.existing import state_of
from arcadelab.workers.reuse import reusable, reuse_runs

AGENT = {"agent": "ddqn", "learning_starts": 64}
RUN = "runs/CartPole-v1/ddqn/seed-0"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    out = tmp_path_factory.mktemp("first")
    finish(one_job(out, "CartPole-v1", AGENT, steps=400, name="first"))
    return out


def jobs(out, game="CartPole-v1", agent=AGENT, **study):
    return make_plan({**QUICK, "name": "second", "games": [game], "agents": [agent], "steps": 400, **study}, out).jobs


def test_a_reused_run_equals_a_trained_one_and_takes_its_new_names(trained, tmp_path):
    game, agent = {"name": "pole", "game": "CartPole-v1"}, {**AGENT, "name": "control"}
    (job,) = jobs(tmp_path / "reused", game, agent)
    assert reuse_runs([job], [str(trained), str(tmp_path / "not run yet")]) == 1
    assert state_of(job) == "finished"
    assert_same_run(job.folder, finish(one_job(tmp_path / "afresh", game, agent, steps=400)))
    record = record_of(job.folder)
    assert (record["game"]["name"], record["agent"]["name"]) == ("pole", "control")
    assert (record["context"]["study"], record["context"]["reused_from"]) == ("second", "first")
    assert reuse_runs([job], [str(trained)]) == 0


@pytest.mark.parametrize(
    "change",
    [
        {"steps": 401},
        {"seeds": [1]},
        {"agent": {**AGENT, "gamma": 0.9}},
        {"agent": {**AGENT, "agent": "dqn"}},
        {"game": {"game": "CartPole-v1", "reward_scale": 2}},
        {"evaluation": {**QUICK["evaluation"], "test_episodes": 4}},
    ],
    ids=str,
)
def test_a_run_that_differs_in_any_setting_is_not_reused(trained, tmp_path, change):
    assert reusable(jobs(tmp_path, **change), [str(trained)]) == {}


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
    assert reusable(jobs(tmp_path / "out"), [str(source)]) == {}


def test_the_command_says_what_it_reuses_and_so_does_the_report(trained, tmp_path):
    study = write_study(tmp_path, games="CartPole-v1", agents=[AGENT], steps=400, reuse=str(trained))
    assert "1 to reuse" in command("run", study, "--dry-run", cwd=tmp_path).stdout
    assert not (tmp_path / "results").exists()
    assert "Every run is finished already" in command("run", study, cwd=tmp_path).stdout
    assert "1 run came from first" in (tmp_path / "results/study/report/report.md").read_text()


def test_an_export_keeps_the_numbers_and_the_failures_but_no_large_file(tmp_path):
    study, copy = tmp_path / "study", tmp_path / "copy"
    for seed, status in enumerate(["finished", "finished", "failed"]):
        write_run(study, seed=seed, noise=5, status=status, video=True)
    (study / "summary.csv").write_text("kept")
    assert export_runs(study, copy)[0] == export_runs(study, copy)[0] == 3
    assert {path.name for path in copy.rglob("*.*")} == {"run.json", "evaluations.csv", "progress.csv", "summary.csv"}
    assert arcadelab.load_results(copy).equals(arcadelab.load_results(study))


def test_an_exported_model_plays_alike_from_under_half_the_bytes(trained, tmp_path):
    result = command("export", trained / RUN, "--out", tmp_path / "model", "--models")
    assert result.returncode == 0
    copy = tmp_path / "model"
    assert zipfile.ZipFile(copy / "model.zip").namelist() == ["policy.pth"]
    assert (copy / "model.zip").stat().st_size < 1.25 * 4 * record_of(copy)["parameters"]
    assert (copy / "model.zip").stat().st_size < (trained / RUN / "model.zip").stat().st_size / 2
    recorded = log_of(copy, "evaluations.csv").query("phase == 'test'").predicted_value
    assert [row["predicted_value"] for row in StoredRun(copy).evaluate()] == pytest.approx(np.array(recorded))
    assert "1 finished" in command("status", copy).stdout


def test_an_export_never_replaces_a_run_or_follows_a_link(tmp_path):
    first = write_run(tmp_path / "first")
    write_run(tmp_path / "other", agent_settings={"gamma": 0.5})
    (write_run(tmp_path / "trained there") / "worker.log").touch()
    for out, problem in (("other", "another run"), ("trained there", "another run"), ("first/small", "is inside")):
        with pytest.raises(InputError, match=problem):
            export_runs(tmp_path / "first", tmp_path / out)
    (tmp_path / "secret").write_text("private")
    (first / "progress.csv").unlink()
    (first / "progress.csv").symlink_to(tmp_path / "secret")
    export_runs(tmp_path / "first", tmp_path / "copy")
    assert not list((tmp_path / "copy").rglob("progress.csv"))

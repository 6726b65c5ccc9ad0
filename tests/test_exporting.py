import gzip
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import QUICK, command, finish, log_of, one_job, record_of
from projects import snapshot
from synthetic_runs import write_run

import arcadelab
from arcadelab.errors import InputError
from arcadelab.exporting import export_runs
from arcadelab.training.stored_runs import StoredRun

KEY = "Zq7Secret99"


def assert_clean(*folders):
    for folder in folders:
        files = snapshot(folder) if Path(folder).is_dir() else {Path(folder): Path(folder).read_bytes()}
        assert files
        for path, content in files.items():
            text = (str(path) + content.decode(errors="replace")).casefold()
            assert not [
                word for word in (KEY, "my project", "my_project", "my%20", "private") if word.casefold() in text
            ], path


@pytest.mark.slow
@pytest.mark.parametrize("way", ["kwargs", "set", "vary"])
def test_what_is_made_for_sharing_holds_no_key_and_no_folder(project, way):
    data = project.write("private data/prices.csv", "1,2")
    kwargs = {"api_key": KEY, "data": str(data.resolve())}
    game, flags = {"name": "mine", "game": "my_game:Mine-v0"}, []
    if way == "set":
        flags = ["--set", f"kwargs={json.dumps(kwargs)}"]
    else:
        game |= {"kwargs": kwargs} if way == "kwargs" else {"vary": {"kwargs": [kwargs, {"data": str(data)}]}}
    study = project.study("private study/study.yaml", games=[game], seeds=2)
    project.command("run", study.resolve(), *flags)
    project.command("export", "results/study", "--out", "shared", "--models")
    project.command("export", "results/study", "--out", "tables", "--tables")
    assert_clean("shared", "tables", "results/study/report", "results/study/summary.csv")
    assert len(arcadelab.load_results(".", "runs")) == len(project.trained or arcadelab.load_results("shared", "runs"))

    (run,) = (path.parent for path in Path("shared").glob("runs/*/*/seed-0/run.json") if "api_key" in path.read_text())
    with pytest.raises(InputError, match=r"Add --set kwargs\.api_key=VALUE --set kwargs\.data=PATH/prices\.csv"):
        project.command("evaluate", run, "--trust")
    supplied = ["--trust", "--json", "--set", "kwargs.api_key=another", "--set", f"kwargs.data={data}"]
    scores = log_of(run, "evaluations.csv").query("phase == 'test'").score.tolist()
    assert json.loads(project.command("evaluate", run, *supplied))["scores"] == scores


@pytest.mark.slow
def test_a_searchs_report_is_clean_too(project):
    game = {"game": "my_game:Mine-v0", "kwargs": {"api_key": KEY}}
    search = {"game": game, "agent": "a2c", "steps": 40, "trials": 2, "seeds": 1, "evaluation": QUICK["evaluation"]}
    search |= {"space": {"kwargs": [{"api_key": KEY}, {"data": "/private/x.csv"}]}, "confirm": {"top": 1, "seeds": 1}}
    project.command("tune", project.write("private/search.yaml", json.dumps(search)).resolve())
    assert_clean("results/search/report", "results/search/trials.csv", "results/search/search.json")


def test_a_run_of_format_1_is_cleaned_of_its_names_and_errors(tmp_path):
    kwargs = {"api_key": KEY, "data": "/home/private me/x.csv"}
    name, error = f"mine-kwargs=api_key={KEY.casefold()},data=/home/private me/x.csv", f"KeyError: {KEY} at /private/y"
    for seed, status in enumerate(["finished", "failed"]):
        settings = {"game": "my_game:Mine-v0", "kwargs": kwargs}
        write_run(tmp_path / "old", name, seed=seed, status=status, game_settings=settings, error=error)
    export_runs(tmp_path / "old", tmp_path / "shared")
    assert_clean(tmp_path / "shared")


@pytest.mark.slow
def test_kwargs_come_back_as_they_were_given(project):
    text = "games: {name: mine, game: 'my_game:Mine-v0', kwargs: {limit: .inf, data: {1: -.inf}}}\nagents: random"
    project.command("run", project.write("study.yaml", f"{text}\nseeds: 1\nsteps: !!float 1e2"))
    project.command("export", "results/study", "--out", "shared", "--models")
    game = StoredRun("shared/runs/mine/random/seed-0").game(trust=True)
    assert game.settings.kwargs == {"limit": np.inf, "data": {1: -np.inf}}


def test_tables_hold_the_same_as_folders(tmp_path):
    for game, seed in (("maze", 0), ("maze", 1), ("pole", 0)):
        write_run(tmp_path / "study", game, seed=seed, noise=5, status="failed" if seed else "finished")
    export_runs(tmp_path / "study", tmp_path / "copy", in_tables=True)
    assert {path.name for path in (tmp_path / "copy").glob("[a-z]*")} == {
        "runs.jsonl",
        "evaluations.csv.gz",
        "progress.csv.gz",
        "summary.csv",
        "verdicts.csv",
    }
    for table in ("summary", "evaluations", "progress"):
        assert arcadelab.load_results(tmp_path / "copy", table).equals(
            arcadelab.load_results(tmp_path / "study", table)
        )


def test_a_table_opens_in_pandas_and_only_grows_with_a_further_run(tmp_path):
    table = tmp_path / "copy/evaluations.csv.gz"
    write_run(tmp_path / "study", seed=0, noise=5)
    export_runs(tmp_path / "study", table.parent, in_tables=True)
    before = table.read_bytes()
    write_run(tmp_path / "study", seed=1, noise=5)
    export_runs(tmp_path / "study", table.parent, in_tables=True)
    assert table.read_bytes().startswith(before)
    assert pd.read_csv(table).score.tolist() == arcadelab.load_results(tmp_path / "study", "evaluations").score.tolist()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda packed: packed[:-20], "cannot be read"),
        (lambda packed: b"run,phase", "cannot be read"),
        (lambda packed: gzip.compress(bytes(2**21)), "unpacks to over the limit of 1 MB"),
    ],
)
def test_a_damaged_or_huge_table_is_named(tmp_path, monkeypatch, damage, message):
    monkeypatch.setattr("arcadelab.results.storage._LARGEST_TABLE_BYTES", 2**20)
    table = tmp_path / "copy/evaluations.csv.gz"
    write_run(tmp_path / "study")
    export_runs(tmp_path / "study", table.parent, in_tables=True)
    table.write_bytes(damage(table.read_bytes()))
    with pytest.raises(InputError, match=rf"evaluations\.csv\.gz: {message}"):
        arcadelab.load_results(table.parent)
    table.unlink()
    with pytest.raises(InputError, match=r"evaluations\.csv\.gz: is missing"):
        arcadelab.load_results(table.parent)


def test_an_export_that_has_lost_a_table_can_be_made_again(tmp_path):
    table = tmp_path / "copy/evaluations.csv.gz"
    write_run(tmp_path / "study")
    export_runs(tmp_path / "study", table.parent, in_tables=True)
    whole = table.read_bytes()
    table.unlink()
    export_runs(tmp_path / "study", table.parent, in_tables=True)
    assert table.read_bytes() == whole


@pytest.mark.parametrize("is_cut", [False, True])
def test_scores_outlast_the_table_of_training_logs(tmp_path, is_cut):
    table = tmp_path / "copy/progress.csv.gz"
    write_run(tmp_path / "study")
    export_runs(tmp_path / "study", table.parent, in_tables=True)
    if is_cut:
        table.write_bytes(table.read_bytes()[:-20])
    else:
        table.unlink()
    assert arcadelab.load_results(table.parent).equals(arcadelab.load_results(tmp_path / "study"))


def test_an_export_keeps_the_numbers_and_the_failures_but_no_large_file(tmp_path):
    study, copy = tmp_path / "study", tmp_path / "copy"
    for seed, status in enumerate(["finished", "finished", "failed"]):
        write_run(study, seed=seed, noise=5, status=status, video=True)
    assert export_runs(study, copy)[0] == export_runs(study, copy)[0] == 3
    assert {path.name for path in copy.rglob("[a-z]*.*")} == {
        "run.json",
        "evaluations.csv",
        "progress.csv",
        "summary.csv",
        "verdicts.csv",
    }
    assert arcadelab.load_results(copy).equals(arcadelab.load_results(study))


@pytest.mark.slow
def test_an_exported_model_plays_alike_from_under_half_the_bytes(tmp_path):
    trained = finish(one_job(tmp_path, "CartPole-v1", {"agent": "ddqn", "learning_starts": 64}, steps=400))
    result = command("export", trained, "--out", tmp_path / "model", "--models")
    assert result.returncode == 0
    copy = tmp_path / "model"
    assert zipfile.ZipFile(copy / "model.zip").namelist() == ["policy.pth"]
    assert (copy / "model.zip").stat().st_size < 1.25 * 4 * record_of(copy)["parameters"]
    assert (copy / "model.zip").stat().st_size < (trained / "model.zip").stat().st_size / 2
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

"""No command replaces or deletes a file that arcadelab did not write, or that the user has edited since."""

import json
from pathlib import Path

import pytest
from helpers import QUICK, TESTS
from projects import A2C, snapshot

import arcadelab
from arcadelab.errors import InputError
from arcadelab.results.folder import OutputFolder

pytestmark = pytest.mark.slow

CLAIM = {"claim": "It learns", "of": "a2c", "above": 5}
SEARCH = {"game": "CartPole-v1", "agent": A2C, "steps": 40, "trials": 1, "seeds": 1, "video_seconds": 0}
SEARCH |= {"confirm": {"top": 1, "seeds": 1}, "evaluation": QUICK["evaluation"]}
STORED = TESTS / "data/format-1"


def assert_refused(project, message, *arguments):
    before = snapshot(".")
    with pytest.raises(InputError, match=message):
        project.command(*arguments)
    assert snapshot(".") == before
    assert project.trained == []


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *(("run", name) for name in ("claims.json", "summary.csv", "report/index.html", "report/report.md")),
        ("run", "runs/mine/a2c/seed-0/model.zip"),
        ("run", "runs/mine/a2c/seed-0/run.json"),
        *(("tune", name) for name in ("best.yaml", "trials.csv", "optuna.log", "search.json", "confirm/summary.csv")),
        ("tune", "trials/a2c/trial-0/notes.txt"),
        *(("report", name) for name in ("index.html", "tables/space-survival-scores.csv")),
        *(("export", name) for name in ("summary.csv", "runs/space-survival/ddqn/seed-0/progress.csv")),
    ],
)
def test_a_users_file_in_the_way_is_refused_and_nothing_changes(project, command, name):
    project.write(f"mine/{name}", "my own")
    files = {"run": project.study(), "tune": project.write("search.yaml", json.dumps(SEARCH))}
    assert_refused(
        project,
        "arcadelab did not write|not written by arcadelab",
        command,
        files.get(command, STORED),
        "--out",
        "mine",
    )


def test_watch_keeps_an_existing_file(project):
    project.write("film.mp4", "my own")
    assert_refused(project, "exists", "watch", "space-survival", "--video", "film.mp4")


def test_an_edited_file_stays_and_others_beside_ours_are_no_obstacle(project):
    project.write("results/study/notes.txt", "my own")
    project.write("results/study/report/figures/mine.png", "my own")
    project.run(claims=[CLAIM])
    project.run()
    assert not Path("results/study/claims.json").exists()
    assert Path("results/study/report/figures/mine.png").read_text() == "my own"
    project.edit("results/study/report/report.md", "Verdicts", "My verdicts")
    assert_refused(project, r"report\.md: was edited since", "run", "study.yaml", "--set", "seeds=2")
    search = project.write("search.yaml", json.dumps(SEARCH))
    project.command("tune", search)
    project.edit("results/search/best.yaml", "steps: 40", "steps: 400")
    assert_refused(project, r"best\.yaml: was edited since", "tune", search)


def test_two_studies_never_share_a_folder_but_a_study_may_move(project):
    project.command("run", project.study("v1/study.yaml", claims=[CLAIM]))
    other = project.study("v2/study.yaml", agents=["random"])
    assert_refused(project, r"holds the study .*v1", "run", other)
    assert_refused(project, r"holds the study .*v1", "train", "CartPole-v1", "random", "--out", "results/study")
    assert_refused(project, "holds a study", "tune", project.write("study.yaml", json.dumps(SEARCH)))
    Path("v1").rename("moved")
    project.command("run", "moved/study.yaml")
    assert project.trained == []


def test_runs_elsewhere_in_a_studys_folder_count_in_none_of_its_tables(project):
    project.command("run", project.study("first.yaml", claims=[CLAIM]))
    printed = project.command("run", project.study(agents=["random"]), "--out", "results")
    assert arcadelab.load_results("results").agent.tolist() == ["random"]
    assert "It learns" not in printed and "mine / a2c, seed 0: no part of the study" in printed
    Path("results/first/runs").rename("results/first/runs-old")
    project.command("run", project.study("first.yaml", agents=["random"]))
    assert arcadelab.load_results("results/first").agent.tolist() == ["random"]


def test_a_run_that_cannot_fit_leaves_no_folder(project):
    project.study(games="CartPole-v1", agents=[{"agent": "dqn", "buffer_size": 1e12}], steps=1e12)
    assert_refused(project, "GB of memory", "run", "study.yaml")
    assert not Path("results").exists()


def test_a_second_export_replaces_the_first_whole(project):
    project.run()
    project.command("export", "results/study", "--out", "shared", "--models")
    project.command("export", "results/study", "--out", "shared")
    assert not list(Path("shared").rglob("model.zip"))


def test_a_file_stays_ours_through_a_kill_and_a_manifest_reaches_nothing_outside(tmp_path, monkeypatch):
    out = tmp_path / "out"
    OutputFolder(out, "report").replace_all({"a": b"1", "b": b"1", "../outside": b"1"})
    unwritable = out / "b.partial"
    unwritable.mkdir()
    with pytest.raises(OSError):
        OutputFolder(out, "report").replace_all({"a": b"2", "b": b"2"})
    unwritable.rmdir()
    OutputFolder(out, "report").replace_all({"a": b"3"})
    assert sorted(path.name for path in tmp_path.rglob("[a-z]*")) == ["a", "out", "outside"]

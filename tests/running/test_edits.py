"""Runs from before an edit are never compared with runs from after it, and nothing else makes a run train again."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import QUICK, TESTS, log_of, record_of
from projects import A2C, snapshot

import arcadelab
from arcadelab.errors import InputError
from arcadelab.study.plan import make_plan
from arcadelab.training.run import carry_out

pytestmark = pytest.mark.slow

OUT = Path("results/study")
RUN = OUT / "runs/mine/a2c/seed-0"
SEARCH = {"game": "my_game:Mine-v0", "agent": A2C, "steps": 40, "trials": 2, "seeds": 1, "video_seconds": 0}
SEARCH |= {"space": {"gamma": [0.99, 0.9, 0.8]}, "confirm": {"top": 1, "seeds": 1}, "evaluation": QUICK["evaluation"]}


def pay_ten(project):
    project.edit("my_rules.py", "1.0", "10.0")


def report():
    return (OUT / "report/report.md").read_text()


def test_an_edit_is_refused_with_its_cause_and_two_ways_on(project):
    project.run()
    pay_ten(project)
    before = snapshot("results")
    with pytest.raises(InputError, match=r"the code of my_rules has changed\. Add --retrain.*or --harmless-edit"):
        project.run(agents=[A2C, "random"])
    assert snapshot("results") == before

    project.run("--retrain", agents=[A2C, "random"])
    assert arcadelab.load_results(OUT)["mean"].min() > 10
    assert (OUT / "set-aside/1/runs/mine/a2c/seed-0/model.zip").read_bytes() == before[RUN / "model.zip"]
    assert "set aside" in report()

    project.edit("my_rules.py", "10.0", "1.0")
    project.run("--retrain")
    assert project.trained == []
    assert (RUN / "model.zip").read_bytes() == before[RUN / "model.zip"]


def test_an_edit_declared_harmless_keeps_the_runs_and_is_told(project):
    project.run()
    project.edit("my_rules.py", "1.0", "2 / 2")
    project.run("--harmless-edit", seeds=2)
    assert project.trained == ["mine / a2c / seed 1"]
    project.run(seeds=2)
    assert arcadelab.load_results(OUT).seeds.tolist() == [2]
    assert "the code of my" in report()
    with pytest.raises(InputError, match=r"gamma was 0.995 and is now 0.5. Add --retrain[^-]*$"):
        project.run("--harmless-edit", "--set", "gamma=0.5")


def test_data_counts_by_its_contents_and_not_by_its_place(project):
    def games(path):
        return [{"name": "mine", "game": "my_game:Mine-v0", "kwargs": {"data": path}}]

    project.write("prices.csv", "1,2")
    project.run(games=games("prices.csv"))
    project.write("data/moved.csv", "1,2")
    project.run(games=games("data/moved.csv"))
    assert project.trained == []
    project.write("data/moved.csv", "1,3")
    with pytest.raises(InputError, match=r"the data in game\.kwargs\.data has changed"):
        project.run(games=games("data/moved.csv"))


def test_another_version_of_the_games_package_is_an_edit(project):
    project.run(games="CartPole-v1")
    path = OUT / "runs/CartPole-v1/a2c/seed-0/run.json"
    record = json.loads(path.read_text())
    record["sources"]["packages"]["gymnasium"] = "0.1"
    path.write_text(json.dumps(record))
    with pytest.raises(InputError, match=r"gymnasium was 0\.1 and is now 1\."):
        project.run(games="CartPole-v1")


def test_reuse_evaluate_export_and_merging_all_see_the_edit(project):
    project.run("--out", "old", seeds=2)
    project.command("export", "old", "--out", "shared", "--models")
    pay_ten(project)
    project.run("--out", "new", seeds=2, reuse="old")
    assert len(project.trained) == 2
    with pytest.raises(InputError, match="my_rules has changed"):
        project.command("evaluate", "old/runs/mine/a2c/seed-0", "--trust")
    assert "score" in project.command("evaluate", "old/runs/mine/a2c/seed-0", "--trust", "--harmless-edit")
    with pytest.raises(InputError, match="holds another run"):
        project.command("export", "new", "--out", "shared")
    printed = [project.command("report", *order, "--out", "both") for order in (("old", "new"), ("new", "old"))]
    assert printed[0] == printed[1]
    assert "mine (old)" in printed[0] and "mine (new)" in printed[0]
    assert "Variants" not in Path("both/report.md").read_text()


def as_format_1(out):
    for path in Path(out).rglob("run.json"):
        record = json.loads(path.read_text())
        path.write_text(json.dumps({key: value for key, value in record.items() if key != "sources"} | {"format": 1}))


def test_runs_without_sources_are_kept_apart_by_their_scores_and_never_reused(project):
    project.run("--out", "all/old")
    shutil.copytree("all/old", "all/copy")
    pay_ten(project)
    project.run("--out", "all/new")
    as_format_1("all")
    assert arcadelab.load_results("all").seeds.tolist() == [1, 1]
    project.run(reuse="all")
    assert len(project.trained) == 1


def test_an_edit_since_the_first_release_shows_in_the_scores_of_its_models(project):
    keys = {"evaluation": QUICK["evaluation"] | {"test_episodes": 20}}
    project.run(**keys)
    as_format_1(OUT)
    shutil.copytree(OUT, "unedited")
    project.run("--out", "unedited", **keys)
    assert project.trained == []
    pay_ten(project)
    with pytest.raises(InputError, match=r"a stored model's score was [\d.]+ and is now .*--harmless-edit"):
        project.run(agents=[A2C, "random"], **keys)
    project.run("--retrain", agents=[A2C, "random"], **keys)
    assert arcadelab.load_results(OUT)["mean"].min() > 10


def test_a_default_that_has_changed_since_the_first_release_is_named_with_its_old_value(project):
    out = Path(shutil.copytree(TESTS / "data/format-1-study", "results/released"))
    study = project.write("released.yaml", (out / "study.yaml").read_text())
    with pytest.raises(
        InputError, match="or keep them by giving their entry the first release's 'adam_epsilon: 1e-08'"
    ):
        project.command("run", study, "--set", "qrdqn.adam_epsilon=null")
    with pytest.raises(InputError, match="the first release's defaults with 'recipe: false'"):
        project.command("run", study, "--set", "recipe=true")


def test_an_edit_while_the_study_runs_fails_the_runs_that_would_meet_it(project):
    (job,) = make_plan(project.study()).jobs
    pay_ten(project)
    assert "the code of my_rules has changed" in carry_out(job).message


def test_a_search_sees_the_edit(project):
    search = project.write("search.yaml", json.dumps(SEARCH))
    project.command("tune", search)
    project.edit("my_rules.py", "1.0", "2 / 2")
    with pytest.raises(InputError, match="holds trials from before an edit: the code of my_rules"):
        project.command("tune", search, "--set", "trials=3")
    project.command("tune", search, "--harmless-edit")
    assert project.trained == []
    assert "the code of my" in Path("results/search/report/report.md").read_text()
    project.edit("my_rules.py", "2 / 2", "10.0")
    project.command("tune", search, "--retrain")
    assert len(set(project.trained)) == 4
    assert arcadelab.load_results("results/search")["mean"].min() > 10
    assert Path("results/search/set-aside/1/best.yaml").is_file()


def test_verdicts_cover_the_study_as_it_is_now_written(project):
    project.run(agents=[A2C, "random"], seeds=2)
    printed = project.run(agents=[A2C | {"name": "renamed"}])
    assert project.trained == []
    assert arcadelab.load_results(OUT)[["agent", "seeds"]].values.tolist() == [["renamed", 1]]
    assert "mine / a2c, seed 1: no part" in printed and "mine / random, seeds 0, 1: no part" in report()
    project.run(agents=[A2C, "random"], seeds=2)
    assert project.trained == []


def test_two_agents_may_swap_their_names(project):
    agents = [A2C | {"name": name, "gamma": gamma} for name, gamma in (("a", 0.5), ("b", 0.9))]
    project.run(agents=agents)
    weights = (OUT / "runs/mine/a/seed-0/model.zip").read_bytes()
    project.run(agents=[agents[0] | {"name": "b"}, agents[1] | {"name": "a"}])
    assert project.trained == []
    assert (OUT / "runs/mine/b/seed-0/model.zip").read_bytes() == weights


def test_another_test_plays_the_stored_model_and_keeps_the_earlier_games(project):
    more = QUICK["evaluation"] | {"test_episodes": 5, "deterministic": False}
    project.run("--out", "afresh", evaluation=more)
    project.run()
    model = (RUN / "model.zip").stat().st_mtime_ns
    project.run(evaluation=more)
    assert (RUN / "model.zip").stat().st_mtime_ns == model
    games, afresh = log_of(RUN, "evaluations.csv"), log_of(Path("afresh/runs/mine/a2c/seed-0"), "evaluations.csv")
    assert games.query("phase == 'test'").score.tolist() == afresh.query("phase == 'test'").score.tolist()
    assert (record_of(RUN)["acting"], len(games.query("phase == 'earlier-test'"))) == ("noisy", 3)
    project.run(evaluation=more)
    assert project.trained == []


@pytest.mark.parametrize("name", ["run.json", "model.zip", "evaluations.csv"])
def test_a_deleted_file_is_named_and_its_run_is_trained_again(project, name):
    project.run(seeds=2)
    (RUN / name).unlink()
    (RUN / "notes.txt").write_text("mine")
    project.command("report", OUT)
    assert f"seed-0/{name}" in report()
    project.run(seeds=2)
    assert project.trained == ["mine / a2c / seed 0"]
    assert f"seed-0/{name}" not in report()
    assert (RUN / "notes.txt").read_text() == "mine"


def test_train_adds_to_its_folder(project):
    for seed in (0, 1):
        project.command("train", "my_game:Mine-v0", "random", "--seed", seed, "--out", "out")
    assert arcadelab.load_results("out").seeds.tolist() == [2]


def test_a_study_of_format_1_goes_on_and_its_files_are_kept(project):
    out = Path(shutil.copytree(TESTS / "data/format-1-study", "results/released"))
    summary = (out / "summary.csv").read_bytes()
    project.command("run", out / "study.yaml", "--set", "seeds=2", "--set", "evaluation.deterministic=true")
    assert project.trained == ["CartPole-v1 / qrdqn / seed 1", "CartPole-v1 / ppo / seed 1"]
    assert arcadelab.load_results(out).seeds.tolist() == [2, 2]
    assert (out / "set-aside/1/summary.csv").read_bytes() == summary
    project.command("run", out / "study.yaml")
    assert [
        len(log_of(run, "evaluations.csv").query("phase == 'noisy-validation'")) for run in out.glob("runs/*/*/*0")
    ] == [2, 2]


def test_a_search_of_format_1_reports_and_goes_on(project):
    out = Path(shutil.copytree(TESTS / "data/format-1-search", "results/released"))
    assert "released, a2c" in project.command("report", out)
    project.command("tune", out / "search.yaml", "--set", "trials=3")
    assert [each["number"] for each in json.loads((out / "search.json").read_text())["agents"][0]["trials"]] == [
        0,
        1,
        2,
    ]
    assert sum("seed 1000" in label for label in project.trained) == 1
    with pytest.raises(InputError, match=r"agent\.n_steps was 8 and is now 4"):
        project.command("tune", out / "search.yaml", "--set", "n_steps=4")

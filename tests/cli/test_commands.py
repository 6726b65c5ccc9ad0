import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from helpers import QUICK, TESTS, assert_same_run, command, record_of, write_study
from typer.testing import CliRunner

import arcadelab
from arcadelab.cli.main import app
from arcadelab.errors import InputError
from arcadelab.results.locks import locked

pytestmark = pytest.mark.slow

DQN = {"agent": "dqn", "name": "[bold]dqn", "learning_starts": 50, "batch_size": 8, "net_arch": [8]}
STUDY = {"games": ["CartPole-v1"], "agents": ["random", DQN], "seeds": 2, "steps": 200}
STORED = TESTS / "data/format-1/runs/space-survival/ddqn/seed-0"


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    result = command("run", write_study(folder, **STUDY), "--workers", 2, cwd=folder)
    assert result.returncode == 0, result.stderr
    return folder / "results/study", result.stdout


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished[0], tmp_path / "copy")


def stamps(out):
    return {path.parent: path.stat().st_mtime_ns for path in out.rglob("run.json")}


def test_a_study_ends_with_a_table_a_summary_and_a_report(finished):
    out, printed = finished
    summary = pd.read_csv(out / "summary.csv")
    promised = "game agent seeds steps mean ci_low ci_high iqm success_rate cpu_seconds peak_rss_mb"
    assert list(summary.columns[:11]) == promised.split()
    assert summary[["agent", "seeds", "steps"]].values.tolist() == [["[bold]dqn", 2, 208], ["random", 2, 0]]
    assert "CartPole-v1 / [bold]dqn / seed 1: test score" in printed
    assert "\x1b" not in printed
    assert "will not learn" not in printed
    assert "[bold]dqn" in (out / "report/index.html").read_text()
    assert invoke("status", out).endswith("4 finished\n")


def test_a_second_run_does_only_what_is_new_or_damaged(finished, copy):
    damaged = [next(copy.glob(f"runs/*/bold*/seed-{seed}")) for seed in (0, 1)]
    for folder, name in zip(damaged, ("model.zip", "evaluations.csv"), strict=True):
        (folder / name).write_bytes((folder / name).read_bytes()[:-20])
    assert "2 damaged" in invoke("status", copy)
    before = stamps(copy)
    with pytest.warns(RuntimeWarning, match="cut short"):
        summary = arcadelab.run_study(
            QUICK | STUDY | {"seeds": 3, "agents": [*STUDY["agents"], "a2c"]}, copy, workers=1
        )
    assert summary.seeds.tolist() == [3, 3, 3]
    assert {folder for folder, stamp in before.items() if stamps(copy)[folder] != stamp} == set(damaged)
    for folder in damaged:
        assert_same_run(folder, finished[0] / folder.relative_to(copy))


def test_other_settings_never_overwrite_a_run(copy):
    before = stamps(copy)
    with pytest.raises(InputError, match=r"agent.gamma was 0.995 and is now 0.5. Add --retrain"):
        arcadelab.run_study(QUICK | STUDY, copy, overrides=["gamma=0.5", "seeds=3"])
    assert stamps(copy) == before


def test_one_failed_run_does_not_stop_the_others(tmp_path):
    games = [
        {"game": "toy_envs:Counter-v0", "name": "bad", "kwargs": {"trouble": "raise", "trouble_at": 0}},
        "CartPole-v1",
    ]
    result = command("run", write_study(tmp_path, games=games, agents="random"), "--out", tmp_path, "--workers", 1)
    assert result.returncode == 1
    assert result.stderr.startswith("error: bad / random / seed 0 failed: RuntimeError: the reactor melted")
    assert pd.read_csv(tmp_path / "summary.csv").set_index("game").failed.to_dict() == {"bad": 1, "CartPole-v1": 0}


def test_train_is_a_study_of_one_run_and_finds_a_module_in_the_current_folder(tmp_path):
    (tmp_path / "my_game.py").write_text("import toy_envs")
    arguments = ["my_game:Counter-v0", "A2C", "--steps", "1e2", "--seed", 7, "--set", "n_envs=2", "--out", "out"]
    assert command("train", *arguments, cwd=tmp_path).returncode == 0
    record = record_of(next(tmp_path.glob("out/runs/*/a2c/seed-7")))
    assert (record["steps"], record["agent"]["n_envs"], record["latest_score"]) == (100, 2, 3)
    assert record["context"]["command"] == "arcadelab train my_game:Counter-v0 A2C --seed 7 --steps 1e2 --set n_envs=2"


def test_bad_input_a_busy_folder_and_an_unwritable_one_exit_with_2(tmp_path):
    study = write_study(tmp_path, **STUDY)
    with locked(tmp_path / "busy"):
        for arguments, message in {
            ("--set", "gama=1"): "Did you mean 'gamma'?",
            ("--out", tmp_path / "busy"): "another command is writing here",
            ("--out", study / "below-a-file"): "cannot be written",
        }.items():
            result = command("run", study, *arguments, cwd=tmp_path)
            assert (result.returncode, result.stderr.count("\n")) == (2, 1)
            assert message in result.stderr
    assert not list(tmp_path.rglob("run.json"))


def test_a_disk_that_is_full_for_the_summary_exits_with_1(copy, tmp_path):
    (copy / "summary.csv").unlink()
    (copy / "summary.csv.partial").symlink_to("/dev/full")
    result = command("run", write_study(tmp_path, **STUDY), "--out", copy)
    assert result.returncode == 1
    assert "The disk is full" in result.stderr


def test_dry_run_prints_the_resolved_settings_and_writes_nothing(tmp_path):
    printed = invoke(
        "run", "quickstart", "--dry-run", "--set=seeds=3", "--set=ddqn.gamma=0.123", "--out", tmp_path / "out"
    )
    assert all(text in printed for text in ("gamma: 0.123", 'network: "set"', "frame_skip: 3", "3 new"))
    assert not (tmp_path / "out").exists()


def test_dry_run_prints_the_settings_that_act_and_no_others(tmp_path):
    printed = invoke("run", "quickstart", "--dry-run", "--set=agents=[rainbow]", "--out", tmp_path / "out")
    assert "n_atoms: 51" in printed
    assert "exploration_fraction" not in printed


def test_evaluate_and_watch_use_the_test_games(tmp_path):
    stored = pd.read_csv(STORED / "evaluations.csv").query("phase == 'test'").score.tolist()
    result = json.loads(invoke("evaluate", STORED, "--json", "--episodes", len(stored) + 1))
    assert result["scores"][:-1] == stored
    assert "within 0.3 s. Wrote" in invoke("watch", STORED, "--video", tmp_path / "a.gif", "--seconds", 0.3)
    assert (tmp_path / "a.gif").read_bytes().startswith(b"GIF89a")


def test_init_starts_a_project_and_keeps_what_is_there(tmp_path, monkeypatch):
    invoke("init", tmp_path)
    (tmp_path / "experiments/quickstart.yaml").write_text("description: My own\ngames: CartPole-v1\nagents: ppo")
    assert "Wrote 0 files" in invoke("init", tmp_path)
    monkeypatch.chdir(tmp_path)
    assert all(name in invoke("list") for name in ("My own", "flappy-bird", "per-ddqn", "space-original"))
    assert "arcadelab run 'experiments/quickstart.yaml'" in subprocess.check_output(
        ["make", "-n", "quickstart"], text=True
    )


@pytest.mark.parametrize("arguments", [["--help"], ["run", "--help"], ["list"], ["report", STORED, "--out", "report"]])
def test_these_commands_load_neither_torch_nor_numba(arguments, tmp_path):
    check = "assert not {'torch', 'numba', 'ale_py'} & set(sys.modules)"
    script = f"import sys, arcadelab\nfrom arcadelab.cli.main import app\napp(standalone_mode=False)\n{check}"
    subprocess.run([sys.executable, "-c", script, *arguments], cwd=tmp_path, check=True, capture_output=True)

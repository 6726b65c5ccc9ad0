"""A real search through the command line, killed and continued."""

import subprocess
import sys
import time

import pandas as pd
import pytest

from arcadelab.cli.tuning import tune
from arcadelab.results.record import read_record
from arcadelab.results.storage import find_runs
from arcadelab.study.plan import make_plan
from arcadelab.workers.runner import Flags

pytestmark = pytest.mark.slow

SEARCH = """
game: CartPole-v1
agent: {agent: a2c, net_arch: [8], recipe: false}
steps: 1200
trials: 5
seeds: 1
pruner: halving
prune_after: 0.3
evaluation: {every: 400, episodes: 2, test_episodes: 2, max_steps: 100}
video_seconds: 0
space:
  learning_rate: [1e-3, 3e-3, 1e-2, 3e-2, 1e38]
confirm: {top: 1, seeds: 1}
"""


def test_a_killed_search_continues_to_its_winner(tmp_path):
    (tmp_path / "tiny.yaml").write_text(SEARCH)
    out = tmp_path / "results" / "tiny"
    command = [sys.executable, "-m", "arcadelab", "tune", "tiny.yaml", "--workers", "1"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as first:
        while first.poll() is None and not (out / "trials/a2c/trial-2/seed-1000/run.json").exists():
            time.sleep(0.01)
        first.kill()
    recipe = (out / "trials/a2c/trial-0/seed-1000/model.zip").stat().st_mtime_ns
    assert not (out / "best.yaml").exists()

    second = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (second.returncode, second.stderr) == (0, "")
    table = pd.read_csv(out / "trials.csv")
    assert sorted(table["params_learning_rate"]) == [1e-3, 3e-3, 1e-2, 3e-2, 1e38]
    assert set(table["state"]) <= {"COMPLETE", "PRUNED"}
    assert list(table.loc[table["outcome"] == "diverged", "params_learning_rate"]) == [1e38]
    assert (out / "trials/a2c/trial-0/seed-1000/model.zip").stat().st_mtime_ns == recipe
    runs = [run.folder for run in find_runs(out / "trials")]
    assert all(read_record(run).status != "running" for run in runs)
    assert {phase for run in runs for phase in pd.read_csv(run / "evaluations.csv")["phase"]} == {"validation"}
    assert make_plan(out / "best.yaml").jobs[0].agent.settings.net_arch == (8,)
    assert "Tuning tiny" in (out / "report/index.html").read_text()


def test_a_dry_run_prints_the_space_and_writes_nothing(tmp_path, capsys):
    (tmp_path / "tiny.yaml").write_text(SEARCH)
    assert tune(str(tmp_path / "tiny.yaml"), tmp_path / "out", ["trials=3"], Flags(), dry_run=True)
    assert "Budget: 3 trials. Trials so far: 0." in capsys.readouterr().out
    assert not (tmp_path / "out").exists()

import json
import shutil

import pandas as pd
import pytest
from synthetic_runs import write_run, write_seeds

from arcadelab.errors import InputError
from arcadelab.report.summary import summarize, summary_csv
from arcadelab.results.reading import read_results


def test_frames_hold_every_row_of_every_run(tmp_path):
    write_seeds(tmp_path, "maze", "dqn", [10, 20])
    results = read_results([tmp_path])
    assert results.runs["score"].tolist() == [10, 20]
    assert results.evaluations.groupby("phase").size().to_dict() == {"test": 20, "validation": 40}
    assert results.training.groupby("seed").size().tolist() == [40, 40]
    assert results.progress["train/loss"].notna().sum() == 80
    assert results.problems == []


def test_a_run_met_twice_counts_once_and_its_finished_copy_wins(tmp_path):
    write_run(tmp_path / "a", status="running")
    write_run(tmp_path / "b")
    shutil.copytree(tmp_path / "b", tmp_path / "c")
    assert read_results([tmp_path / "a", tmp_path]).runs["status"].tolist() == ["finished"]


def test_namesakes_with_other_settings_are_not_pooled(tmp_path):
    write_run(tmp_path / "a", agent_settings={"gamma": 0.9})
    write_run(tmp_path / "b", seed=1, agent_settings={"gamma": 0.99})
    assert read_results([tmp_path]).runs["agent"].tolist() == ["dqn (gamma=0.9)", "dqn (gamma=0.99)"]


def test_damaged_files_are_problems_and_spare_the_other_runs(tmp_path):
    folders = write_seeds(tmp_path, "maze", "dqn", [1, 2, 3, 4, 5])
    (folders[0] / "run.json").write_text("{")
    (folders[1] / "evaluations.csv").write_bytes((folders[1] / "evaluations.csv").read_bytes()[:-30])
    (folders[2] / "monitor.csv").write_bytes((folders[2] / "monitor.csv").read_bytes()[:200])
    (folders[3] / "monitor.csv").unlink()
    results = read_results([tmp_path])
    damaged = ["seed-0/run.json", "seed-1/evaluations.csv", "seed-2/monitor.csv"]
    assert all(name in problem for name, problem in zip(damaged, results.problems, strict=True))
    assert str(tmp_path) not in "".join(results.problems)
    assert summarize(results).loc[0, ["seeds", "mean", "failed"]].tolist() == [3, 4, 1]


def test_a_log_cut_at_the_end_of_a_line_and_a_cut_model_are_named(tmp_path):
    folder = write_run(tmp_path, file_sizes={"progress.csv": 10**6, "model.zip": 200})
    (folder / "model.zip").write_bytes(bytes(100))
    results = read_results([tmp_path])
    assert [problem.split("seed-0/")[1].split(".")[0] for problem in results.problems] == ["progress", "model"]
    assert results.runs["status"].tolist() == ["finished"]


def test_no_runs_and_newer_runs_are_refused(tmp_path):
    with pytest.raises(InputError, match="no readable runs"):
        read_results([tmp_path])
    (write_run(tmp_path) / "run.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="format 99"):
        read_results([tmp_path])


def test_summary(tmp_path):
    write_seeds(tmp_path, "maze", "dqn", [-1, -2, -3], wins_above=-2.5)
    write_run(tmp_path, "maze", "dqn", 3, 1000, status="failed")
    write_run(tmp_path, "maze", "=1+1", 0, 7)
    (tmp_path / "summary.csv").write_bytes(summary_csv(summarize(read_results([tmp_path]))))
    summary = pd.read_csv(tmp_path / "summary.csv")
    promised = "game agent seeds steps mean ci_low ci_high iqm success_rate cpu_seconds peak_rss_mb"
    assert " ".join(summary.columns).startswith(promised)
    single, dqn = summary.to_dict("records")
    assert single["agent"] == "'=1+1"
    assert pd.isna([single["ci_low"], single["ci_high"]]).all()
    found = [dqn[key] for key in ("seeds", "mean", "ci_high", "success_rate", "failed")]
    assert found == pytest.approx([3, -2, 0.484138, 2 / 3, 1], abs=1e-5)

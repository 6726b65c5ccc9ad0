"""The tuning section, and search.json, which is all that it needs of the trials."""

import json
import shutil
import subprocess
import sys

import pytest

from arcadelab.cli.reporting import report_on
from arcadelab.errors import InputError
from arcadelab.report.blocks import Figure, Table, Verdict
from arcadelab.report.formats.pictures import figure_files
from arcadelab.results.searches import read_search
from arcadelab.results.trials import studies_without_trials
from arcadelab.study.job import Outcome

pytestmark = pytest.mark.slow

SPACE = {"learning_rate": {"low": 1e-5, "high": 1e-1, "log": True}, "net_arch": [[128, 128], [8]]}


def blocks(lab, kind):
    (section,) = [each for each in lab.sections if each.title.startswith("Tuning")]
    return {block.name: block for block in section.blocks if isinstance(block, kind)}


def test_the_section_shows_the_search_and_its_confirmation(lab):
    plain = lab.skill
    lab.skill = lambda job, phase: (
        Outcome("diverged", "NaN") if job.agent.settings.learning_rate > 0.05 else plain(job, phase)
    )
    finding = lab.search(space=SPACE, trials=16, sampler="random", pruner="halving")
    figures = blocks(lab, Figure)
    assert list(figures) == ["confirmation", "history", "importances", "by-learning_rate", "by-net_arch", "curves"]
    assert [key.label for key in figures["by-net_arch"].legend] == [
        "complete",
        "pruned",
        "recipe",
        "diverged or failed",
    ]
    assert all(figure_files(figure)[".png"].startswith(b"\x89PNG") for figure in figures.values())
    assert finding.record.agents[0].importances["learning_rate"] > 0.7
    assert lab.sections[0].blocks[0] == Verdict(finding.verdicts[0])
    table = {column.title: column.cells for column in blocks(lab, Table)["confirmation"].columns}
    assert (table["Settings"][0], table["Search value"][0], table["Test score"][0].value) == ("recipe", 60, 61)


def test_a_cost_adds_the_pareto_front(lab):
    lab.search(cost="cpu_seconds", space={"batch_size": [32, 64, 128]})
    assert figure_files(blocks(lab, Figure)["pareto"])[".png"]
    assert blocks(lab, Table)["front"].columns[-1].cells == ["32"]


def test_report_takes_no_trial_for_a_damaged_run_and_needs_none(lab, capsys):
    (verdict,) = lab.search().verdicts
    assert studies_without_trials([lab.out.parent]) == [lab.out / "confirm"]
    report_on([lab.out], None)
    with_trials = capsys.readouterr().out
    shutil.rmtree(lab.out / "trials")
    report_on([lab.out], None)
    assert verdict in with_trials
    assert capsys.readouterr().out == with_trials


def test_an_unfinished_search_claims_no_result(lab, capsys):
    lab.stop_after(3, KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        lab.search()
    report_on([lab.out], None)
    assert "not confirmed yet" in capsys.readouterr().out
    assert "history" in blocks(lab, Figure)


def test_a_damaged_or_newer_record_is_refused(lab):
    lab.search(trials=2)
    path = lab.out / "search.json"
    record = json.loads(path.read_text())
    record["agents"][0]["winner"] = 99
    path.write_text(json.dumps(record))
    with pytest.raises(InputError, match="do not agree"):
        read_search(lab.out)
    path.unlink()
    lab.search(trials=2)
    assert read_search(lab.out).agents[0].winner in (0, 1)
    path.write_text(json.dumps({"format": 3}))
    with pytest.raises(InputError, match="format 3 is newer"):
        lab.search(trials=2)


def test_the_section_loads_neither_torch_nor_a_game():
    code = (
        "import sys, arcadelab.report.tuning.sections; print({'torch', 'arcadelab.envs', 'optuna'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"

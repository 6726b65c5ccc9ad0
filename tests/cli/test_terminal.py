import pytest
from helpers import command
from synthetic_runs import write_seeds
from typer.testing import CliRunner

from arcadelab.cli.main import app
from arcadelab.cli.terminal import percent


def test_only_a_perfect_rate_reads_as_one():
    assert list(map(percent, [0, 0.0001, 0.5, 0.9999, 1, None])) == ["0.0%", "0.1%", "50.0%", "99.9%", "100.0%", ""]


@pytest.mark.slow
def test_a_windows_console_shows_negative_scores_and_outlives_any_name(tmp_path, monkeypatch):
    write_seeds(tmp_path, "maze", "迷路", [-99, -100, -101])
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    result = command("report", tmp_path, encoding="cp1252")
    assert result.returncode == 0
    assert "maze: ?? scores -100.0 " in result.stdout


@pytest.mark.parametrize("name", [each.name or each.callback.__name__ for each in app.registered_commands])
def test_help_shows_no_python_type(name):
    result = CliRunner().invoke(app, [name, "--help"])
    assert "Usage" in result.stdout
    assert "<bool>" not in result.stdout


@pytest.mark.slow
def test_a_budget_that_ends_before_learning_is_warned_of(project):
    study = project.study(agents=[{"agent": "dqn", "learning_starts": 40, "net_arch": [8]}])
    assert "warning: dqn will not learn" in CliRunner().invoke(app, ["run", str(study)]).output

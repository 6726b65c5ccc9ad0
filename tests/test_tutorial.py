"""The tutorial's files and commands, as they stand on its page."""

import re
import shlex
from pathlib import Path

from typer.testing import CliRunner

import arcadelab
from arcadelab.cli.main import app

PAGE = (Path(__file__).parents[1] / "docs/tutorial.md").read_text("utf-8")
SHORTER = {
    "steps: 1e4": "steps: 1100",
    "trials: 8": "trials: 1",
    "top: 2": "top: 1",
    "seeds: 3": "seeds: 1",
    ",12,13,14]": "]",
    "  - dqn\n  - ddqn\n": "",
    "seeds: auto\n": "seeds: 1\n",
}


def test_the_tutorial_ends_with_a_tuned_comparison(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Drawing would take most of the time, and has tests of its own.
    monkeypatch.setattr("arcadelab.report.build.figure_files", lambda figure: {".png": b"", ".pdf": b""})
    page = PAGE
    for written, shorter in SHORTER.items():
        assert written in page
        page = page.replace(written, shorter)
    for path, content in re.findall(r"```(?:python|yaml)\n# (\S+)\n(.*?)```", page, re.DOTALL):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(content)
    for command in "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines():
        done = CliRunner().invoke(app, shlex.split(command)[1:], catch_exceptions=False)
        assert done.exit_code == 0, (command, done.output)
    summary = arcadelab.load_results(tmp_path / "shared")
    assert set(summary.agent) >= {"ddqn", "ppo"} and set(summary.seeds) == {2}
    assert arcadelab.load_results(tmp_path / "results/my-idea", "progress")["train/action_gap"].max() > 0
    assert all((tmp_path / path).is_file() for path in re.findall(r"`(results/\S+\.html)`", page))

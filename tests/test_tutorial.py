"""The tutorial's files and commands, as they stand on its page."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

import arcadelab
from arcadelab.cli.main import app

pytestmark = pytest.mark.slow

PAGE = (Path(__file__).parents[1] / "docs/tutorial.md").read_text("utf-8")
SHORTER = {
    "steps: 1e4": "steps: 1100",
    "trials: 8": "trials: 1",
    "top: 2": "top: 1",
    "seeds: 3": "seeds: 1",
    "--set seeds=auto": "--set seeds=2",
    "  - dqn\n  - ddqn\n": "",
    "seeds: auto ": "seeds: 1 ",
}


def test_the_tutorial_ends_with_a_tuned_comparison(project):
    folder, page = project.folder, PAGE
    for written, shorter in SHORTER.items():
        assert written in page
        page = page.replace(written, shorter)
    for path, content in re.findall(r"```(?:python|yaml)\n# (\S+)\n(.*?)```", page, re.DOTALL):
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(content)
    for command in "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines():
        done = CliRunner().invoke(app, shlex.split(command)[1:], catch_exceptions=False)
        assert done.exit_code == 0, (command, done.output)
    summary = arcadelab.load_results(folder / "shared")
    assert set(summary.agent) >= {"ddqn", "ppo"} and set(summary.seeds) == {2}
    assert arcadelab.load_results(folder / "results/my-idea", "progress")["train/action_gap"].max() > 0
    assert all((folder / path).is_file() for path in re.findall(r"`(results/\S+\.html)`", page))

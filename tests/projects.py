"""A user's project folder, whose commands run in this process and draw nothing."""

import json
import sys
from concurrent.futures import Future
from pathlib import Path

import gymnasium as gym
from helpers import QUICK
from typer.testing import CliRunner

from arcadelab.cli.main import app
from arcadelab.training.run import carry_out

GAME = """\
import gymnasium as gym
import quirky
from my_rules import points


class Mine(quirky.WithKeys):
    def pay(self, action):
        return points() * (action == self.cue)


gym.register("Mine-v0", Mine)
"""
RULES = 'def points():\n    """For a right answer."""\n    return 1.0\n'
A2C = {"agent": "a2c", "n_envs": 2, "net_arch": [8]}


class Project:
    def __init__(self, folder, monkeypatch):
        self.folder, self.trained, self.size = folder, [], 1
        folder.mkdir()
        monkeypatch.chdir(folder)
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setattr(sys, "dont_write_bytecode", True)  # an edit within a second would go unseen
        monkeypatch.setattr("arcadelab.workers.runner.LocalPool", lambda size: self)
        monkeypatch.setattr("arcadelab.report.build.figure_files", lambda figure: {".png": b"", ".pdf": b""})
        self.write("my_game.py", GAME)
        self.write("my_rules.py", RULES)

    def submit(self, job):
        self.trained.append(job.label)
        job.folder.mkdir(parents=True, exist_ok=True)
        (job.folder / "worker.log").touch()
        future = Future()
        future.set_result(carry_out(job))
        return future

    def close(self):
        """Forgets the project's modules, as the end of a command does."""
        for name in ("my_game", "my_rules"):
            sys.modules.pop(name, None)
        gym.registry.pop("Mine-v0", None)

    def write(self, name, text):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def edit(self, name, old, new):
        assert old in Path(name).read_text()
        self.write(name, Path(name).read_text().replace(old, new))

    def study(self, file="study.yaml", **keys):
        defaults = {"games": [{"name": "mine", "game": "my_game:Mine-v0"}], "agents": [A2C], "steps": 40}
        return self.write(file, json.dumps(QUICK | defaults | keys))

    def command(self, *arguments):
        """What it printed. `trained` then lists the runs that it carried out."""
        self.trained.clear()
        self.close()
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    def run(self, *flags, **keys):
        return self.command("run", self.study(**keys), *flags)


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}

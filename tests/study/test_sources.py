import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from projects import RULES

from arcadelab.results.identity import in_words
from arcadelab.study.code_digests import module_digests
from arcadelab.study.plan import make_plan
from arcadelab.study.script_code import ScriptCode
from arcadelab.study.sources import edits_since

pytestmark = pytest.mark.slow

SCRIPT = """\
import gymnasium as gym, quirky
from arcadelab.study.plan import make_plan

for points, limit, seeds in [(1, 9, 1), (1, 9, 2), (2, 9, 1), (1, 8, 1)]:
    class Mine(quirky.Cue):
        def pay(self, action):
            return points

    gym.registry.pop("Mine-v0", None)
    gym.register("Mine-v0", Mine, max_episode_steps=limit)
    print(make_plan({"games": "Mine-v0", "agents": "random", "seeds": seeds}).jobs[0].game.sources)
"""


def sources(project, **kwargs):
    project.close()
    game = {"game": "my_game:Mine-v0", "kwargs": kwargs}
    return make_plan(project.study(games=[game])).jobs[0].game.sources


def test_comments_docstrings_formatting_and_a_scripts_own_part_are_no_edit(project):
    before = sources(project)
    assert (set(before.code), before.packages) == ({"my_game", "my_rules", "quirky"}, {})
    text = (
        "# Mine\r\ndef points( ):\r\n\treturn (1.00)  # one\r\n\r\nif __name__ == '__main__':\r\n\tprint(points())\r\n"
    )
    project.write("my_rules.py", text)
    assert sources(project) == before


@pytest.mark.parametrize(
    "statement",
    [
        "def late():\n    from parts.deep import far",
        "def late():\n    import parts.deep.far",
        "def late():\n    importlib.import_module('parts.deep.far')",
        "ENTRY_POINT = 'parts.deep.far:Env'",
    ],
)
def test_every_way_to_import_is_followed_without_running_it(project, statement):
    project.write("top.py", statement)
    project.write("parts/__init__.py", "raise SystemExit")
    project.write("parts/deep/far.py", "from ..near import x\nimport numpy, json")
    project.write("parts/near.py", "x = 1")
    project.write("parts/unused.py", "x = 1")
    assert set(module_digests(["top"])) == {"top", "parts", "parts.deep.far", "parts.near"}


def test_a_folder_of_data_counts_and_a_file_that_the_game_writes_does_not(project):
    project.edit(
        "my_game.py",
        "    def pay",
        "    def __init__(self, data, notes):\n        print(1, file=open(notes, 'a'))\n\n    def pay",
    )
    project.write("levels/one.txt", "1")
    project.write("notes.txt", "")
    before = sources(project, data="levels", notes="notes.txt")
    assert list(before.files) == ["game.kwargs.data"]
    project.write("levels/two.txt", "2")
    assert sources(project, data="levels", notes="notes.txt") != before


def test_a_game_in_a_script_is_its_own_code_and_registration_but_not_the_study_beside_it(tmp_path):
    from helpers import TESTS

    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=TESTS, text=True)
    first, more_seeds, more_points, shorter = printed.splitlines()
    assert first == more_seeds
    assert len({first, more_points, shorter}) == 3


WRITES_ELSEWHERE = "\ndef finish(rows):\n    print(rows, file=open('trades.csv', 'a'))\n"


@pytest.mark.parametrize("more", ["", WRITES_ELSEWHERE], ids=["only reads", "also writes"])
@pytest.mark.parametrize(
    "code",
    [
        "POINTS = float(open('data/points.txt').read())",
        "from pathlib import Path\nDATA = Path(__file__).parent / 'data'\nTEXT = (DATA / 'points.txt').read_text()",
        "def __init__(self, path='data/points.txt'):\n    self.file = path\n    open(self.file)",
        "KWARGS = {'table': 'data/points.txt'}\ndef make(table):\n    return numpy.loadtxt(table)",
    ],
    ids=["open", "beside the module", "default", "registration"],
)
def test_a_file_that_the_code_names_counts_unless_the_game_writes_it(project, code, more):
    project.write("my_rules.py", f"{RULES}{code}\n{more}")
    project.write("data/points.txt", "1")
    project.write("trades.csv", "")
    job = make_plan(project.study()).jobs[0]
    assert list(job.game.sources.files) == ["file.points.txt"]
    assert edits_since(job.record, job.game.settings) == []
    project.write("data/points.txt", "10")
    assert in_words(edits_since(job.record, job.game.settings)) == "the data in points.txt has changed"
    assert in_words(make_plan(project.study()).jobs[0].identity.changes_since(job.identity)).startswith("the data")


def test_a_key_that_sounds_like_an_output_counts_if_its_file_is_only_read(project):
    methods = "    def __init__(self, results, log):\n        self.log = log\n        open(results).close()\n\n"
    methods += "    def save(self):\n        open(self.log, 'a').close()\n\n"
    project.edit("my_game.py", "    def pay", f"{methods}    def pay")
    project.write("matches.csv", "1")
    project.write("events.csv", "")
    assert list(sources(project, results="matches.csv", log="events.csv").files) == ["game.kwargs.results"]


def test_modules_that_are_chosen_by_name_count(project):
    project.write("top.py", "def rule(name):\n    return importlib.import_module(f'rules.{name}')")
    project.write("rules/sparse.py", "x = 1")
    assert set(module_digests(["top"])) == {"top", "rules.sparse"}


def test_a_module_that_the_game_puts_on_the_path_is_no_edit_in_a_new_process(project, monkeypatch):
    Path("lib").mkdir()
    Path("my_rules.py").rename("lib/my_rules.py")
    project.edit("my_game.py", "import quirky", "import quirky, sys\nsys.path.insert(0, 'lib')")
    path = list(sys.path)
    job = make_plan(project.study()).jobs[0]
    project.close()
    monkeypatch.setattr(sys, "path", path)
    assert edits_since(job.record, job.game.settings) == []


@dataclass
class Rules:
    points: float


@pytest.mark.parametrize(
    "holder",
    [
        lambda points: pd.DataFrame({"price": [points]}),
        lambda points: pd.Series([[points]]),
        lambda points: SimpleNamespace(points=points),
        lambda points: partial(print, end=points),
        lambda points: Path(f"{points}.csv"),
        lambda points: np.array([points, None]),
        Rules,
    ],
)
def test_a_scripts_tables_and_settings_count_by_their_values(holder):
    first, again, other = (ScriptCode([holder(points)]).text for points in (1, 1, 10))
    assert first == again != other

import subprocess
import sys

import pytest

from arcadelab.study.code_digests import module_digests
from arcadelab.study.plan import make_plan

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
    from running import TESTS

    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=TESTS, text=True)
    first, more_seeds, more_points, shorter = printed.splitlines()
    assert first == more_seeds
    assert len({first, more_points, shorter}) == 3

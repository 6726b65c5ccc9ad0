import subprocess
import sys

import pytest

from arcadelab.envs.names import known_game
from arcadelab.errors import InputError


@pytest.mark.parametrize(
    ("name", "kind"),
    [("cartpole-V1", "CartPole-v1"), ("Mario", "mario"), ("ale_py:ALE/Pong-v5", "ALE/Pong-v5"), ("a:B-v0", "a:B-v0")],
)
def test_a_name_has_one_kind(name, kind):
    assert known_game(name) == kind


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("PongNoFrameskip-v4", "Use 'ALE/Pong-v5'"),
        ("ale_py:Pong-v0", "Use 'ALE/Pong-v5'"),
        ("SuperMarioBros-1-1-v0", "Did you mean 'mario'"),
        ("SuperMarioBros-2-1-v0", "unknown. Give a name"),
        ("cartpol", "Did you mean 'CartPole-v1'"),
        ("Breakout", "Did you mean 'ALE/Breakout-v5'"),
    ],
)
def test_a_hint_names_the_same_game_or_none(name, hint):
    with pytest.raises(InputError, match=hint):
        known_game(name)


def test_an_old_atari_id_has_one_answer_whatever_was_imported():
    code = """
from arcadelab.envs.names import known_game
for _ in range(2):
    try:
        known_game("Pong-v0")
    except ValueError as error:
        print(error)
"""
    before, after = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert before == after and "ALE/Pong-v5" in before

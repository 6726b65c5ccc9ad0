import subprocess
import sys

import pytest

from arcadelab.envs.names import known_game, usual_id
from arcadelab.errors import InputError
from arcadelab.study.plan import make_plan


@pytest.mark.parametrize(
    ("name", "kind"),
    [("cartpole-V1", "CartPole-v1"), ("Mario", "mario"), ("ale_py:ALE/Pong-v5", "ALE/Pong-v5"), ("a:B-v0", "a:B-v0")],
)
def test_a_name_has_one_kind(name, kind):
    assert known_game(name) == kind


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("Pong-v4", "at random.*Use {game: ALE/Pong-v5, protocol: sb3}"),
        ("ale_py:Pong-v0", "Use {game: ALE/Pong-v5, protocol: machado}"),
        ("Pong-ramNoFrameskip-v4", "memory.*Use {game: ALE/Pong-v5"),
        ("Pong-v5", "Did you mean 'ALE/Pong-v5'"),
        ("SuperMarioBros-v0", "Did you mean 'mario'"),
        ("SuperMarioBros-2-1-v3", "Use {game: mario, level: 2-1}"),
        ("SuperMarioBros-9-1-v0", "unknown. Give a name"),
        ("cartpol", "Did you mean 'CartPole-v1'"),
        ("Breakout", "Did you mean 'ALE/Breakout-v5'"),
    ],
)
def test_a_hint_names_the_same_game_or_none(name, hint):
    with pytest.raises(InputError, match=hint):
        usual_id(name) or known_game(name)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("PongNoFrameskip-v4", {"game": "ALE/Pong-v5", "protocol": "sb3"}),
        ("PongDeterministic-v4", {"game": "ALE/Pong-v5", "protocol": "sb3"}),
        ("PongNoFrameskip-v0", {"game": "ALE/Pong-v5", "protocol": "machado"}),
        ("SuperMarioBros-1-2-v0", {"game": "mario", "level": "1-2"}),
    ],
)
def test_a_usual_id_is_its_entry_under_its_own_name(name, entry):
    by_id, spelled_out = make_plan({"games": [name, entry], "agents": ["dqn"], "seeds": 1}).jobs
    assert by_id.identity == spelled_out.identity and by_id.game.name == name


@pytest.mark.slow
def test_an_old_atari_id_has_one_answer_whatever_was_imported():
    code = """
from arcadelab.envs.names import usual_id
for _ in range(2):
    try:
        usual_id("Pong-v0")
    except ValueError as error:
        print(error)
"""
    before, after = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert before == after and "ALE/Pong-v5" in before

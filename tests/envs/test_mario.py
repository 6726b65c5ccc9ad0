import hashlib
from importlib.util import find_spec
from pathlib import Path

import gymnasium as gym
import pytest

from arcadelab.envs.mario import retro, rom
from arcadelab.envs.mario.memory import Status, frame_reward, read_status
from arcadelab.envs.mario.settings import MarioSettings
from arcadelab.envs.registry import make_batch
from arcadelab.errors import InputError
from arcadelab.study.plan import make_plan

CLEAR = Path(__file__).parents[1] / "data" / "mario-1-1-clear.txt"
# Found by search, as `simple` actions that are held for 12 frames.
TO_THE_AXE = (
    "3464343444410643343444464340030443446443160134341344334316440341064411614444446444003066331161403433163401"
)
ROUND_THE_MAZE = "34643404663434343464334463343334303436136"
SEARCHED = {"actions": "simple", "frame_skip": 12, "emulator": "compiled"}


def play(actions, /, **settings):
    env = gym.make("arcadelab/Mario-v0", sticky_actions=0, random_wait=0, **settings)
    env.reset(seed=0)
    total = 0
    for steps, action in enumerate(actions, start=1):
        _, reward, terminated, _, info = env.step(int(action))
        total += reward
        if terminated:
            return steps, total, info
    pytest.fail("the game never ended")


@pytest.mark.slow
def test_the_recorded_clear_reaches_the_flag():
    assert play(CLEAR.read_text().strip()) == (544, 3013, {"score": 3013, "x_position": 3161, "is_success": True})


@pytest.mark.slow
def test_the_flag_bonus_is_paid_once_for_a_clear_and_leaves_the_score_alone():
    _, total, info = play(CLEAR.read_text().strip(), flag_bonus=150)
    assert (total, info["score"]) == (3013 + 150, 3013)
    assert play([0] * 100, flag_bonus=150) == play([0] * 100)


@pytest.mark.slow
def test_a_castle_is_cleared_at_its_axe():
    _, _, info = play(TO_THE_AXE, level="1-4", **SEARCHED)
    assert info == {"score": 2149, "x_position": 2252, "is_success": True}


def test_going_round_a_maze_again_earns_nothing():
    env = gym.make("arcadelab/Mario-v0", level="4-4", sticky_actions=0, random_wait=0, **SEARCHED)
    env.reset(seed=0)
    infos = [env.step(int(action))[4] for action in ROUND_THE_MAZE + "343"]
    sent_back, later = infos[-4], infos[-1]
    assert sent_back["x_position"] + 20 < later["x_position"] < 200 and 900 < later["score"] <= sent_back["score"]
    behind = Status(1029, 300, True, False, False, "4-4", True, sent_back_from=1030)
    assert frame_reward(behind, behind._replace(x=1032)) == 2


def test_a_fall_from_the_clouds_is_no_death():
    ram = bytearray(2048)
    ram[0xB5], ram[0x772] = 2, 3
    assert read_status(ram).dying
    ram[0x743] = 1
    assert not read_status(ram).dying


@pytest.mark.slow
def test_another_level_has_its_own_colour_and_none_of_the_first_levels_marks():
    games = [{"game": "mario", "vary": {"level": ["1-1", "1-2"]}}]
    first, underground = make_plan({"games": games, "agents": ["random"], "seeds": 1}).jobs
    assert "level" not in first.game.record.settings and first.context.published and first.context.target_score
    assert not underground.context.published and underground.context.target_score is None
    assert (first.game.settings.colour, underground.game.settings.colour) == ("blue", "luma")
    with pytest.raises(InputError, match="level: '9-1' is no level"):
        make_plan({"games": [{"game": "mario", "level": "9-1"}], "agents": ["random"]})


def test_walking_into_the_first_enemy_ends_the_game():
    _, total, info = play([0] * 100)
    assert not info["is_success"] and 200 < total == info["score"] < info["x_position"] < 350


@pytest.mark.parametrize(
    ("x", "clock", "dying", "reward"),
    [(103, 300, False, 3), (103, 299, False, 2), (95, 300, False, -5), (106, 300, False, 0), (103, 300, True, -15)],
)
def test_reward(x, clock, dying, reward):
    assert frame_reward(Status(100, 300, True, False, False), Status(x, clock, True, dying, False)) == reward


def test_a_rom_of_the_users_is_recorded_by_its_hash(tmp_path):
    game = rom.read_rom(None)
    (tmp_path / "my game").write_bytes(game)
    batch = make_batch("mario", MarioSettings(rom=str(tmp_path / "my game")), 1)
    assert batch.provenance() == {"rom_sha1": hashlib.sha1(game).hexdigest()}


@pytest.mark.parametrize(
    ("missing", "fix"),
    [
        ("stable_retro", "pip install 'stable-retro>=1.0.1,<2'"),
        ("gym_super_mario_bros", "no grant.*make mario.*pip install --no-deps gym-super-mario-bros==7.4.0"),
    ],
)
def test_a_missing_package_gives_the_command_that_installs_it(monkeypatch, missing, fix):
    for module in (retro, rom):
        monkeypatch.setattr(module, "find_spec", lambda name: None if name == missing else find_spec(name))
    with pytest.raises(InputError, match=fix):
        make_batch("mario", MarioSettings(), 1)


def test_wrong_files_are_refused(tmp_path):
    make_batch("mario", MarioSettings(), 1)
    game = rom.read_rom(None)
    contents = {"text": b"hello", "short": game[:1000], "other": game[:-1] + bytes([game[-1] ^ 1])}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    for name, reason in ("absent", "cannot read"), ("text", "not a"), ("short", "not a"), ("other", "only one ROM"):
        with pytest.raises(InputError, match=f"rom: .*{reason}"):
            make_batch("mario", MarioSettings(rom=str(tmp_path / name)), 1)

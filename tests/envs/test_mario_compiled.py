"""The compiled emulator against stable-retro."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from arcadelab.envs.mario import retro
from arcadelab.envs.mario.memory import read_status
from arcadelab.envs.mario.rom import read_rom
from arcadelab.envs.mario.settings import ACTION_SETS, MarioSettings
from arcadelab.envs.mario.source import open_console
from arcadelab.envs.registry import make_batch
from arcadelab.errors import InputError

CLEAR = (Path(__file__).parents[1] / "data" / "mario-1-1-clear.txt").read_text().strip()
EMULATORS = ("stable-retro", "compiled")
AREA, UNDERGROUND = 0x74E, 2
STEPS_TO_THE_PIPE, STEPS_TO_THE_CROWD = 151, 316
FIERY = {0x756: 2, 0x754: 0}


def without_the_stack(ram):
    """What an interrupt leaves there depends on the cycle at which it came."""
    return ram[:0x160] + ram[0x200:]


class Pair:
    def __init__(self, level="1-1"):
        self.plain, self.fast = (open_console(MarioSettings(emulator=each)) for each in EMULATORS)
        self.plain.begin(level)
        self.fast.begin(level)

    def save(self):
        return self.plain.save(), self.fast.save()

    def load(self, states):
        self.plain.load(states[0])
        self.fast.load(states[1])

    def play(self, buttons, frames):
        for _ in range(frames):
            self.plain.play(buttons)
            self.fast.play(buttons)
            assert without_the_stack(self.fast.ram()) == without_the_stack(self.plain.ram())
        assert np.array_equal(self.fast.palette.take(self.fast.screen(), axis=0), self.plain.screen())
        return read_status(self.fast.ram())


@pytest.mark.slow
def test_memory_and_screens_agree_through_a_clear_and_on_random_detours_from_it():
    pair, generator = Pair(), np.random.default_rng(0)
    pair.play("", 1)
    for step, action in enumerate(CLEAR):
        if step % 30 == 0:
            states = pair.save()
            for buttons in generator.choice(ACTION_SETS["complex"], size=20):
                pair.play(buttons, 7)
            pair.load(states)
        status = pair.play(ACTION_SETS["two"][int(action)], 4)
    assert status.cleared


@pytest.mark.parametrize(("level", "kind_of_area"), [("1-2", UNDERGROUND), ("3-2", 1), ("7-2", 0), ("8-4", 3)])
def test_they_begin_other_levels_alike(level, kind_of_area):
    pair = Pair(level)
    status = pair.play("right", 30)
    assert (status.level, pair.fast.ram()[AREA]) == (level, kind_of_area) and status.in_control and status.x > 40


@pytest.mark.slow
def test_they_agree_on_the_way_down_a_pipe():
    pair = Pair()
    pair.play("", 1)
    for action in CLEAR[:STEPS_TO_THE_PIPE]:
        pair.play(ACTION_SETS["two"][int(action)], 4)
    for _ in range(100):
        pair.play("down", 3)
    assert pair.fast.ram()[AREA] == UNDERGROUND


@pytest.mark.slow
def test_they_agree_on_a_frame_that_only_just_ends_in_time():
    pair = Pair()
    pair.play("", 1)
    for action in CLEAR[:STEPS_TO_THE_CROWD]:
        pair.play(ACTION_SETS["two"][int(action)], 4)
    for address, value in FIERY.items():
        pair.fast.write(address, value)
        pair.plain.write(address, value)
    presses = "a,b,left b,a,right a b,b,right a,right b,,right a,right b,b,right a"
    for buttons in presses.split(","):
        pair.play(buttons, 7 if buttons == "left b" else 4)


@pytest.mark.slow
def test_an_agent_cannot_tell_them_apart():
    def course(emulator):
        settings = MarioSettings(emulator=emulator, merge="max", highlight=[216, 40, 0], actions="simple")
        batch = make_batch("mario", settings, 2)
        first = [batch.start(index, index) for index in range(2)]
        steps = [batch.step(row, np.ones(2, bool)) for row in np.random.default_rng(0).integers(7, size=(100, 2))]
        return first, steps, batch.picture(1), batch.extras(1), batch.provenance()

    np.testing.assert_equal(*map(course, EMULATORS))


def test_a_saved_game_goes_on_alike_in_another_batch():
    first, second = (make_batch("mario", MarioSettings(emulator="compiled"), 1) for _ in range(2))
    first.start(0, 1)
    actions, playing = np.random.default_rng(0).integers(2, size=(30, 1)), np.ones(1, bool)
    for row in actions:
        first.step(row, playing)
    second.load_state_dict(first.state_dict())
    np.testing.assert_equal(
        *([batch.picture(0), *(batch.step(row, playing) for row in actions)] for batch in (first, second))
    )


def test_it_needs_no_extra(monkeypatch):
    monkeypatch.setattr(retro, "find_spec", lambda name: None if name == "stable_retro" else find_spec(name))
    assert make_batch("mario", MarioSettings(emulator="compiled"), 1).start(0, 0).any()


def test_other_cartridges_are_refused(tmp_path):
    rom = read_rom(None)
    for content in rom[:-8], rom[:100] + bytes([rom[100] ^ 1]) + rom[101:]:
        (tmp_path / "rom").write_bytes(content)
        with pytest.raises(InputError, match=r"rom: .*set 'emulator: stable-retro'"):
            make_batch("mario", MarioSettings(emulator="compiled", rom=str(tmp_path / "rom")), 1)

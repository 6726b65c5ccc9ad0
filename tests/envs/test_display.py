import errno
import subprocess
import sys
from pathlib import Path
from typing import ClassVar
from unittest.mock import patch

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageSequence

from arcadelab.envs import display
from arcadelab.envs.batch import Step
from arcadelab.envs.settings import GameSettings
from arcadelab.errors import InputError

pygame = display.load_pygame()


def flat(level, height=21, width=33):
    return np.full((height, width, 3), (level, 255 - level, 40), np.uint8)


def down(key):
    return pygame.event.Event(pygame.KEYDOWN, key=key)


def up(key):
    return pygame.event.Event(pygame.KEYUP, key=key)


@pytest.fixture
def unseen_window(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")


class ScriptedGame:
    """Posts the next events of its script whenever it is drawn, and logs what the window asks of it."""

    steps_per_second = 1000

    def __init__(self, script, length):
        self.script, self.length, self.log = iter(script), length, []

    def start(self, index, seed):
        self.log.append("start")
        self.steps = 0

    def picture(self, index):
        for event in next(self.script, [down(pygame.K_ESCAPE)]):
            pygame.event.post(event)
        return flat(0)

    def step(self, actions, playing):
        self.log.append(int(actions[0]))
        self.steps += 1
        return Step(None, None, None, [self.steps == self.length], [False], [False])

    def scores(self):
        return [self.steps]

    def success(self, index):
        return None

    def close(self):
        self.log.append("close")


def played(script, length):
    scripted = ScriptedGame(script, length)

    class ScriptedSettings(GameSettings):
        keys: ClassVar = {("left",): 1, ("right",): 2, ("space",): 3, ("left", "space"): 4}

    def make_batch(game, settings, size, *, draw=False):
        assert (settings.frame_skip, draw) == (1, True)
        return scripted

    with patch.object(display.playing, "make_batch", make_batch):
        display.play("scripted", ScriptedSettings(frame_skip=4))
    return scripted.log


def test_keys_become_actions(unseen_window):
    left, right, space = pygame.K_LEFT, pygame.K_RIGHT, pygame.K_SPACE
    script_and_actions = [
        ([down(left)], 1),
        ([], 1),  # still held
        ([down(space)], 4),  # the longest match
        ([up(space), down(right)], 2),  # the later of two
        ([up(right)], 1),
        ([up(left)], 0),
        ([down(space), up(space)], 3),  # a tap between two steps
        ([], 0),
    ]
    script, actions = zip(*script_and_actions, strict=True)
    assert played(script, length=len(script)) == ["start", *actions, "close"]


def test_a_game_waits_for_a_key_stops_at_its_end_and_restarts_once(unseen_window):
    script = [[], [down(pygame.K_x)], [down(pygame.K_LEFT)], [], [], [], [down(pygame.K_r)], [], [up(pygame.K_r)], []]
    assert played(script, length=2) == ["start", 1, 1, "start", 1, 1, "close"]
    assert not pygame.display.get_init()


def test_a_game_without_keys_is_refused():
    from arcadelab.envs.outside.settings import OutsideSettings

    with pytest.raises(InputError, match="no keyboard controls"):
        display.play("CartPole-v1", OutsideSettings())


def test_show_enlarges_small_pictures_and_stops_when_closed(unseen_window):
    def pictures():
        yield flat(200, 100, 50)
        screen = pygame.display.get_surface()
        seen.append((screen.get_size(), tuple(screen.get_at((349, 699)))[:3]))
        pygame.event.post(pygame.event.Event(pygame.QUIT))
        yield flat(0, 100, 50)
        seen.append("asked for more")

    seen = []
    display.show(pictures(), 1000, "title")
    assert seen == [((350, 700), (200, 55, 40))]


@pytest.mark.parametrize("driver", ["no-such-driver", "no-such-driver,dummy"])
def test_no_display_is_an_input_error(monkeypatch, driver):
    monkeypatch.setenv("SDL_VIDEODRIVER", driver)
    with pytest.raises(InputError, match="no display"):
        display.show([flat(0)], 1000, "title")


@pytest.mark.parametrize("name", ["-y.mp4", "a b%d.MP4", "pipe:1.mp4" if sys.platform != "win32" else "pipe.mp4"])
def test_mp4_holds_every_picture_under_any_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    assert display.write_video((flat(level) for level in (0, 100, 200)), Path(name), 7.5) == 3
    assert [path.name for path in tmp_path.iterdir()] == [name]
    about, *frames = imageio_ffmpeg.read_frames(str(Path(name).rename("plain.mp4")))
    assert (about["size"], about["fps"], about["codec"], about["pix_fmt"][:7]) == ((34, 22), 7.5, "h264", "yuv420p")
    colours = [np.frombuffer(frame, np.uint8).reshape(22, 34, 3)[5, 5] for frame in frames]
    np.testing.assert_allclose(colours, [(0, 255, 40), (100, 155, 40), (200, 55, 40)], atol=8)


def test_a_fast_gif_drops_frames_and_keeps_its_length(tmp_path):
    assert display.write_video((flat(20 * index) for index in range(12)), tmp_path / "a.gif", 60) == 6
    with Image.open(tmp_path / "a.gif") as gif:
        frames = [
            (frame.convert("RGB").getpixel((5, 5))[0], frame.info["duration"]) for frame in ImageSequence.Iterator(gif)
        ]
    reds, milliseconds = zip(*frames, strict=True)
    np.testing.assert_allclose(reds, [0, 40, 80, 120, 160, 200], atol=2)
    assert sum(milliseconds) == pytest.approx(200, abs=10)


@pytest.mark.parametrize("name", ["a.avi", "a", "missing/a.mp4", "folder.mp4"])
def test_a_bad_path_is_refused_before_any_picture_is_made(tmp_path, name):
    (tmp_path / "folder.mp4").mkdir()
    pictures = iter([flat(0)])
    with pytest.raises(InputError, match=Path(name).name):
        display.write_video(pictures, tmp_path / name, 30)
    assert next(pictures, None) is not None


@pytest.mark.parametrize("pictures", [[], [flat(0), flat(0, 8, 8)], [flat(0) / 255]])
def test_bad_pictures_leave_the_folder_as_it_was(tmp_path, pictures):
    (tmp_path / "old.mp4").write_text("old")
    for name in ("old.mp4", "new.mp4"):
        with pytest.raises(InputError, match="pictures"):
            display.write_video(pictures, tmp_path / name, 30)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_full_disk_is_no_input_error(tmp_path, monkeypatch):
    def full(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "open", full)
    with pytest.raises(OSError, match="No space"):
        display.write_video([flat(0)], tmp_path / "a.mp4", 30)


def test_a_failure_of_ffmpeg_is_reported_in_its_words(tmp_path):
    with pytest.raises(OSError, match=r"(?s)ffmpeg could not write the video: .*Invalid argument"):
        display.write_video([flat(0, 200, 200)] * 5, tmp_path / "a.mp4", -1)


@pytest.mark.parametrize("channels", [1, 2, 3])
@pytest.mark.parametrize("height", [10, 100])
def test_beside_shows_the_game_and_all_of_the_stack(channels, height):
    levels = np.arange(100, 100 + 3 * channels, dtype=np.uint8)
    both = display.beside(flat(7, height, 60), np.tile(levels[:, None, None], (1, 12, 9)), channels)
    zoom = len(both) // height
    assert (both[:, : 60 * zoom] == flat(7)[0, 0]).all()
    colours, counts = np.unique(both[:, 60 * zoom :].reshape(-1, 3), axis=0, return_counts=True)
    expected = levels.reshape(3, 3) if channels == 3 else np.tile(levels[:, None], 3)
    np.testing.assert_array_equal(colours[1:], expected)  # after the background
    assert len(set(counts[1:])) == 1
    assert counts[1] % (12 * 9) == 0


@pytest.mark.slow
def test_pygame_loads_late_and_silently(monkeypatch):
    monkeypatch.delenv("PYGAME_HIDE_SUPPORT_PROMPT", raising=False)
    code = "import sys, arcadelab.envs.display as d; print('pygame' in sys.modules); d.load_pygame()"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["False"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
def test_without_a_display_the_refusal_is_all_that_is_printed(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)
    done = subprocess.run([sys.executable, "-m", "arcadelab", "play", "flappy-bird"], capture_output=True, text=True)
    (line,) = (done.stdout + done.stderr).splitlines()
    assert "no display" in line

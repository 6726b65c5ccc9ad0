"""The picture for people, and the frames for pixel agents."""

import subprocess
import sys

import numpy as np
import pytest

from arcadelab.envs import display
from arcadelab.envs.registry import make_batch
from arcadelab.envs.space_survival import art, screen
from arcadelab.envs.space_survival.batch import SpaceSurvivalBatch
from arcadelab.envs.space_survival.settings import SpaceSurvivalPixelSettings, SpaceSurvivalSettings

pygame = display.load_pygame()
PLAYING = np.ones(1, bool)


def empty_field():
    batch = make_batch("space-survival", SpaceSurvivalSettings(), 1)
    batch.start(0, 0)
    batch.games["rock_count"] = 0
    return batch


def painted(batch):
    codes = np.full((300, 250), 99, np.uint8)
    screen.paint(batch.games, 0, screen.SHEET, codes)
    return screen.PALETTE[codes]


@pytest.mark.parametrize(("draw", "zoom"), [(painted, 1), (lambda batch: batch.picture(0), 2)])
@pytest.mark.parametrize(
    ("name", "record", "box"),  # left, top, right, bottom
    [
        ("rock", (30, 40, 14, 13, 0, 2, 5, 0), (30, 40, 44, 53)),
        ("rock", (-25, 100, 60, 49, 0, 2, 25, 4), (0, 100, 35, 149)),
        ("rock", (220, 100, 50, 42, 0, 2, 21, 3), (220, 100, 250, 142)),
        ("bullet", (60, 70), (60, 70, 73, 124)),
        ("power_up", (200, 50, 20, 20, 0), (200, 50, 220, 70)),
        ("power_up", (200, 50, 18, 25, 1), (200, 50, 218, 75)),
    ],
)
def test_an_object_is_drawn_where_the_rules_put_it(draw, zoom, name, record, box):
    batch = empty_field()
    without = draw(batch)
    batch.games[0][f"{name}s"][0], batch.games[0][f"{name}_count"] = record, 1
    rows, columns = (draw(batch) != without).any(axis=2).nonzero()
    drawn = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
    np.testing.assert_allclose(drawn / zoom, box, atol=2)


def test_the_agents_gauges_show_health_and_the_gun():
    batch = empty_field()
    batch.games["health"], batch.games["reload_phase"] = 25, 29
    for loaded, colour in ((True, art.WHITE), (False, art.STEEL)):
        batch.games["loaded"] = loaded
        np.testing.assert_array_equal(painted(batch)[-1], [art.GREEN] * 30 + [(0, 0, 0)] * 160 + [colour] * 60)


def test_a_picture_shows_the_state_and_neither_changes_it_nor_opens_a_window():
    pygame.quit()
    changes = [("frame", 0), ("score", 50), ("score", 10_000), ("health", 30), ("health", -5), ("gun_level", 2)]
    pictures = set()
    for name, value in [*changes, ("loaded", False), ("ship_left", 0)]:
        batch = empty_field()
        batch.games[name] = value
        state, picture = batch.state_dict(), batch.picture(0)
        assert (picture.shape, picture.dtype, batch.state_dict()) == ((600, 500, 3), np.uint8, state)
        pictures.add(picture.tobytes())
    assert len(pictures) == 8
    assert not pygame.display.get_init()


@pytest.mark.slow
@pytest.mark.parametrize("merge", ["last", "max"])
def test_the_pixel_game_is_the_same_game_averaged_down(merge):
    weights = {"hit_weight": 1.4, "actions": 6}
    plain = make_batch("space-survival", SpaceSurvivalSettings(**weights), 1)
    view = {"size": 50, "colour": "green", "merge": merge, "frame_skip": 7}
    pixels = make_batch(
        "space-survival-pixels", SpaceSurvivalPixelSettings(**weights, **view, reward_scale=0.5, death_penalty=10), 1
    )
    plain.start(0, 4)
    pixels.start(0, 4)
    chance, over = np.random.default_rng(0), False
    while not over:
        action, reward, frames = chance.integers(6, size=1), 0, []
        for number in range(7):
            step = plain.step(action, PLAYING)
            reward, over = reward + step.own_rewards[0], step.terminated[0]
            if number >= 5:
                frames.append(painted(plain)[..., 1].reshape(50, 6, 50, 5).mean(axis=(1, 3)))
        seen = pixels.step(action, PLAYING)
        expected = np.maximum(*frames) if merge == "max" and not over else frames[-1]
        np.testing.assert_allclose(seen.observations[0, -1], expected, atol=0.51)
        assert (seen.terminated[0], pixels.scores()[0]) == (over, plain.scores()[0])
        assert seen.rewards[0] == pytest.approx(0.5 * (reward - 10 * over))
    assert plain.scores()[0] > 0


def test_the_random_wait_passes_frames_of_that_game_alone():
    pixels = make_batch("space-survival-pixels", SpaceSurvivalPixelSettings(random_wait=3), 40)
    for index in range(40):
        pixels.start(index, index)
    assert set(pixels.source.batch.games["frame"]) == {0, 1, 2, 3}


@pytest.mark.parametrize("settings", [SpaceSurvivalSettings(frame_skip=2), SpaceSurvivalPixelSettings(random_wait=30)])
def test_a_person_moves_and_fires_at_once(monkeypatch, settings):
    left, space = ({"key": key} for key in (pygame.K_LEFT, pygame.K_SPACE))
    script = iter([[(pygame.KEYDOWN, left)], [(pygame.KEYDOWN, space)], [(pygame.KEYUP, left)], [(pygame.QUIT, {})]])
    seen, picture = [], SpaceSurvivalBatch.picture

    def press_keys_and_draw(batch, index):
        seen.append(batch.games[index][["frame", "ship_left", "bullet_count"]].tolist())
        for kind, details in next(script):
            pygame.event.post(pygame.event.Event(kind, details))
        return picture(batch, index)

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(SpaceSurvivalBatch, "picture", press_keys_and_draw)
    display.play("space-survival", settings)
    assert seen == [(0, 113, 0), (1, 105, 0), (2, 97, 1), (3, 97, 1)]


@pytest.mark.slow
def test_settings_load_no_compiler_and_training_loads_no_pygame():
    code = """if True:
        import sys
        from arcadelab.envs.registry import make_batch
        from arcadelab.envs.space_survival.settings import SpaceSurvivalPixelSettings
        print("numba" in sys.modules)
        make_batch("space-survival-pixels", SpaceSurvivalPixelSettings(), 1).start(0, 0)
        print("numba" in sys.modules, "pygame" in sys.modules)
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["False", "True", "False"]

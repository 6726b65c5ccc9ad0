"""The window that follows the highlight."""

import numpy as np
import pytest
from pydantic import ValidationError

from arcadelab.envs.atari.settings import FroggerSettings
from arcadelab.envs.pixels.following import follow
from arcadelab.envs.registry import make_batch


def followed(frame, side, centre=(0, 0)):
    centre, window = np.array(centre), np.empty((len(frame), side, side), np.uint8)
    follow(frame, centre, window)
    return centre.tolist(), window


@pytest.mark.parametrize("side", [8, 9, 50])
@pytest.mark.parametrize("place", [(0, 0), (19, 19), (0, 19), (10, 3)])
def test_the_window_is_a_slice_of_the_frame_padded_with_gray(side, place):
    frame = np.random.default_rng(side).integers(128, size=(3, 20, 20), dtype=np.uint8)
    frame[:, place[0], place[1]] = 255
    padded = np.pad(frame, [(0, 0), (side // 2, side), (side // 2, side)], constant_values=127)
    plain = padded[:, place[0] : place[0] + side, place[1] : place[1] + side]
    np.testing.assert_equal(followed(frame, side)[1], plain)


def test_the_centre_is_that_of_the_lowest_patch_and_stays_while_none_shows():
    frame = np.zeros((1, 20, 20), np.uint8)
    assert followed(frame, 8, (5, 6))[0] == [5, 6]
    frame[0, 2:5, 15:18] = 255
    assert followed(frame, 8)[0] == [3, 16]
    frame[0, 10, 2], frame[0, 11, 6] = 127 + 30, 127 + 90  # (30 x 2 + 90 x 6) / 120 = 5
    assert followed(frame, 8)[0] == [11, 5]


@pytest.mark.slow
def test_the_frog_stays_in_the_middle_and_a_resumed_game_remembers_where():
    settings = FroggerSettings(follow_highlight=40)
    batch, resumed = make_batch("frogger", settings, 1), make_batch("frogger", settings, 1)
    batch.start(0, 0)
    for action in [2, 0, 2, 0, 1, 0, 3]:
        newest = batch.step(np.array([action]), np.ones(1, bool)).observations[0, -1]
        assert np.argwhere(newest > 127).mean(axis=0) == pytest.approx([20, 20], abs=1)
    resumed.load_state_dict(batch.state_dict())
    assert resumed.state_dict()["centres"].tolist() == batch.state_dict()["centres"].tolist() != [[0, 0]]


def test_following_needs_a_highlight():
    with pytest.raises(ValidationError, match="set highlight"):
        FroggerSettings(follow_highlight=40, highlight="none")

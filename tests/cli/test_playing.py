import pytest

from arcadelab.cli.playing import play_game
from arcadelab.errors import InputError


@pytest.mark.parametrize("setting", ["head_start=true", "frame_skip=2"])
def test_play_refuses_a_setting_that_it_would_overwrite(setting):
    with pytest.raises(InputError, match="when a person plays"):
        play_game("flappy-bird", [setting])

"""The settings of Flappy Bird."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from arcadelab.envs.pixels.settings import Crop, Merge, PixelSettings, Weight
from arcadelab.envs.settings import GameSettings
from arcadelab.settings import Count


class FlappyBirdSettings(PixelSettings):
    training_aids: ClassVar[frozenset[str]] = PixelSettings.training_aids | {"height_penalty", "follow_bird"}
    keys: ClassVar[dict[tuple[str, ...], int]] = {("space",): 1, ("up",): 1}
    bytes_per_row = 2

    crop: Crop = (0, 404, 0, 288)
    """The part of the screen to keep, as [top, bottom, left, right] in pixels: the sky. `none` keeps it all."""
    merge: Merge = "last"
    """How the last two frames of a step become one. Nothing flickers here, so the last is enough."""
    random_wait: Annotated[int, Field(ge=0, le=30)] = 0
    """Each game begins with up to this many frames without a flap. One more than 30 would ground the bird."""
    rules: Literal["gymnasium", "original"] = "gymnasium"
    """Those of flappy-bird-gymnasium, or the earlier study's: gaps that vary twice as much, and 1 reward per frame."""
    flap: Literal["tapped", "held", "on-press"] = "tapped"
    """Flap on a step's first frame (`tapped`), on all of them (`held`), or only as the button goes down, for people."""
    head_start: bool = False
    """A script flies the bird toward the first gap, and hands over 20 frames before the pipe."""
    height_penalty: Weight = 0.0
    """The cost of a frame at the top or the bottom of the sky, falling linearly to nothing halfway between them."""
    follow_bird: bool = False
    """Before the crop, the screen is shifted up or down so that the bird is halfway up the sky, at row 202."""
    max_pipes: Count = 1000
    """The game is cut off, as a success, after this many pipes."""

    def score_range(self) -> tuple[float, float]:
        return 0, self.max_pipes

    def pressed_frames(self) -> int:
        return 1 if self.flap == "tapped" else self.frame_skip

    def ignored(self) -> dict[str, str]:
        ignored = {"episode_per_life": "a game with several lives"}
        if self.frame_skip == 1 and self.flap != "on-press":
            ignored["flap"] = "frame_skip: 2 or more"
        return ignored

    def for_people(self) -> GameSettings:
        return super().for_people().model_copy(update={"flap": "on-press", "head_start": False})

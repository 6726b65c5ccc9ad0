"""The settings of Frogger and of any other Atari game."""

from typing import ClassVar, Literal

from arcadelab.envs.pixels.settings import Crop, Highlight, PixelSettings, Wait, Weight
from arcadelab.envs.settings import GameSettings
from arcadelab.settings import Fraction

_FRAMES_PER_STICK_READING = 2  # Frogger reads the stick on alternate frames, so a shorter tap could be missed
_STICK = ["up", "right", "left", "down", "up right", "up left", "down right", "down left"]
_FULL_ACTIONS = ["", "space", *_STICK, *(f"{direction} space" for direction in _STICK)]


class AtariSettings(PixelSettings):
    keys: ClassVar[dict[tuple[str, ...], int]] = {
        tuple(held.split()): action for action, held in enumerate(_FULL_ACTIONS) if held
    }

    sticky_actions: Fraction = 0.25
    """The chance, on each frame, that the previous frame's action is repeated in place of the chosen one."""
    random_wait: Wait = 30
    """Each game begins with up to this many frames without input."""
    actions: Literal["minimal", "full"] = "minimal"
    """The actions that this game uses, or all 18 of the joystick."""

    def for_people(self) -> GameSettings:
        return super().for_people().model_copy(update={"actions": "full"})


class FroggerSettings(AtariSettings):
    training_aids: ClassVar[frozenset[str]] = AtariSettings.training_aids | {"retreat_penalty"}
    keys: ClassVar[dict[tuple[str, ...], int]] = {("up",): 1, ("right",): 2, ("left",): 3, ("down",): 4}
    bytes_per_row = 13

    crop: Crop = (13, 181, 8, 152)
    """The part of the screen to keep, as [top, bottom, left, right] in pixels: the playfield. `none` keeps it all."""
    highlight: Highlight = ((110, 156, 66), (162, 162, 42))
    """Colours shown at 255, while all others are dimmed by half: the frog, alone and carrying the lady frog."""
    stick: Literal["tapped", "held"] = "tapped"
    """A held stick hops once until it is released. A tapped one is released halfway through each step."""
    retreat_penalty: Weight = 0.0
    """Taken from the reward for each step in which the stick is pulled down."""

    def score_range(self) -> tuple[float, None]:
        return 0, None

    def pressed_frames(self) -> int:
        return self.frame_skip if self.stick == "held" else max(_FRAMES_PER_STICK_READING, self.frame_skip // 2)

    def ignored(self) -> dict[str, str]:
        return {"stick": "frame_skip: 3 or more"} if self.frame_skip <= _FRAMES_PER_STICK_READING else {}

    def for_people(self) -> GameSettings:
        return super().for_people().model_copy(update={"actions": "minimal"})

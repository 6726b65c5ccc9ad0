"""The settings of Frogger and of any other Atari game."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import model_validator

from arcadelab.envs.pixels.settings import Crop, Highlight, PixelSettings, Wait, Weight
from arcadelab.envs.settings import GameSettings
from arcadelab.settings import UNSTORED_DEFAULT, Fraction, fold_keys

_FRAMES_PER_STICK_READING = 2  # Frogger reads the stick on alternate frames, so a shorter tap could be missed
_STICK = ["up", "right", "left", "down", "up right", "up left", "down right", "down left"]
_FULL_ACTIONS = ["", "space", *_STICK, *(f"{direction} space" for direction in _STICK)]
_PROTOCOLS: dict[str, dict[str, Any]] = {
    "machado": {"random_wait": 0, "reward_transform": "clip"},
    "sb3": {"sticky_actions": 0.0, "reward_transform": "clip", "episode_per_life": True},
}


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


class AleSettings(AtariSettings):
    protocol: Annotated[Literal["none", "machado", "sb3"], UNSTORED_DEFAULT] = "none"
    """`machado` has sticky actions and whole games. `sb3` is SB3's `AtariWrapper`. Other keys outrank what it sets."""

    @model_validator(mode="before")
    @classmethod
    def _with_its_protocol(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        given = fold_keys(values)
        return _PROTOCOLS.get(str(given.get("protocol")).strip().casefold(), {}) | given

    def starts_episodes_blank(self) -> bool:
        return self.protocol == "sb3"

    def for_people(self) -> GameSettings:
        return super().for_people().model_copy(update={"protocol": "none"})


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

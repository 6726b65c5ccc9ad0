"""The settings of Super Mario Bros."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, model_validator

from arcadelab.envs.mario.levels import FIRST_LEVEL, LEVELS, is_dark
from arcadelab.envs.pixels.settings import Colour, Crop, Merge, PixelSettings, Wait, Weight
from arcadelab.envs.settings import GameSettings
from arcadelab.settings import UNSTORED_DEFAULT, Fraction, fold_keys

# The buttons of each action. A jumps and B runs.
_RIGHT_ONLY = ("", "right", "right a", "right b", "right a b")
_SIMPLE = (*_RIGHT_ONLY, "a", "left")
ACTION_SETS = {
    "two": ("right", "right a"),
    "run": ("right b", "right a b"),
    "right-only": _RIGHT_ONLY,
    "simple": _SIMPLE,
    "complex": (*_SIMPLE, "left a", "left b", "left a b", "down", "up"),
}
_KEYS = {"a": "space", "b": "x"}


def _is_a_level(text: str) -> str:
    if text not in LEVELS:
        raise ValueError(f"'{text:.20}' is no level. Write WORLD-STAGE, from 1-1 to 8-4")
    return text


class MarioSettings(PixelSettings):
    training_aids: ClassVar[frozenset[str]] = PixelSettings.training_aids | {"flag_bonus", "emulator"}
    keys: ClassVar[dict[tuple[str, ...], int]] = {
        tuple(_KEYS.get(button, button) for button in buttons.split()): action
        for action, buttons in enumerate(ACTION_SETS["complex"])
        if buttons
    }
    bytes_per_row = 11

    level: Annotated[str, AfterValidator(_is_a_level), UNSTORED_DEFAULT] = FIRST_LEVEL
    """From 1-1 to 8-4."""
    colour: Colour = "blue"
    """Gray by brightness (`luma`), a channel, or `rgb`. Blue shows Mario against a sky. Dark levels get luma."""
    crop: Crop = (24, 208, 0, 240)
    """The part of the screen to keep, as [top, bottom, left, right] in pixels: the level. `none` keeps it all."""
    merge: Merge = "last"
    """How the last two frames of a step become one. Little flickers here, so the last is enough."""
    sticky_actions: Fraction = 0.25
    """The chance, on each frame, that the previous frame's action is repeated in place of the chosen one."""
    random_wait: Wait = 30
    """Each game begins with up to this many frames without input."""
    actions: Literal["two", "run", "right-only", "simple", "complex"] = "two"
    """`two` walks right, with or without a jump, and `run` does so running. The others have 5, 7 and 12 actions."""
    flag_bonus: Weight = 0.0
    """Added to the reward for reaching the flag, or a castle's axe."""
    emulator: Literal["stable-retro", "compiled"] = "stable-retro"
    """`compiled` is several times as fast and needs no extra, but plays only the ROM in gym-super-mario-bros."""
    rom: str | None = None
    """The path of your ROM. Without one, that inside an installed gym-super-mario-bros is used."""

    @model_validator(mode="before")
    @classmethod
    def _visible_in_the_dark(cls, values: Any) -> Any:
        """Mario has next to no blue in him, and neither has a black sky."""
        if isinstance(values, dict) and is_dark(str(fold_keys(values).get("level", FIRST_LEVEL))):
            return {"colour": "luma"} | fold_keys(values)
        return values

    def ignored(self) -> dict[str, str]:
        return {"episode_per_life": "a game with several lives"}

    def for_people(self) -> GameSettings:
        return super().for_people().model_copy(update={"actions": "complex"})

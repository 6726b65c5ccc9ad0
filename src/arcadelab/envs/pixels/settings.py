"""The settings that every pixel game shares."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from arcadelab.envs.settings import GameSettings
from arcadelab.settings import Fraction


def _keeps_some_pixels(crop: tuple[int, int, int, int]) -> tuple[int, int, int, int]:
    top, bottom, left, right = crop
    if top >= bottom or left >= right:
        raise ValueError("a crop is [top, bottom, left, right], with top < bottom and left < right")
    return crop


def _word_for_nothing(value: object) -> object:
    return None if isinstance(value, str) and value.strip().casefold() == "none" else value


def _one_or_more(colours: object) -> object:
    is_one = isinstance(colours, list | tuple) and not any(isinstance(each, list | tuple) for each in colours)
    return [colours] if is_one else colours


_Pixel = Annotated[int, Field(ge=0, le=10_000)]
_Level = Annotated[int, Field(ge=0, le=255)]
_Box = Annotated[tuple[_Pixel, _Pixel, _Pixel, _Pixel], AfterValidator(_keeps_some_pixels)]
Crop = Annotated[_Box | None, BeforeValidator(_word_for_nothing)]
_Colours = Annotated[tuple[tuple[_Level, _Level, _Level], ...], Field(max_length=8), BeforeValidator(_one_or_more)]
Highlight = Annotated[_Colours | None, BeforeValidator(_word_for_nothing)]
Colour = Literal["luma", "red", "green", "blue", "rgb"]
Merge = Literal["max", "mean", "last"]
Side = Annotated[int, Field(ge=8, le=512)]
Wait = Annotated[int, Field(ge=0, le=300)]
Weight = Annotated[float, Field(ge=0, le=1e6)]

_VIEW_KEYS = frozenset({"colour", "highlight", "follow_highlight", "crop", "size", "resize", "frame_stack", "merge"})
_REWARD_KEYS = frozenset({"reward_transform", "death_penalty", "score_bonus", "episode_per_life"})


class PixelSettings(GameSettings):
    """A game adds its own keys, and overrides the defaults that its protocol needs."""

    training_aids: ClassVar[frozenset[str]] = GameSettings.training_aids | _VIEW_KEYS | _REWARD_KEYS

    frame_skip: int = Field(default=4, ge=1, le=1000)
    """Frames for which each action is repeated."""
    frame_stack: int = Field(default=4, ge=1, le=32)
    """How many of the latest steps' frames make one observation."""
    colour: Colour = "luma"
    """Gray by brightness (`luma`), one of the three channels, or all of them (`rgb`)."""
    highlight: Highlight = None
    """A colour as [red, green, blue], or a list of up to 8, shown at 255 while all others are dimmed by half."""
    follow_highlight: Annotated[Side | None, BeforeValidator(_word_for_nothing)] = None
    """The side of a window, cut from the resized frame, that stays centred on the highlight. The agent sees only it."""
    crop: Crop = None
    """The part of the screen to keep, as [top, bottom, left, right] in pixels. `none` keeps it all."""
    size: Side = 84
    """The height and width to which the crop is resized."""
    resize: Literal["area", "nearest"] = "area"
    """`area` averages the pixels that it joins. `nearest` picks one, which compresses better but drops thin lines."""
    merge: Merge = "max"
    """How the last two frames of a step become one. `last` suits a game whose sprites do not flicker."""
    sticky_actions: Fraction = 0.0
    """The chance, on each frame, that the previous frame's action is repeated in place of the chosen one."""
    random_wait: Wait = 0
    """Each game begins with up to this many frames of action 0, or of no button where the game has buttons."""
    reward_transform: Literal["none", "clip", "sqrt"] = "none"
    """Applied to each step's reward before bonuses, penalties and scale: clipped to [-1, 1], or its signed root."""
    death_penalty: Weight = 0.0
    """Taken from the reward when a life is lost."""
    score_bonus: Weight = 0.0
    """Added to the reward for each point scored."""
    episode_per_life: bool = False
    """Each lost life ends a training episode. The game goes on, and scores are still those of whole games."""

    @model_validator(mode="after")
    def _has_something_to_follow(self) -> Self:
        if self.follow_highlight and not self.highlight:
            raise ValueError("follow_highlight needs a colour to follow; set highlight to the player's")
        return self

    def pressed_frames(self) -> int:
        """For how many frames of a step the chosen action applies. The rest get action 0."""
        return self.frame_skip

    def starts_episodes_blank(self) -> bool:
        """Whether an episode's first stack is black but for its newest frame, as in SB3. If not, that frame repeats."""
        return False

    def channels_per_frame(self) -> int:
        return 3 if self.colour == "rgb" else 1

    def for_people(self) -> GameSettings:
        return self.model_copy(update={"frame_skip": 1, "sticky_actions": 0.0, "random_wait": 0})

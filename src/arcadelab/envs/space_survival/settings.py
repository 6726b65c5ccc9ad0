"""The settings of Space Survival. The defaults are the final version of the Space_RL write-up."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from arcadelab.envs.pixels.settings import Merge, PixelSettings
from arcadelab.envs.settings import GameSettings, StackingSettings
from arcadelab.envs.space_survival import rules

_Weight = Annotated[float, Field(ge=0, le=1e6)]


class _Rewards(GameSettings):
    hit_weight: _Weight = 0.8
    """Shooting a rock earns this x its points x (0.4 + 0.6 x the share of health left)."""
    collision_weight: _Weight = 1.2
    """A collision costs this x the health lost x (2 - the share of health left)."""
    shield_weight: _Weight = 1.4
    """A shield earns this x the health gained x (1 - the share of health left)."""
    pickup_reward: _Weight = 16.0
    """Earned by a power-up that raises no health: a gun, or a shield at full health."""
    time_penalty: _Weight = 0.25
    """The cost of each frame."""
    time_penalty_by_score: bool = False
    """Add 0.05 to the time penalty at each of 1,000, 3,000 and 6,000 points."""
    dry_fire_penalty: _Weight = 1.0
    """The cost of firing an unloaded gun, charged once per shot."""
    reload_reward: _Weight = 0.5
    """Earned when the gun is loaded again after a shot."""
    wall_penalty: _Weight = 0.5
    """The cost of each frame spent pushing against a wall."""
    centre_reward: _Weight = 0.0
    """Earned each frame in the middle of the field, falling linearly to nothing at its edges."""


class _Game(_Rewards):
    """What the game has whether the agent sees numbers or pixels."""

    training_aids = frozenset(_Rewards.model_fields) - {"frame_skip", "wrappers", "imports"}
    keys: ClassVar[dict[tuple[str, ...], int]] = {
        ("left",): rules.LEFT,
        ("right",): rules.RIGHT,
        ("space",): rules.FIRE,
        ("left", "space"): rules.LEFT_AND_FIRE,
        ("right", "space"): rules.RIGHT_AND_FIRE,
    }

    actions: Literal[4, 6] = 4
    """4: nothing, left, right and fire. 6 adds firing while moving left or right."""

    def score_range(self) -> tuple[float, float]:
        """The frame that wins may hit every rock."""
        largest = max(radius for _, _, radius in rules.ROCK_KINDS)
        return 0, rules.WINNING_SCORE + rules.ROCKS * rules.POINTS_PER_RADIUS * largest

    def for_people(self) -> GameSettings:
        return super().for_people().model_copy(update={"actions": 6})


class SpaceSurvivalSettings(_Game, StackingSettings):
    training_aids = _Game.training_aids | {"radius", "frame_stack"}

    radius: Literal["number", "one-hot"] = "number"
    """How the agent sees a rock's size: as its radius (51 numbers in all), or as one of five classes (83)."""

    def layout(self) -> dict[str, Any]:
        ship, power_up = [2.0, 1.0, 1.0, 1.0, 1.0], [4.0, 3.0, 1.0]
        rock = [4.0, 3.0, 1.0, 2.0, *([1.0] * len(rules.ROCK_KINDS) if self.radius == "one-hot" else [0.06])]
        ship_x, reload_phase = 0, 4
        scale = ship + rock * rules.ROCKS + power_up * rules.POWER_UPS_SEEN
        newest = (self.frame_stack - 1) * len(scale)
        return {
            "scale": scale * self.frame_stack,
            "objects": {"start": newest + len(ship), "count": rules.ROCKS, "width": len(rock)},
            "context": [newest + ship_x, newest + reload_phase],
            "nearest": 2,
        }


class SpaceSurvivalPixelSettings(_Game, PixelSettings):
    """The same game and reward, seen as a screen 250 wide and 300 high."""

    training_aids = _Game.training_aids | PixelSettings.training_aids
    bytes_per_row = 6

    frame_skip: int = Field(default=4, ge=1, le=1000)
    """Frames for which each action is repeated."""
    merge: Merge = "last"
    """How the last two frames of a step become one. Nothing flickers in this game, so the last is enough."""

    def ignored(self) -> dict[str, str]:
        return super().ignored() | {"episode_per_life": "a game with several lives"}

"""What an agent knows of its game, and what that rules out. Imports no torch."""

from dataclasses import dataclass, replace
from typing import Any

from gymnasium import spaces

from arcadelab.agents.parts import WHITE, Part, holds_pixels, is_picture, parts_of, planes_of

# Filters, size and stride of each layer.
CONVOLUTIONS = {
    "small-cnn": ((16, 8, 4), (32, 4, 2)),
    "nature-cnn": ((32, 8, 4), (64, 4, 2), (64, 3, 1)),
    "motion-cnn": ((16, 4, 4), (32, 4, 2)),
}
SMALLEST_IMAGE = {"small-cnn": 20, "nature-cnn": 36, "motion-cnn": 20}


@dataclass(frozen=True)
class Task:
    observation_space: spaces.Box
    action_space: spaces.Space[Any]
    layout: dict[str, Any] | None = None  # see GameSettings.layout
    channels_per_frame: int | None = None
    raw_space: spaces.Space[Any] | None = None  # the environment's own, which `observation_space` may flatten
    scale_images: bool = True  # whether flattening divided them by 255
    first_action: int = 0  # see GameBatch.first_action
    has_masks: bool = False

    @property
    def has_images(self) -> bool:
        return len(self.observation_space.shape) == 3 and holds_pixels(self.observation_space)

    @property
    def side(self) -> int:
        """The shorter one of an image."""
        return min(self.observation_space.shape[1:])

    @property
    def parts(self) -> list[Part]:
        """Of a dict or tuple observation."""
        if not isinstance(self.raw_space, spaces.Dict | spaces.Tuple):
            return []
        return parts_of(self.raw_space, scale_images=self.scale_images)

    @property
    def fitting_network(self) -> str:
        if self.has_images and self.side >= SMALLEST_IMAGE["small-cnn"]:
            return "small-cnn"
        if len(self.observation_space.shape) == 3 and is_picture(self.observation_space):
            return "grid-cnn"
        return "parts" if any(is_picture(part.space) for part in self.parts) else "mlp"

    def normalized(self, clip: float) -> "Task":
        """As the network meets it behind running statistics, which leave nothing to scale."""
        space = spaces.Box(-clip, clip, self.observation_space.shape)
        return replace(self, observation_space=space, layout=self.layout and self.layout | {"scale": None})

    @property
    def input_scale(self) -> Any:
        """The factors that bring the inputs near unit size, where they are known."""
        if self.has_images:
            return 1 / WHITE
        return (self.layout or {}).get("scale")

    @property
    def action_count(self) -> int | None:
        return int(self.action_space.n) if isinstance(self.action_space, spaces.Discrete) else None

    def misfit(self, needed_actions: str) -> str | None:
        """Why an agent cannot play this game, or None. It needs "discrete", "continuous" or "any" actions."""
        actions = self.action_space
        if needed_actions == "discrete" and not isinstance(actions, spaces.Discrete):
            others = "sac, ppo or a2c" if isinstance(actions, spaces.Box) else "ppo or a2c"
            return f"it needs discrete actions, and this game's are {actions}. Use {others}."
        if needed_actions == "continuous" and not isinstance(actions, spaces.Box):
            return f"it needs continuous actions, and this game's are {actions}. Use ppo, or dqn if they are Discrete."
        if not isinstance(actions, spaces.Discrete | spaces.Box | spaces.MultiDiscrete | spaces.MultiBinary):
            return f"no agent takes actions of {actions}. Wrap the environment to take a Discrete or a Box."
        if isinstance(actions, spaces.MultiDiscrete) and (actions.nvec.ndim > 1 or actions.start.any()):
            return "MultiDiscrete actions must be one row that starts at 0. Wrap the environment to shift them."
        if isinstance(actions, spaces.Box) and not actions.is_bounded():
            return "continuous actions need finite bounds. Give the environment's action space some."
        shape = self.observation_space.shape
        if self.has_images and shape[0] > min(shape[1:]):
            return f"images of {shape} have more channels than pixels a side. Stack fewer or enlarge them."
        return None

    def network_misfit(self, network: str) -> str | None:
        """Why this body cannot take the observations, or None."""
        if network == "set" and not (self.layout and self.layout.get("objects")):
            return "'set' needs a game whose observation lists objects, such as space-survival. Use mlp."
        if network in CONVOLUTIONS and not self.has_images:
            return f"'{network}' needs uint8 images. Use {self.fitting_network}."
        if network in CONVOLUTIONS and self.side < SMALLEST_IMAGE[network]:
            smallest = SMALLEST_IMAGE[network]
            return f"'{network}' needs images of {smallest} pixels a side or more. Use {self.fitting_network}."
        if network == "grid-cnn" and planes_of(self.observation_space) is None:
            return f"'grid-cnn' needs planes of 3x3 or more. Use {self.fitting_network}."
        if network == "parts" and not self.parts:
            return f"'parts' needs a dict or tuple observation. Use {self.fitting_network}."
        return None

"""What an agent knows of its game, and what that rules out. Imports no torch."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

# Filters, size and stride of each layer.
CONVOLUTIONS = {"small-cnn": ((16, 8, 4), (32, 4, 2)), "nature-cnn": ((32, 8, 4), (64, 4, 2), (64, 3, 1))}
_SMALLEST_IMAGE = {"small-cnn": 20, "nature-cnn": 36}


@dataclass(frozen=True)
class Task:
    observation_space: spaces.Box
    action_space: spaces.Space[Any]
    layout: dict[str, Any] | None = None  # see GameSettings.layout
    channels_per_frame: int | None = None

    @property
    def has_images(self) -> bool:
        space = self.observation_space
        return len(space.shape) == 3 and space.dtype == np.uint8 and space.low.max() == 0 and space.high.min() == 255

    @property
    def input_scale(self) -> Any:
        """The factors that bring the inputs near unit size, where they are known."""
        if self.has_images:
            return 1 / 255
        return (self.layout or {}).get("scale")

    @property
    def action_count(self) -> int | None:
        return int(self.action_space.n) if isinstance(self.action_space, spaces.Discrete) else None

    def misfit(self, needs_discrete_actions: bool) -> str | None:
        """Why an agent cannot play this game, or None."""
        actions = self.action_space
        if needs_discrete_actions and not isinstance(actions, spaces.Discrete):
            return f"it needs discrete actions, and this game's are {actions}. Use ppo or a2c."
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
            return f"'{network}' needs uint8 images. Use mlp."
        if network in CONVOLUTIONS and min(self.observation_space.shape[1:]) < _SMALLEST_IMAGE[network]:
            return f"'{network}' needs images of {_SMALLEST_IMAGE[network]} pixels a side or more. Use mlp."
        return None

"""What an agent knows of its game, and whether its settings fit that. Imports no torch."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from arcadelab.agents.settings import AgentSettings, EpsilonGreedySettings, LearnerSettings

# Filters, size and stride of each layer.
CONVOLUTIONS = {"small-cnn": ((16, 8, 4), (32, 4, 2)), "nature-cnn": ((32, 8, 4), (64, 4, 2), (64, 3, 1))}
_SMALLEST_IMAGE = {"small-cnn": 20, "nature-cnn": 36}
_DENSE_LAYERS = {"mlp": (128, 128), "set": (128, 128), "small-cnn": (256,), "nature-cnn": (512,)}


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


def with_network_chosen(settings: AgentSettings, task: Task) -> AgentSettings:
    """Replace `auto` and defaults that depend on the game, so that a run records the network it really had."""
    if not isinstance(settings, LearnerSettings):
        return settings
    network: str = settings.network
    if network == "auto":
        network = "small-cnn" if task.has_images else "mlp"
    precision = settings.precision
    if precision == "auto":
        precision = "bfloat16" if network in CONVOLUTIONS else "float32"
    net_arch = _DENSE_LAYERS[network] if settings.net_arch is None else settings.net_arch
    return settings.model_copy(update={"network": network, "net_arch": net_arch, "precision": precision})


def ignored_on(settings: AgentSettings, task: Task) -> dict[str, str]:
    """As `settings.ignored`, with the keys that have no effect on this game."""
    chosen, unused = with_network_chosen(settings, task), settings.ignored()
    has_scale = task.has_images or "scale" in (task.layout or {})
    if isinstance(chosen, LearnerSettings) and (chosen.network in CONVOLUTIONS or not has_scale):
        unused["scale_inputs"] = "network: mlp or set, and images or the game space-survival"
    return unused


def misfit(settings: AgentSettings, task: Task) -> tuple[str, str] | None:
    """The key that keeps this agent from this game, and why, or None."""
    actions = task.action_space
    if settings.needs_discrete_actions and not isinstance(actions, spaces.Discrete):
        return "agent", f"it needs discrete actions, and this game's are {actions}. Use ppo or a2c."
    if not isinstance(actions, spaces.Discrete | spaces.Box | spaces.MultiDiscrete | spaces.MultiBinary):
        return "agent", f"no agent takes actions of {actions}. Wrap the environment to take a Discrete or a Box."
    if isinstance(actions, spaces.MultiDiscrete) and (actions.nvec.ndim > 1 or actions.start.any()):
        return "agent", "MultiDiscrete actions must be one row that starts at 0. Wrap the environment to shift them."
    if isinstance(actions, spaces.Box) and not actions.is_bounded():
        return "agent", "continuous actions need finite bounds. Give the environment's action space some."
    shape = task.observation_space.shape
    if task.has_images and shape[0] > min(shape[1:]):
        return "agent", f"images of {shape} have more channels than pixels a side. Stack fewer or enlarge them."
    if isinstance(settings, EpsilonGreedySettings) and isinstance(actions, spaces.Discrete):
        weights = settings.random_action_weights
        if weights is not None and len(weights) != actions.n:
            return "random_action_weights", f"this game has {actions.n} actions. Give one weight for each."
    return _network_misfit(settings.network, task) if isinstance(settings, LearnerSettings) else None


def _network_misfit(network: str, task: Task) -> tuple[str, str] | None:
    if network == "set" and not (task.layout and task.layout.get("objects")):
        return "network", "'set' needs a game whose observation lists objects, such as space-survival. Use mlp."
    if network in CONVOLUTIONS and not task.has_images:
        return "network", f"'{network}' needs uint8 images. Use mlp."
    if network in CONVOLUTIONS and min(task.observation_space.shape[1:]) < _SMALLEST_IMAGE[network]:
        return "network", f"'{network}' needs images of {_SMALLEST_IMAGE[network]} pixels a side or more. Use mlp."
    return None

"""An environment's observations in the form that a network takes."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces

from arcadelab.errors import InputError


def _is_channels_last_image(space: spaces.Box) -> bool:
    return space.dtype == np.uint8 and len(space.shape) == 3 and space.shape[2] < space.shape[0]


def network_observation(space: spaces.Space[Any], observation: Any) -> np.ndarray:
    """One observation of `space`, as a member of `network_space(space)`."""
    if not isinstance(space, spaces.Box):
        return np.asarray(spaces.flatten(space, observation), np.float32)
    if _is_channels_last_image(space):
        return np.ascontiguousarray(np.moveaxis(observation, 2, 0))
    if np.size(observation) != math.prod(space.shape):
        raise InputError(f"an observation has the shape {np.shape(observation)}. Declare that in observation_space.")
    return np.asarray(observation).reshape(space.shape or 1)


def network_space(space: spaces.Space[Any]) -> spaces.Space[Any]:
    """A Box as it is, with an image's channels first. Anything else is one flat vector, one-hot where discrete."""
    if isinstance(space, spaces.Box):
        low, high = (network_observation(space, bound) for bound in (space.low, space.high))
        return spaces.Box(low, high, dtype=low.dtype.type)
    if not space.is_np_flattenable:
        raise InputError(f"observations of {space} have no fixed size. Wrap the environment to give a Box.")
    flat: Any = spaces.flatten_space(space)
    return spaces.Box(flat.low.astype(np.float32), flat.high.astype(np.float32))

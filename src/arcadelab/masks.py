"""Action masks in sb3-contrib's form: one flat row, true where a choice is legal."""

from typing import Any

import numpy as np
from gymnasium import spaces


def choice_counts(space: spaces.Space[Any]) -> list[int] | None:
    """How many entries of a mask each part of an action has, or None for actions that take no mask."""
    match space:
        case spaces.Discrete():
            return [int(space.n)]
        case spaces.MultiDiscrete():
            return [int(count) for count in space.nvec.flat]
        case spaces.MultiBinary():
            return [2] * int(np.prod(space.shape))
    return None


def legal_sample(space: spaces.Space[Any], mask: np.ndarray | None) -> Any:
    """A uniformly random legal action, from the space's own stream."""
    counts = choice_counts(space)
    if mask is None or counts is None:
        return space.sample()
    parts = np.split(mask, np.cumsum(counts)[:-1])
    choices = [space.np_random.choice(np.flatnonzero(part) if part.any() else len(part)) for part in parts]
    return np.array(choices, space.dtype).reshape(space.shape or ())[()]

"""Random shifts of images: Kostrikov et al. (2021), "Image Augmentation Is All You Need"."""

from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.preprocessing import is_image_space

from arcadelab.agents.kernels.shifts import shifted


def check_shift(max_shift: int, observation_space: spaces.Space[Any]) -> None:
    if max_shift < 0:
        raise ValueError(f"max_shift must be 0 or more, not {max_shift}")
    if max_shift and not is_image_space(observation_space):
        raise ValueError("max_shift needs observations that are images")


def randomly_shifted(images: Any, max_shift: int, stream: np.random.Generator) -> Any:
    """Each image gets a shift of its own. With a `max_shift` of 0, nothing is drawn from the stream."""
    if not max_shift:
        return images
    return shifted(images, stream.integers(-max_shift, max_shift + 1, (len(images), 2)))

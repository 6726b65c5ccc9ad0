"""Where each part of a dict or tuple observation lies in the flat vector that agents are given. Imports no torch."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

WHITE = 255
SMALLEST_GRID = 3


class Part(NamedTuple):
    key: str
    space: spaces.Space[Any]
    start: int
    stop: int
    divisor: int  # of its numbers in the flat vector


def parts_of(space: spaces.Space[Any], *, scale_images: bool) -> list[Part]:
    parts, start = [], 0
    for key, leaf in _leaves(space, ""):
        is_scaled = scale_images and isinstance(leaf, spaces.Box) and len(leaf.shape) > 1 and leaf.high.flat[0] == WHITE
        parts.append(Part(key, leaf, start, start + spaces.flatdim(leaf), WHITE if is_scaled else 1))
        start = parts[-1].stop
    return parts


def _leaves(space: spaces.Space[Any], name: str) -> Iterator[tuple[str, spaces.Space[Any]]]:
    if not isinstance(space, spaces.Dict | spaces.Tuple):
        yield name, space
        return
    for key, part in space.items() if isinstance(space, spaces.Dict) else enumerate(space):
        yield from _leaves(part, f"{name}.{key}" if name else str(key))


def has_channels_last(shape: tuple[int, ...]) -> bool:
    """Two equal sides are the grid's. Otherwise the shorter end is the channels."""
    first, middle, last = shape
    return first == middle or (middle != last and last < first)


def planes_of(space: spaces.Space[Any]) -> tuple[int, int, int] | None:
    """Channels, height and width, if the space can be read as a grid."""
    shape = space.shape or ()
    if not isinstance(space, spaces.Box | spaces.MultiBinary) or len(shape) not in (2, 3):
        return None
    if len(shape) == 2:
        shape = (1, *shape)
    elif has_channels_last(shape):
        shape = (shape[2], *shape[:2])
    channels, height, width = shape
    return (channels, height, width) if min(height, width) >= SMALLEST_GRID else None


def holds_pixels(space: spaces.Space[Any]) -> bool:
    return (
        isinstance(space, spaces.Box) and space.dtype == np.uint8 and space.low.max() == 0 and space.high.min() == WHITE
    )


def is_picture(space: spaces.Space[Any]) -> bool:
    """Whether convolutions suit it. A table of numbers with two axes is no picture."""
    return planes_of(space) is not None and (len(space.shape or ()) == 3 or holds_pixels(space))


def as_the_game_gave_it(space: spaces.Space[Any], parts: list[Part], observation: np.ndarray) -> Any:
    """One observation in the form of the environment's own space."""
    if isinstance(space, spaces.Box):
        if len(space.shape) == 3 and observation.shape != space.shape:
            return np.moveaxis(observation, 0, 2)
        if observation.dtype == np.uint8 or parts[0].divisor == 1:
            return observation.reshape(space.shape)
    flat = observation.flatten()
    for part in parts:
        flat[part.start : part.stop] *= part.divisor
        if np.issubdtype(part.space.dtype or float, np.integer):
            flat[part.start : part.stop] = flat[part.start : part.stop].round()
    return spaces.unflatten(space, flat)

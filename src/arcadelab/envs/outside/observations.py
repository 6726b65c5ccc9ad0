"""An environment's observations in the form that a network takes."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces

from arcadelab.errors import InputError

_WHITE = 255
_SMALLEST_GRAY_IMAGE = 20  # pixels a side, below which our CNNs for images do not fit


def network_space(space: spaces.Space[Any], *, scale_images: bool) -> spaces.Box:
    """A Box as it is, with an image's channels first. Anything else is one flat vector, one-hot where discrete."""
    if isinstance(space, spaces.Box):
        low, high = (_laid_out(space, bound, scale_images) for bound in (space.low, space.high))
        return spaces.Box(low, high, dtype=low.dtype.type)
    low, high = _flat_bounds(space, scale_images, "the observation")
    return spaces.Box(low, high)


def network_observation(space: spaces.Space[Any], observation: Any, *, scale_images: bool) -> np.ndarray:
    """One observation of `space`, as a member of its `network_space`."""
    if isinstance(space, spaces.Box):
        return _laid_out(space, as_declared(space, observation), scale_images)
    return _flat(space, observation, scale_images)


def as_declared(space: spaces.Space[Any], observation: Any) -> np.ndarray:
    """In the space's shape and dtype. Refuses an observation that this would damage."""
    given, shape = np.asarray(observation), space.shape or ()
    if given.shape != shape:
        has_channels = len(shape) == 3 and space.dtype == np.uint8
        is_transposed = has_channels and given.ndim == 3
        if given.size != math.prod(shape) or is_transposed:
            raise InputError(f"an observation has the shape {given.shape}, not {shape}. Correct observation_space.")
        given = given.reshape(shape)
    if given.dtype == space.dtype:
        return given
    with np.errstate(invalid="ignore"):
        declared = given.astype(space.dtype)
    if declared.dtype.kind != "f" and (lost := given[declared != given]).size:
        raise InputError(
            f"an observation holds {lost[0]!s}, which the dtype {space.dtype} of observation_space cannot. "
            "Declare a Box with dtype=np.float32, or return whole numbers that fit (0 to 255 in an image)."
        )
    return declared


def channel_axis(space: spaces.Box) -> int | None:
    if space.dtype != np.uint8 or len(space.shape) != 3:
        return None
    return 2 if space.shape[2] < space.shape[0] else 0


def _laid_out(space: spaces.Box, values: np.ndarray, scale_images: bool) -> np.ndarray:
    if values.ndim == 1:
        return values
    if channel_axis(space) == 2:
        return np.ascontiguousarray(np.moveaxis(values, 2, 0))
    if not scale_images or not is_image(space) or channel_axis(space) == 0:
        return np.atleast_1d(values)
    is_gray_image = space.dtype == np.uint8 and len(space.shape) == 2 and space.low.flat[0] == 0
    if is_gray_image and min(space.shape) >= _SMALLEST_GRAY_IMAGE:
        return values[None]  # networks scale uint8 images themselves
    return values.astype(np.float32) / _WHITE


def _parts(space: spaces.Dict | spaces.Tuple) -> list[tuple[Any, spaces.Space[Any]]]:
    return list(space.items()) if isinstance(space, spaces.Dict) else list(enumerate(space))


def is_image(space: spaces.Space[Any]) -> bool:
    return isinstance(space, spaces.Box) and len(space.shape) >= 2 and space.high.flat[0] == _WHITE


def _flat(space: spaces.Space[Any], observation: Any, scale_images: bool) -> np.ndarray:
    if isinstance(space, spaces.Discrete):
        return _one_hot(space, observation)
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return np.concatenate([_flat(part, observation[key], scale_images) for key, part in _parts(space)])
    if isinstance(space, spaces.Box | spaces.MultiBinary | spaces.MultiDiscrete):
        observation = as_declared(space, observation)
    if isinstance(space, spaces.MultiDiscrete) and observation not in space:
        raise _outside_of(space, observation)
    flat = np.asarray(spaces.flatten(space, observation), np.float32)
    return flat / _WHITE if scale_images and is_image(space) else flat


def _one_hot(space: spaces.Discrete, observation: Any) -> np.ndarray:
    place = np.asarray(observation).item() - int(space.start)
    if place % 1 or not 0 <= place < space.n:
        raise _outside_of(space, observation)
    one_hot = np.zeros(space.n, np.float32)
    one_hot[int(place)] = 1
    return one_hot


def _outside_of(space: spaces.Space[Any], observation: Any) -> InputError:
    return InputError(f"the observation {observation} is outside {space}. Correct observation_space.")


def _flat_bounds(space: spaces.Space[Any], scale_images: bool, name: str) -> np.ndarray:
    """The lowest and the highest flat observation, as two rows."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return np.hstack([_flat_bounds(part, scale_images, f"{name}[{key!r}]") for key, part in _parts(space)])
    if not _is_flattenable(space):
        raise InputError(
            f"{name} is a {type(space).__name__}, and a network takes a fixed count of numbers. Give the game "
            "wrappers that encode or drop it, such as gymnasium.wrappers:FilterObservation or, for MiniGrid, "
            "'wrappers: [minigrid.wrappers:ImgObsWrapper]'."
        )
    flat: Any = spaces.flatten_space(space)
    bounds = np.array([flat.low, flat.high], np.float32)
    return bounds / _WHITE if scale_images and is_image(space) else bounds


def _is_flattenable(space: spaces.Space[Any]) -> bool:
    try:
        return space.is_np_flattenable
    except NotImplementedError:  # a package's own kind of space, such as MiniGrid's text
        return False

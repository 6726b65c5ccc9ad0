"""Bodies for grids, for observations with several parts, and around a features extractor of the user's."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from arcadelab.agents.bodies import Body, CnnBody
from arcadelab.agents.parts import WHITE, Part, has_channels_last, holds_pixels, is_picture, planes_of
from arcadelab.agents.task import SMALLEST_IMAGE

_FILTERS = 16
_SMALLEST_UNPADDED = 7  # on a smaller board, the rim is most of the game
_LARGEST_GRID = 16
_PICTURE_FEATURES = 128


def _channels_first(batch: Tensor, shape: tuple[int, ...]) -> Tensor:
    grids = batch.reshape(len(batch), *shape)
    if len(shape) == 2:
        return grids.unsqueeze(1)
    return grids.permute(0, 3, 1, 2) if has_channels_last(shape) else grids


class GridBody(Body):
    """16 filters of 3x3, as in Young and Tian (2019), "MinAtar". Strided layers first shrink a side of over 16.

    It takes the arguments of `Body`, and planes of any type with the channels first or last.
    """

    def __init__(
        self,
        observation_space: spaces.Box,
        net_arch: Sequence[int] = (128,),
        activation: str = "relu",
        layer_norm: bool = False,
        bfloat16: bool = False,
    ) -> None:
        planes = planes_of(observation_space)
        if planes is None:
            raise ValueError(f"GridBody needs planes of 3x3 or more, not {observation_space.shape}")
        channels, height, width = planes
        layers: list[nn.Module] = []
        while min(height, width) > _LARGEST_GRID:
            layers += [nn.Conv2d(channels, _FILTERS, 3, stride=2), nn.ReLU()]
            channels, height, width = _FILTERS, (height - 1) // 2, (width - 1) // 2
        padding = int(min(height, width) < _SMALLEST_UNPADDED)
        layers += [nn.Conv2d(channels, _FILTERS, 3, padding=padding), nn.ReLU(), nn.Flatten()]
        cells = (height - 2 + 2 * padding) * (width - 2 + 2 * padding)
        super().__init__(observation_space, _FILTERS * cells, net_arch, activation, layer_norm, bfloat16)
        self.convolutions = nn.Sequential(*layers)
        self._shape = observation_space.shape

    def encode(self, observations: Tensor, dtype: torch.dtype) -> Tensor:
        planes = _channels_first(observations, self._shape).float()
        # A declared range of 0 to 255 may hold pixels or MiniGrid's small codes. The logarithm suits both.
        features: Tensor = self.convolutions(planes.sign() * planes.abs().log1p())
        return features.to(dtype)


class PartsBody(Body):
    """Each picture in a flattened dict or tuple has a CNN of its own, and the other parts go in as they are.

    It takes the arguments of `Body`, and:

    :param parts: Where each part lies
    """

    def __init__(
        self,
        observation_space: spaces.Box,
        parts: Sequence[Part],
        net_arch: Sequence[int] = (128,),
        activation: str = "relu",
        layer_norm: bool = False,
        bfloat16: bool = False,
    ) -> None:
        widths = [_PICTURE_FEATURES if is_picture(part.space) else part.stop - part.start for part in parts]
        super().__init__(observation_space, sum(widths), net_arch, activation, layer_norm, bfloat16)
        self._parts = list(parts)
        self.encoders = nn.ModuleList(_encoder(part, activation, layer_norm) for part in parts)

    def encode(self, observations: Tensor, dtype: torch.dtype) -> Tensor:
        features = []
        for part, encoder in zip(self._parts, self.encoders, strict=True):
            numbers = observations[:, part.start : part.stop]
            if isinstance(encoder, Body):
                numbers = numbers * part.divisor
            if isinstance(encoder, CnnBody):
                numbers = _channels_first(numbers, part.space.shape or ())
            features.append(encoder(numbers))
        return torch.cat(features, dim=1).to(dtype)


def _encoder(part: Part, activation: str, layer_norm: bool) -> nn.Module:
    space: Any = part.space
    planes = planes_of(space)
    if planes is None or not is_picture(space):
        return nn.Identity()
    if holds_pixels(space) and min(planes[1:]) >= SMALLEST_IMAGE["small-cnn"]:
        return CnnBody(spaces.Box(0, WHITE, planes), "small-cnn", [_PICTURE_FEATURES], activation, layer_norm)
    return GridBody(space, [_PICTURE_FEATURES], activation, layer_norm)


class OwnBody(Body):
    """Gives a features extractor what SB3 would: floats, images from 0 to 1 with the channels first, and dicts.

    It takes the arguments of `Body`, and:

    :param extractor_class: An SB3 features extractor
    :param extractor_kwargs: Its arguments
    :param parts: Where each part lies, if the observation is a flattened dict or tuple
    """

    def __init__(
        self,
        observation_space: spaces.Box,
        extractor_class: type[BaseFeaturesExtractor],
        extractor_kwargs: dict[str, Any] | None = None,
        parts: Sequence[Part] = (),
        net_arch: Sequence[int] = (),
        activation: str = "relu",
        layer_norm: bool = False,
        bfloat16: bool = False,
    ) -> None:
        as_dict = spaces.Dict([(part.key, _as_sb3_has_it(part.space)) for part in parts])
        extractor = extractor_class(as_dict if parts else observation_space, **(extractor_kwargs or {}))
        super().__init__(observation_space, extractor.features_dim, net_arch, activation, layer_norm, bfloat16)
        self.extractor = extractor
        self._parts = [(part, is_image_space(part.space)) for part in parts]
        self._divisor = WHITE if is_image_space(observation_space) else 1

    def encode(self, observations: Tensor, dtype: torch.dtype) -> Tensor:
        inputs: Any = observations.float() / self._divisor
        if self._parts:
            inputs = {part.key: _preprocessed(part, is_image, inputs) for part, is_image in self._parts}
        features: Tensor = self.extractor(inputs)
        if features.shape[1:] != (self.extractor.features_dim,):
            raise ValueError(
                f"{type(self.extractor).__name__} gives features of the shape {tuple(features.shape[1:])}, "
                f"and its features_dim is {self.extractor.features_dim}. Make them agree"
            )
        return features.to(dtype)


def _as_sb3_has_it(space: spaces.Space[Any]) -> spaces.Space[Any]:
    planes = planes_of(space)
    return spaces.Box(0, WHITE, planes, np.uint8) if planes and is_image_space(space) else space


def _preprocessed(part: Part, is_image: bool, flat: Tensor) -> Tensor:
    numbers, shape = flat[:, part.start : part.stop], part.space.shape or ()
    if is_image and planes_of(part.space):
        return _channels_first(numbers, shape) * (part.divisor / WHITE)
    is_one_hot = isinstance(part.space, spaces.Discrete | spaces.MultiDiscrete)
    return numbers if is_one_hot else numbers.reshape(len(flat), *shape or (1,)) * part.divisor

"""The network bodies that all agents share. Each takes raw observations and scales them itself."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numba import njit
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn
from torch.nn import functional

from arcadelab.agents import products, small_cnn
from arcadelab.agents.task import CONVOLUTIONS

_OBJECT_CODE_WIDTH = 32


def has_native_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)


class CastLinear(nn.Linear):
    """Keeps float32 weights and computes in its input's type, at less cost per call than autocast."""

    def forward(self, inputs: Tensor) -> Tensor:
        return functional.linear(inputs, self.weight.to(inputs.dtype), self.bias.to(inputs.dtype))


class CastLayerNorm(nn.LayerNorm):
    def forward(self, inputs: Tensor) -> Tensor:
        weight, bias = self.weight.to(inputs.dtype), self.bias.to(inputs.dtype)
        return functional.layer_norm(inputs, self.normalized_shape, weight, bias)


class Body(BaseFeaturesExtractor):
    """An encoder and then dense layers. The features come out as float32 whatever the precision inside."""

    def __init__(
        self,
        observation_space: spaces.Box,
        encoded_width: int,
        net_arch: Sequence[int] = (128, 128),
        activation: str = "relu",
        layer_norm: bool = False,
        bfloat16: bool = False,
    ) -> None:
        widths = [encoded_width, *net_arch]
        super().__init__(observation_space, widths[-1])
        self.prefers_bfloat16 = bfloat16
        self.dense = nn.Sequential()
        for inputs, outputs in zip(widths, net_arch, strict=False):
            self.dense.append(CastLinear(inputs, outputs))
            if layer_norm:
                self.dense.append(CastLayerNorm(outputs))
            self.dense.append(nn.ReLU(inplace=True) if activation == "relu" else nn.Tanh())

    def arithmetic(self, device: torch.device) -> torch.dtype:
        return torch.bfloat16 if self.prefers_bfloat16 and has_native_bfloat16(device) else torch.float32

    def encode(self, observations: Tensor, dtype: torch.dtype) -> Tensor:
        raise NotImplementedError

    def forward(self, observations: Tensor) -> Tensor:
        features = self.encode(observations, self.arithmetic(observations.device))
        for layer in self.dense:
            features = layer.forward(features)  # Module.__call__ would cost as much as these small layers do
        return features.float()


class MlpBody(Body):
    scale: Tensor

    def __init__(self, observation_space: spaces.Box, scale: Sequence[float] | None = None, **dense: Any) -> None:
        super().__init__(observation_space, spaces.flatdim(observation_space), **dense)
        self.register_buffer("scale", torch.tensor(1.0 if scale is None else scale, dtype=torch.float32))

    def encode(self, observations: Tensor, dtype: torch.dtype) -> Tensor:
        return (observations.reshape(len(observations), -1) * self.scale).to(dtype)


class SetBody(Body):
    """Passes each object, with its context, through one small network and sums the results, so order is no concern."""

    scale: Tensor
    object_inputs: Tensor
    direct_inputs: Tensor

    def __init__(
        self,
        observation_space: spaces.Box,
        objects: dict[str, int],
        context: Sequence[int],
        nearest: int,
        scale: Sequence[float] | None = None,
        **dense: Any,
    ) -> None:
        start, count, width = objects["start"], objects["count"], objects["width"]
        end = start + count * width
        direct = [*range(start + nearest * width), *range(end, observation_space.shape[0])]
        super().__init__(observation_space, _OBJECT_CODE_WIDTH + len(direct), **dense)
        each = [[*range(first, first + width), *context] for first in range(start, end, width)]
        self._count = count
        self.register_buffer("scale", torch.tensor(1.0 if scale is None else scale, dtype=torch.float32))
        self.register_buffer("object_inputs", torch.tensor(each).flatten(), persistent=False)
        self.register_buffer("direct_inputs", torch.tensor(direct, dtype=torch.int64), persistent=False)
        self.first = CastLinear(width + len(context), _OBJECT_CODE_WIDTH)
        self.second = CastLinear(_OBJECT_CODE_WIDTH, _OBJECT_CODE_WIDTH)

    def encode(self, observations: Tensor, dtype: torch.dtype) -> Tensor:
        scaled = observations * self.scale
        objects = scaled.index_select(1, self.object_inputs).view(-1, self.first.in_features).to(dtype)
        codes = self.second.forward(self.first.forward(objects).relu_()).relu_()
        pooled = codes.view(len(scaled), self._count, -1).sum(dim=1)
        return torch.cat([pooled, scaled.index_select(1, self.direct_inputs).to(dtype)], dim=1)


@njit(cache=True)
def _pack_four_planes(planes: np.ndarray) -> np.ndarray:
    packed = np.empty((len(planes), planes.shape[2]), np.uint32)
    for image in range(len(planes)):
        first, second, third, fourth = planes[image]
        for pixel in range(len(first)):
            packed[image, pixel] = first[pixel] | second[pixel] << 8 | third[pixel] << 16 | fourth[pixel] << 24
    return packed


@njit(cache=True)
def _pack_four_bfloat16_planes(planes: np.ndarray) -> np.ndarray:
    packed = np.empty((len(planes), planes.shape[2]), np.uint64)
    for image in range(len(planes)):
        first, second, third, fourth = planes[image]
        for pixel in range(len(first)):
            low = _bfloat16_bits(first[pixel]) | _bfloat16_bits(second[pixel]) << 16
            packed[image, pixel] = low | _bfloat16_bits(third[pixel]) << 32 | _bfloat16_bits(fourth[pixel]) << 48
    return packed


@njit(cache=True)
def _bfloat16_bits(level: int) -> np.int64:
    """bfloat16 is the upper half of float32, and holds every byte exactly."""
    return np.int64(np.float32(level).view(np.uint32) >> 16)


def channels_last(images: Tensor, dtype: torch.dtype) -> Tensor:
    """Four uint8 planes packed into one integer per pixel are channels-last, far sooner than torch transposes them."""
    count, channels, height, width = images.shape
    if channels == 4 and images.is_cpu and images.dtype == torch.uint8 and images.is_contiguous():
        planes = images.numpy().reshape(count, channels, height * width)
        if dtype == torch.bfloat16:
            images = torch.from_numpy(_pack_four_bfloat16_planes(planes)).view(dtype)
        else:
            images = torch.from_numpy(_pack_four_planes(planes)).view(torch.uint8)
        images = images.view(count, height, width, channels).permute(0, 3, 1, 2)
    return images.to(dtype, memory_format=torch.channels_last)


class CnnBody(Body):
    def __init__(self, observation_space: spaces.Box, network: str = "small-cnn", **dense: Any) -> None:
        channels, height, width = observation_space.shape
        convolutions = []
        for filters, size, stride in CONVOLUTIONS[network]:
            convolutions.append(nn.Conv2d(channels, filters, size, stride))
            channels, height, width = filters, (height - size) // stride + 1, (width - size) // stride + 1
        super().__init__(observation_space, channels * height * width, **dense)
        self.convolutions: Any = nn.ModuleList(convolutions)
        self.has_own_kernels = network == "small-cnn" and products.SUITS_THIS_CPU

    def encode(self, observations: Tensor, dtype: torch.dtype) -> Tensor:
        if self.has_own_kernels and observations.is_cpu and (observations.dtype, dtype) == (torch.uint8, torch.float32):
            return small_cnn.encode(observations, *self.convolutions)
        maps = channels_last(observations, dtype)
        for depth, layer in enumerate(self.convolutions):
            # Dividing the first weights by 255 equals dividing every pixel, and there are far fewer of them.
            weight = layer.weight / 255 if depth == 0 else layer.weight
            maps = functional.conv2d(maps, weight.to(dtype), layer.bias.to(dtype), layer.stride).relu_()
        return maps.permute(0, 2, 3, 1).flatten(1)

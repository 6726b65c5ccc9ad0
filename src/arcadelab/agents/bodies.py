"""The network bodies that all agents share. Each takes raw observations and scales them itself."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn
from torch.nn import functional

from arcadelab.agents.kernels import convolutions, products
from arcadelab.agents.kernels.channels import channels_last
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
    """An encoder and then dense layers. The features come out as float32 whatever the precision inside.

    :param encoded_width: How many numbers the encoder gives
    :param net_arch: Widths of the dense layers
    :param activation: "relu" or "tanh", after each dense layer
    :param layer_norm: LayerNorm in each dense layer
    :param bfloat16: Compute in bfloat16 where the hardware has it natively
    """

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
        for inputs, outputs in pairwise(widths):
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
    """The dense layers alone. It takes the arguments of `Body`, and:

    :param scale: A factor for all inputs, or one for each
    """

    scale: Tensor

    def __init__(
        self,
        observation_space: spaces.Box,
        scale: float | Sequence[float] | None = None,
        net_arch: Sequence[int] = (128, 128),
        activation: str = "relu",
        layer_norm: bool = False,
        bfloat16: bool = False,
    ) -> None:
        inputs = spaces.flatdim(observation_space)
        super().__init__(observation_space, inputs, net_arch, activation, layer_norm, bfloat16)
        self.register_buffer("scale", torch.tensor(1.0 if scale is None else scale, dtype=torch.float32))

    def encode(self, observations: Tensor, dtype: torch.dtype) -> Tensor:
        return (observations.reshape(len(observations), -1) * self.scale).to(dtype)


class SetBody(Body):
    """Passes each object, with its context, through one small network and sums the results, so order is no concern.

    This is Deep Sets (Zaheer et al., 2017). It takes the arguments of `Body`, and:

    :param objects: The `start` of the objects in an observation, their `count` and the `width` of each
    :param context: Positions of the inputs that go with every object
    :param nearest: How many of the first objects also reach the dense layers directly
    :param scale: A factor for each input
    """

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
        net_arch: Sequence[int] = (128, 128),
        activation: str = "relu",
        layer_norm: bool = False,
        bfloat16: bool = False,
    ) -> None:
        start, count, width = objects["start"], objects["count"], objects["width"]
        end = start + count * width
        direct = [*range(start + nearest * width), *range(end, observation_space.shape[0])]
        encoded_width = _OBJECT_CODE_WIDTH + len(direct)
        super().__init__(observation_space, encoded_width, net_arch, activation, layer_norm, bfloat16)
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
        hidden = self.first.forward(objects).relu_()
        codes = self.second.forward(hidden).relu_()
        pooled = codes.view(len(scaled), self._count, -1).sum(dim=1)
        return torch.cat([pooled, scaled.index_select(1, self.direct_inputs).to(dtype)], dim=1)


class Convolutions(nn.ModuleList):
    """A named network's layers, each with a ReLU, over uint8 images with the channels first."""

    def __init__(self, observation_space: spaces.Box, network: str) -> None:
        super().__init__()
        channels, height, width = observation_space.shape
        for filters, size, stride in CONVOLUTIONS[network]:
            self.append(nn.Conv2d(channels, filters, size, stride))
            channels = filters
            height = (height - size) // stride + 1
            width = (width - size) // stride + 1
        self.width = channels * height * width
        self.has_own_kernels = products.SUITS_THIS_CPU
        self._holds_pixels = observation_space.dtype == "uint8"

    def suits_the_kernels(self, images: Tensor, dtype: torch.dtype) -> bool:
        is_float32 = dtype == next(self.parameters()).dtype == torch.float32
        return self.has_own_kernels and images.is_cpu and images.dtype == torch.uint8 and is_float32

    def encode(self, images: Tensor, dtype: torch.dtype, first_filters: Tensor | None = None) -> Tensor:
        """Flattened with the channels last. `first_filters` stand in for the first layer's weights."""
        weights, biases, strides = ([getattr(layer, name) for layer in self] for name in ("weight", "bias", "stride"))
        # Dividing the first weights by 255 equals dividing every pixel, and there are far fewer of them.
        weights[0] = (weights[0] if first_filters is None else first_filters) / 255
        if self.suits_the_kernels(images, dtype):
            return convolutions.encode(images, weights, biases, [down for down, _ in strides])
        maps = channels_last(self._as_levels(images), dtype)
        for weight, bias, stride in zip(weights, biases, strides, strict=True):
            maps = functional.conv2d(maps, weight.to(dtype), bias.to(dtype), stride).relu_()
        return maps.permute(0, 2, 3, 1).flatten(1)

    def _as_levels(self, images: Tensor) -> Tensor:
        """From 0 to 255. A stock SB3 policy has divided them by 255, unless it was told not to."""
        if images.is_floating_point() and self._holds_pixels and (images <= 1).all():
            return images * 255
        return images


class CnnBody(Body):
    """Convolutions over uint8 images with the channels first. It takes the arguments of `Body`, and:

    :param network: "small-cnn" (Mnih et al., 2013) or "nature-cnn" (Mnih et al., 2015)
    """

    def __init__(
        self,
        observation_space: spaces.Box,
        network: str = "small-cnn",
        net_arch: Sequence[int] = (128, 128),
        activation: str = "relu",
        layer_norm: bool = False,
        bfloat16: bool = False,
    ) -> None:
        layers = Convolutions(observation_space, network)
        super().__init__(observation_space, layers.width, net_arch, activation, layer_norm, bfloat16)
        self.convolutions = layers

    def encode(self, observations: Tensor, dtype: torch.dtype) -> Tensor:
        return self.convolutions.encode(observations, dtype)

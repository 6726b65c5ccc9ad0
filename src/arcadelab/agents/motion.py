"""The body `motion-cnn`."""

from collections.abc import Sequence

import torch
from gymnasium import spaces
from torch import Tensor, nn

from arcadelab.agents.bodies import Body, CastLayerNorm, Convolutions
from arcadelab.agents.kernels import sparse_layer

_FEATURES = 256
# Of what changes between frames, of what stays, and of a patch's mean brightness.
_MOTION_GAIN, _STILL_GAIN, _BRIGHTNESS_GAIN = 12.0, 2.0, 0.2


class MotionBody(Body):
    """A small CNN whose first layer weighs change between the stacked frames above what stays.

    Most of a frame is background, which drowns a ball or a frog in the gradient. The gains undo that. They are folded
    into the filters, so they cost nothing and hide nothing. It takes the arguments of `Body`, and:

    :param channels_per_frame: 3 for a stack of colour frames
    """

    def __init__(
        self,
        observation_space: spaces.Box,
        channels_per_frame: int = 1,
        net_arch: Sequence[int] = (256,),
        activation: str = "relu",
        layer_norm: bool = False,
        bfloat16: bool = False,
    ) -> None:
        super().__init__(observation_space, _FEATURES, net_arch, activation, layer_norm, bfloat16)
        self._channels_per_frame = channels_per_frame
        self.convolutions = Convolutions(observation_space, "motion-cnn")
        for name, bias in self.convolutions.named_parameters():
            if name.endswith("bias"):
                nn.init.zeros_(bias)
        bound = self.convolutions.width**-0.5
        self.weight = nn.Parameter(torch.empty(self.convolutions.width, _FEATURES).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(_FEATURES))
        self.norm = CastLayerNorm(_FEATURES) if layer_norm else nn.Identity()

    def first_filters(self) -> Tensor:
        by_frame = torch.unflatten(self.convolutions.get_parameter("0.weight"), 1, (-1, self._channels_per_frame))
        still = by_frame.mean(dim=1, keepdim=True)
        brightness = still.mean(dim=(3, 4), keepdim=True)
        filters = _MOTION_GAIN * (by_frame - still) + _STILL_GAIN * (still - brightness) + _BRIGHTNESS_GAIN * brightness
        return filters.flatten(1, 2)

    def encode(self, observations: Tensor, dtype: torch.dtype) -> Tensor:
        maps = self.convolutions.encode(observations, dtype, self.first_filters())
        if self.convolutions.suits_the_kernels(observations, dtype):
            features = sparse_layer.product(maps, self.weight)
        else:
            features = maps @ self.weight.to(dtype)
        return self.norm.forward(features + self.bias.to(dtype)).relu()

"""Fortunato et al. (2018), "Noisy Networks for Exploration", with factorized noise."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn import functional

from arcadelab.agents.rules import signed_root


class NoisyLinear(nn.Module):
    """It takes over a linear layer's weights as its means, and computes in its input's type."""

    def __init__(self, layer: nn.Linear, sigma: float) -> None:
        super().__init__()
        sigma /= layer.in_features**0.5
        self.weight, self.bias = layer.weight, layer.bias
        self.weight_sigma = nn.Parameter(torch.full_like(layer.weight, sigma))
        self.bias_sigma = nn.Parameter(torch.full_like(layer.bias, sigma))
        self.noise: tuple[Tensor, ...] = ()  # of the outputs and of the inputs, within `with_noise`

    def forward(self, inputs: Tensor) -> Tensor:
        weight: Tensor = self.weight
        bias: Tensor = self.bias
        if self.noise:
            weight = torch.addcmul(weight, self.weight_sigma, torch.outer(*self.noise))
            bias = torch.addcmul(bias, self.bias_sigma, self.noise[0])
        return functional.linear(inputs, weight.to(inputs.dtype), bias.to(inputs.dtype))


def make_noisy(layers: nn.Sequential, sigma: float) -> None:
    for depth, layer in enumerate(layers):
        if isinstance(layer, nn.Linear):
            layers[depth] = NoisyLinear(layer, sigma)


@contextmanager
def with_noise(network: nn.Module) -> Iterator[None]:
    """One draw for each noisy layer, from torch's global stream. Outside it, a network has its mean weights."""
    layers = [each for each in network.modules() if isinstance(each, NoisyLinear)]
    for layer in layers:
        drawn = torch.randn(sum(layer.weight.shape), device=layer.weight.device)
        layer.noise = signed_root(drawn).split(list(layer.weight.shape))
    try:
        yield
    finally:
        for layer in layers:
            layer.noise = ()

"""A plain ReLU network's values and gradients in NumPy. At this size autograd costs as much as the arithmetic."""

from typing import Self

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor, nn

from arcadelab.agents.bodies import CastLinear, MlpBody
from arcadelab.agents.policies import QNet


class DenseQ:
    """It shares the network's memory, so it sees every change to the weights."""

    def __init__(self, scale: Tensor, layers: list[nn.Linear]) -> None:
        self._scale = scale.numpy()
        self._layers = [(layer.weight.detach().numpy(), layer.bias.detach().numpy()) for layer in layers]

    @classmethod
    def of(cls, network: nn.Module) -> Self | None:
        """None unless the network is linear layers with ReLU between them, in float32 on the CPU."""
        if type(network) is not QNet or network.value_net is not None:
            return None
        body = network.features_extractor
        if type(body) is not MlpBody or not isinstance(network.observation_space, spaces.Box):
            return None
        if not body.scale.is_cpu or body.arithmetic(body.scale.device) != torch.float32:
            return None
        modules = [*body.dense, *network.q_net]
        layers = [
            each for each in modules[::2] if type(each) in (nn.Linear, CastLinear) and isinstance(each, nn.Linear)
        ]
        is_plain = 2 * len(layers) - 1 == len(modules) and all(type(each) is nn.ReLU for each in modules[1::2])
        return cls(body.scale, layers) if is_plain else None

    def activations(self, observations: np.ndarray) -> list[np.ndarray]:
        """The input of each layer, and last the Q-values."""
        found = [(observations.reshape(len(observations), -1) * self._scale).astype(np.float32, copy=False)]
        for weight, bias in self._layers:
            outputs = found[-1] @ weight.T
            outputs += bias
            found.append(outputs if len(found) == len(self._layers) else np.maximum(outputs, 0, out=outputs))
        return found

    def forward(self, observations: Tensor) -> Tensor:
        return torch.from_numpy(self.activations(observations.numpy())[-1])

    def gradients(self, activations: list[np.ndarray], actions: np.ndarray, slopes: np.ndarray) -> list[Tensor]:
        """In the parameters' order, from the loss's slope in the Q-value of each action taken."""
        upstream = np.zeros_like(activations[-1])
        upstream[np.arange(len(upstream)), actions] = slopes
        ones = np.ones(len(upstream), np.float32)  # a product sums the rows sooner than `sum` does
        found: list[np.ndarray] = []
        for depth in reversed(range(len(self._layers))):
            found = [upstream.T @ activations[depth], ones @ upstream, *found]
            if depth:
                upstream = upstream @ self._layers[depth][0]
                upstream *= activations[depth] > 0
        return [torch.from_numpy(gradient) for gradient in found]

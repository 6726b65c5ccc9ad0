"""A plain ReLU network's values and gradients in NumPy. At this size autograd costs as much as the arithmetic."""

from typing import Self

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor, nn

from arcadelab.agents.bodies import CastLinear, MlpBody
from arcadelab.agents.policies import QNet
from arcadelab.agents.rules import td_loss, td_slopes
from arcadelab.agents.updates import Update


class DenseQ:
    """A back end for updates. It shares the network's memory, so it sees every change to the weights."""

    def __init__(self, scale: Tensor, layers: list[nn.Linear]) -> None:
        self._scale = scale.numpy()
        self._layers = [(layer.weight.detach().numpy(), layer.bias.detach().numpy()) for layer in layers]
        self._parameters = [parameter for layer in layers for parameter in (layer.weight, layer.bias)]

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
        layers = [each for each in modules if isinstance(each, nn.Linear)]
        kinds = [nn.Linear if type(each) is CastLinear else type(each) for each in modules]
        if kinds != [nn.Linear, nn.ReLU] * (len(layers) - 1) + [nn.Linear]:
            return None
        return cls(body.scale, layers)

    def activations(self, observations: np.ndarray) -> list[np.ndarray]:
        """The input of each layer, and last the Q-values."""
        scaled = observations.reshape(len(observations), -1) * self._scale
        found = [scaled.astype(np.float32, copy=False)]
        for weight, bias in self._layers:
            outputs = found[-1] @ weight.T
            outputs += bias
            if len(found) < len(self._layers):
                np.maximum(outputs, 0, out=outputs)
            found.append(outputs)
        return found

    def forward(self, observations: Tensor) -> Tensor:
        return torch.from_numpy(self.activations(observations.numpy())[-1])

    def regress(
        self, observations: Tensor, actions: Tensor, targets: Tensor, loss: str, weights: Tensor | None = None
    ) -> Update:
        activations = self.activations(observations.numpy())
        q = torch.from_numpy(activations[-1]).gather(1, actions)
        errors = q - targets
        slopes = td_slopes(errors.numpy(), loss, weights)
        gradients = self._gradients(activations, actions.numpy().ravel(), slopes.ravel())
        return Update(td_loss(q, targets, loss, weights), errors, dict(zip(self._parameters, gradients, strict=True)))

    def _gradients(self, activations: list[np.ndarray], actions: np.ndarray, slopes: np.ndarray) -> list[Tensor]:
        """In the parameters' order, from the loss's slope in the Q-value of each action taken."""
        upstream = np.zeros_like(activations[-1])
        upstream[np.arange(len(upstream)), actions] = slopes
        ones = np.ones(len(upstream), np.float32)  # a product sums the rows sooner than `sum` does
        found: list[np.ndarray] = []
        for depth in reversed(range(len(self._layers))):
            found = [upstream.T @ activations[depth], ones @ upstream, *found]
            if depth:
                weight, _ = self._layers[depth]
                upstream = upstream @ weight
                upstream *= activations[depth] > 0
        return [torch.from_numpy(gradient) for gradient in found]

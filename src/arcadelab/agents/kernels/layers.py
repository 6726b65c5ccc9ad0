"""Layers that compute with a torch module's own weights. A backward pass is that of the last forward pass."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from torch import Tensor, nn

from arcadelab.agents.kernels import passes
from arcadelab.agents.kernels.tiles import product, transposed

Gradients = Mapping[Tensor, Any]  # the array into which each parameter's is written


def shared(tensor: Tensor) -> np.ndarray:
    return tensor.detach().numpy()


class Layer:
    learns = False

    def forward(self, inputs: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def backward(self, slopes: np.ndarray, goes_on: bool) -> np.ndarray:
        """It may overwrite `slopes`. Unless `goes_on`, nothing before it learns, and the result is not used."""
        raise NotImplementedError


class Scale(Layer):
    def __init__(self, factors: Tensor) -> None:
        self._factors = shared(factors).reshape(-1)

    def forward(self, inputs: np.ndarray) -> np.ndarray:
        return passes.scaled(inputs, self._factors)


class Linear(Layer):
    learns = True

    def __init__(self, module: Any, gradients: Gradients, then_relu: bool = False) -> None:
        self._use(shared(module.weight), shared(module.bias))
        self._no_bias, self._then_relu = np.zeros(max(module.weight.shape), np.float32), then_relu
        self._gradients: Any = gradients.get(module.weight), gradients.get(module.bias)

    def _use(self, weight: np.ndarray, bias: np.ndarray) -> None:
        self._forth, self._back, self._bias = weight[:, None], weight.T[:, None], bias

    def forward(self, inputs: np.ndarray) -> np.ndarray:
        self._inputs = inputs
        self._outputs: np.ndarray = product(self._forth, inputs, self._bias, 0.0 if self._then_relu else -np.inf)
        return self._outputs

    def backward(self, slopes: np.ndarray, goes_on: bool) -> np.ndarray:
        if self._then_relu:
            passes.relu_back(slopes, self._outputs)
        gradient = product(slopes.transpose(1, 0, 2), transposed(self._inputs), self._no_bias, -np.inf)
        passes.write_matrix(gradient, self._gradients[0])
        passes.write_sums(slopes, self._gradients[1])
        return product(self._back, slopes, self._no_bias, -np.inf) if goes_on else slopes


class Noisy(Linear):
    """It follows the noise that its `NoisyLinear` holds."""

    def __init__(self, module: Any, gradients: Gradients, then_relu: bool = False) -> None:
        super().__init__(module, gradients, then_relu)
        self._module = module
        self._drawn: Any = None
        self._means = shared(module.weight), shared(module.bias)
        self._sigmas = shared(module.weight_sigma), shared(module.bias_sigma)
        self._sigma_gradients: Any = gradients.get(module.weight_sigma), gradients.get(module.bias_sigma)

    def forward(self, inputs: np.ndarray) -> np.ndarray:
        if not self._module.noise:
            self._use(*self._means)
        elif self._module.noise is not self._drawn:
            self._drawn = of_outputs, of_inputs = self._module.noise
            self._noise = np.outer(shared(of_outputs), shared(of_inputs)), shared(of_outputs)
            parts = zip(self._means, self._sigmas, self._noise, strict=True)
            self._use(*(mean + sigma * noise for mean, sigma, noise in parts))
        return super().forward(inputs)

    def backward(self, slopes: np.ndarray, goes_on: bool) -> np.ndarray:
        slopes = super().backward(slopes, goes_on)
        for of_mean, noise, of_sigma in zip(self._gradients, self._noise, self._sigma_gradients, strict=True):
            np.multiply(of_mean, noise, out=of_sigma)
        return slopes


class Activation(Layer):
    def __init__(self, module: nn.ReLU | nn.Tanh) -> None:
        is_relu = isinstance(module, nn.ReLU)
        self._forward, self._back = (passes.relu, passes.relu_back) if is_relu else (passes.tanh, passes.tanh_back)

    def forward(self, inputs: np.ndarray) -> np.ndarray:
        self._outputs: np.ndarray = self._forward(inputs)
        return self._outputs

    def backward(self, slopes: np.ndarray, goes_on: bool) -> np.ndarray:
        self._back(slopes, self._outputs)
        return slopes


class LayerNorm(Layer):
    learns = True

    def __init__(self, module: nn.LayerNorm, gradients: Gradients) -> None:
        self._weight, self._bias, self._epsilon = shared(module.weight), shared(module.bias), module.eps
        self._gradients: Any = gradients.get(module.weight), gradients.get(module.bias)

    def forward(self, inputs: np.ndarray) -> np.ndarray:
        outputs, self._standardized, self._factors = passes.layer_norm(inputs, self._weight, self._bias, self._epsilon)
        return outputs

    def backward(self, slopes: np.ndarray, goes_on: bool) -> np.ndarray:
        passes.layer_norm_back(slopes, self._standardized, self._factors, self._weight, *self._gradients)
        return slopes


class Dueling(Layer):
    def __init__(self, atoms: int) -> None:
        self._atoms = atoms

    def forward(self, inputs: np.ndarray) -> np.ndarray:
        return passes.dueling(inputs, self._atoms)

    def backward(self, slopes: np.ndarray, goes_on: bool) -> np.ndarray:
        return passes.dueling_back(slopes, self._atoms)


class Chain(Layer):
    def __init__(self, *layers: Layer) -> None:
        self._layers: list[Layer] = []
        for layer in layers:
            self._layers += layer._layers if isinstance(layer, Chain) else [layer]
        self._first_learner = next((depth for depth, layer in enumerate(self._layers) if layer.learns), None)
        self.learns = self._first_learner is not None

    def forward(self, inputs: np.ndarray) -> np.ndarray:
        for layer in self._layers:
            inputs = layer.forward(inputs)
        return inputs

    def backward(self, slopes: np.ndarray, goes_on: bool) -> np.ndarray:
        last = 0 if goes_on else self._first_learner or 0
        for depth in reversed(range(last, len(self._layers))):
            slopes = self._layers[depth].backward(slopes, goes_on or depth > last)
        return slopes


class Fork(Layer):
    """Two branches on the same inputs, with the second's outputs below the first's."""

    learns = True

    def __init__(self, first: Layer, second: Layer) -> None:
        self._first, self._second = first, second

    def forward(self, inputs: np.ndarray) -> np.ndarray:
        above = self._first.forward(inputs)
        self._split = above.shape[1]
        return np.concatenate([above, self._second.forward(inputs)], axis=1)

    def backward(self, slopes: np.ndarray, goes_on: bool) -> np.ndarray:
        first = self._first.backward(slopes[:, : self._split].copy(), goes_on)
        second = self._second.backward(slopes[:, self._split :].copy(), goes_on)
        if goes_on:
            first += second
        return first


class SetEncoder(Layer):
    """As `SetBody.encode`. Nothing before it can learn."""

    learns = True

    def __init__(self, each_object: Layer, positions: np.ndarray, direct: Sequence[int]) -> None:
        self._each_object, self._positions, self._direct = each_object, positions, np.array(direct, np.int64)

    def forward(self, inputs: np.ndarray) -> np.ndarray:
        codes = self._each_object.forward(passes.objects_of(inputs, self._positions))
        self._code_width = codes.shape[1]
        return passes.pooled(codes, inputs, self._direct)

    def backward(self, slopes: np.ndarray, goes_on: bool) -> np.ndarray:
        return self._each_object.backward(passes.pooled_back(slopes, len(self._positions), self._code_width), False)

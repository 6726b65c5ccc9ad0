"""A small torch network as compiled layers on the same weights. Whatever is not known here exactly stays with torch."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common import distributions
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.torch_layers import FlattenExtractor, MlpExtractor
from torch import nn

from arcadelab.agents.bodies import CastLayerNorm, CastLinear, MlpBody, SetBody
from arcadelab.agents.kernels import layers
from arcadelab.agents.kernels.layers import Chain, Fork, Gradients, Layer
from arcadelab.agents.kernels.tiles import from_tiles, to_tiles
from arcadelab.agents.noisy import NoisyLinear
from arcadelab.agents.policies import ActorCritic, QNet, QuantileNet

# Beyond this a layer's weights leave the processor's cache, and torch's blocked products are faster.
MOST_WEIGHTS_IN_A_LAYER = 2**19
_DISTRIBUTIONS = (
    distributions.CategoricalDistribution,
    distributions.MultiCategoricalDistribution,
    distributions.DiagGaussianDistribution,
)


class _NotCovered(Exception):
    pass


class CompiledNetwork:
    """Its outputs are Q-values, quantiles or logits in one row, or an actor's followed by its critic's value."""

    def __init__(self, layer: Layer, inputs: int) -> None:
        self._layer, self._inputs = layer, inputs

    def forward(self, observations: np.ndarray) -> np.ndarray:
        samples = np.ascontiguousarray(observations, np.float32).reshape(len(observations), self._inputs)
        return from_tiles(self._layer.forward(to_tiles(samples)), len(samples))

    def backward(self, slopes: np.ndarray) -> None:
        """Write the gradients, from the loss's derivatives in the outputs of the last `forward`."""
        self._layer.backward(to_tiles(slopes), False)


def compiled(network: Any, gradients: Gradients | None = None) -> CompiledNetwork | None:
    """None where torch has to do it. Without `gradients`, it can only go forward."""
    builders: dict[type, Any] = {QNet: _q_network, QuantileNet: _quantile_network, ActorCritic: _actor_critic}
    build = builders.get(type(network))
    if build is None or not isinstance(network.observation_space, spaces.Box) or not _is_plain(network):
        return None
    try:
        return CompiledNetwork(
            build(network, {} if gradients is None else gradients), spaces.flatdim(network.observation_space)
        )
    except _NotCovered:
        return None


def _is_plain(network: nn.Module) -> bool:
    weights = list(network.parameters())
    if not all(each.is_cpu and each.dtype == torch.float32 and each.is_contiguous() for each in weights):
        return False
    is_small = all(each.numel() <= MOST_WEIGHTS_IN_A_LAYER for each in weights)
    return is_small and not any(map(is_altered, network.modules()))


def is_altered(module: nn.Module) -> bool:
    hooks = (module._forward_hooks, module._forward_pre_hooks, module._backward_hooks, module._backward_pre_hooks)
    on_weights = (each._backward_hooks or each._post_accumulate_grad_hooks for each in module.parameters(recurse=False))
    return any(hooks) or any(on_weights) or _has_a_method_replaced(module)


def _has_a_method_replaced(instance: Any) -> bool:
    return any(callable(value) and hasattr(type(instance), name) for name, value in vars(instance).items())


def _sequence(modules: Any, gradients: Gradients) -> Chain:
    if type(modules) not in (nn.Sequential, list):
        raise _NotCovered
    found: list[Layer] = []
    left = list(modules)
    while left:
        module = left.pop(0)
        if type(module) in (nn.Linear, CastLinear, NoisyLinear) and module.bias is not None:
            then_relu = bool(left) and type(left[0]) is nn.ReLU
            kind = layers.Noisy if type(module) is NoisyLinear else layers.Linear
            found.append(kind(module, gradients, then_relu))
            left = left[then_relu:]
        elif type(module) in (nn.LayerNorm, CastLayerNorm) and module.bias is not None:
            found.append(layers.LayerNorm(module, gradients))
        elif type(module) in (nn.ReLU, nn.Tanh):
            found.append(layers.Activation(module))
        else:
            raise _NotCovered
    return Chain(*found)


def _body(body: Any, network: Any, gradients: Gradients) -> Chain:
    if type(body) is FlattenExtractor and not (network.normalize_images and is_image_space(network.observation_space)):
        return Chain()
    if type(body) not in (MlpBody, SetBody) or body.arithmetic(body.scale.device) != torch.float32:
        raise _NotCovered
    if body.scale.numel() not in (1, spaces.flatdim(network.observation_space)):
        raise _NotCovered
    encoder: list[Layer] = [layers.Scale(body.scale)]
    if type(body) is SetBody:
        positions = body.object_inputs.numpy().reshape(-1, body.first.in_features)
        read = np.append(positions, body.direct_inputs.numpy())
        if not 0 <= read.min() <= read.max() < spaces.flatdim(network.observation_space):
            raise _NotCovered  # torch names the fault, and the kernels check no index
        each_object = _sequence([body.first, nn.ReLU(), body.second, nn.ReLU()], gradients)
        encoder.append(layers.SetEncoder(each_object, positions, body.direct_inputs.tolist()))
    return Chain(*encoder, _sequence(body.dense, gradients))


def _with_head(network: Any, head: Any, atoms: int, gradients: Gradients) -> Layer:
    body, head = _body(network.features_extractor, network, gradients), _sequence(head, gradients)
    if network.value_net is None:
        return Chain(body, head)
    return Chain(body, Fork(head, _sequence(network.value_net, gradients)), layers.Dueling(atoms))


def _q_network(network: Any, gradients: Gradients) -> Layer:
    return _with_head(network, network.q_net, network.n_atoms or 1, gradients)


def _quantile_network(network: Any, gradients: Gradients) -> Layer:
    return _with_head(network, network.quantile_net, network.n_quantiles, gradients)


def _actor_critic(policy: Any, gradients: Gradients) -> Layer:
    if type(policy.mlp_extractor) is not MlpExtractor or policy.use_sde or policy.squash_output:
        raise _NotCovered
    if type(policy.action_dist) not in _DISTRIBUTIONS or _has_a_method_replaced(policy.action_dist):
        raise _NotCovered
    actor = _sequence([*policy.mlp_extractor.policy_net, policy.action_net], gradients)
    critic = _sequence([*policy.mlp_extractor.value_net, policy.value_net], gradients)
    of_actor = _body(policy.pi_features_extractor, policy, gradients)
    if policy.share_features_extractor:
        return Chain(of_actor, Fork(actor, critic))
    return Fork(Chain(of_actor, actor), Chain(_body(policy.vf_features_extractor, policy, gradients), critic))

"""The choice of back end: compiled code where it covers an agent's networks and optimizer, and torch elsewhere."""

from typing import Any, Self, cast

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from torch.utils.hooks import RemovableHandle

from arcadelab.agents.kernels import descent, q_losses
from arcadelab.agents.kernels.distributions import distribution_of
from arcadelab.agents.kernels.layers import Gradients
from arcadelab.agents.kernels.networks import CompiledNetwork, compiled, is_altered
from arcadelab.agents.policies import ActorCritic, QPolicy, QuantilePolicy, with_test_noise


def _networks_of(policy: Any) -> tuple[Any, Any]:
    """The one that learns, and its target network if it has one. A policy of the user's may act in its own way."""
    if type(policy).__module__.startswith("arcadelab."):
        if isinstance(policy, QPolicy):
            return policy.q_net, getattr(policy, "q_net_target", None)
        if isinstance(policy, QuantilePolicy):
            return policy.quantile_net, policy.quantile_net_target
    return policy, None


class CompiledPolicy:
    """It acts with a torch policy's own weights."""

    def __init__(self, policy: Any, network: CompiledNetwork, gradients: Gradients | None) -> None:
        self.network = network
        self.distribution: Any = distribution_of(policy, gradients) if isinstance(policy, ActorCritic) else None
        self._n_quantiles = getattr(policy, "n_quantiles", None)
        self._atoms = getattr(_networks_of(policy)[0], "atoms", None)

    @classmethod
    def of(cls, policy: Any, gradients: Gradients | None = None) -> Self | None:
        network = compiled(_networks_of(policy)[0], gradients)
        return cls(policy, network, gradients) if network and not is_altered(policy) else None

    def q_values(self, observations: np.ndarray) -> np.ndarray:
        outputs = self.network.forward(observations)
        if self._atoms is not None:
            return q_losses.expected_values(outputs, self._atoms.numpy())
        if self._n_quantiles is None:
            return outputs
        return q_losses.mean_quantiles(outputs.reshape(len(outputs), self._n_quantiles, -1))

    def act(self, observations: np.ndarray, noisy: bool) -> tuple[np.ndarray, np.ndarray]:
        """As the policy's own `act`."""
        if self.distribution:
            outputs = self.network.forward(observations)
            return self.distribution.choose(outputs, noisy), outputs[:, -1]
        q_values = self.q_values(observations)
        actions = q_values.argmax(axis=1)
        if noisy:
            actions = with_test_noise(torch.from_numpy(actions), q_values.shape[1]).numpy()
        return actions, q_values[np.arange(len(actions)), actions]


class _WriterCounts(dict[torch.Tensor, int]):
    """Stands in for the gradients, and counts the layers that would write each."""

    def get(self, parameter: torch.Tensor, default: Any = None) -> Any:
        self[parameter] = super().get(parameter, 0) + 1


class FastPath:
    """All that an agent trains with."""

    def __init__(self, policy: Any) -> None:
        _, target = _networks_of(policy)
        self.descent = descent.Descent(policy.optimizer)
        self.policy = cast(CompiledPolicy, CompiledPolicy.of(policy, self.descent.gradients))
        self.network: CompiledNetwork = self.policy.network
        self.target: Any = target and compiled(target)
        self._children = [each._modules for each in policy.modules() if each._modules]
        self._weights = [each._parameters for each in policy.modules() if each._parameters]
        self._children_at_first = [dict(each) for each in self._children]
        self._optimizer_state, self._signs_at_first = policy.optimizer.state, self._signs(policy)

    @classmethod
    def of(cls, policy: Any) -> Self | None:
        learner, target = _networks_of(policy)
        writers = _WriterCounts()
        if not CompiledPolicy.of(policy, writers) or (target and not compiled(target)):
            return None
        weights = list(learner.parameters())
        each_has_one_layer = writers == dict.fromkeys(weights, 1)  # none is tied, and none is an extra head's
        return cls(policy) if each_has_one_layer and descent.covers(policy.optimizer, weights) else None

    def _signs(self, policy: Any) -> tuple[Any, ...]:
        places = [(each.data_ptr(), each.requires_grad) for own in self._weights for each in own.values()]
        hooks_so_far = RemovableHandle.next_id  # torch counts them all, wherever they are registered
        optimizer, distribution = policy.optimizer, vars(policy).get("action_dist")
        return policy, distribution, optimizer, descent.has_plain_options(optimizer), hooks_so_far, places

    def still_fits(self, policy: Any) -> bool:
        """Not once a layer is replaced or hooked, a weight frozen or moved, or the optimizer changed or loaded."""
        is_whole = self._children == self._children_at_first and policy.optimizer.state is self._optimizer_state
        return is_whole and self._signs(policy) == self._signs_at_first


class Compiling(BaseAlgorithm):
    compiles = True  # false leaves everything to torch
    _fast: FastPath | None = None

    def _setup_learn(self, *args: Any, **kwargs: Any) -> Any:
        prepared = super()._setup_learn(*args, **kwargs)  # in which callbacks may change the policy
        self._fast = FastPath.of(self.policy) if self.compiles else None
        return prepared

    def fast_path(self) -> FastPath | None:
        if self._fast and not self._fast.still_fits(self.policy):
            self._fast = FastPath.of(self.policy)
        return self._fast

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_fast"]

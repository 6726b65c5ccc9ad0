"""The choice of back end: compiled code where it covers an agent's networks and optimizer, and torch elsewhere."""

import operator
from typing import Any, Self, cast

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm

from arcadelab.agents.kernels import descent, q_losses
from arcadelab.agents.kernels.distributions import distribution_of
from arcadelab.agents.kernels.layers import Gradients
from arcadelab.agents.kernels.networks import CompiledNetwork, compiled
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

    @classmethod
    def of(cls, policy: Any, gradients: Gradients | None = None) -> Self | None:
        network = compiled(_networks_of(policy)[0], gradients)
        return cls(policy, network, gradients) if network else None

    def q_values(self, observations: np.ndarray) -> np.ndarray:
        outputs = self.network.forward(observations)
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


class FastPath:
    """All that an agent trains with."""

    def __init__(self, policy: Any) -> None:
        learner, target = _networks_of(policy)
        self.descent = descent.Descent(policy.optimizer)
        self.policy = cast(CompiledPolicy, CompiledPolicy.of(policy, self.descent.gradients))
        self.network: CompiledNetwork = self.policy.network
        self.target: Any = target and compiled(target)
        self.weights = list(learner.parameters())
        self.target_weights = list(target.parameters()) if target else []
        self._owners, self._places = _owners(policy), self._places_now()

    @classmethod
    def of(cls, policy: Any) -> Self | None:
        learner, target = _networks_of(policy)
        if not compiled(learner) or (target and not compiled(target)):
            return None
        return cls(policy) if descent.covers(policy.optimizer, list(learner.parameters())) else None

    def _places_now(self) -> list[tuple[int, bool]]:
        return [(each.data_ptr(), each.requires_grad) for each in (*self.weights, *self.target_weights)]

    def still_fits(self, policy: Any) -> bool:
        """Not once weights have been frozen or moved, or the optimizer's state loaded."""
        return all(map(operator.is_, self._owners, _owners(policy))) and self._places == self._places_now()


def _owners(policy: Any) -> tuple[Any, ...]:
    return policy, policy.optimizer, policy.optimizer.state


class Compiling(BaseAlgorithm):
    compiles = True  # false leaves everything to torch
    _fast: FastPath | None = None

    def _setup_learn(self, *args: Any, **kwargs: Any) -> Any:
        self._fast = FastPath.of(self.policy) if self.compiles else None
        return super()._setup_learn(*args, **kwargs)

    def fast_path(self) -> FastPath | None:
        if self._fast and not self._fast.still_fits(self.policy):
            self._fast = FastPath.of(self.policy)
        return self._fast

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_fast"]

"""SB3 policies that hand raw observations to our bodies, and tell the value of what they choose."""

from typing import Any, ClassVar, cast

import torch
from gymnasium import spaces
from sb3_contrib.qrdqn.policies import QRDQNPolicy, QuantileNetwork
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.common.torch_layers import (
    BaseFeaturesExtractor,
    CombinedExtractor,
    FlattenExtractor,
    NatureCNN,
    create_mlp,
)
from stable_baselines3.common.type_aliases import PyTorchObs, Schedule
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import Tensor, nn

from arcadelab.agents.bodies import Body
from arcadelab.agents.noisy import make_noisy
from arcadelab.agents.optimizer import FusedAdam
from arcadelab.agents.rules import dueling_q, expected_values

_TEST_EPSILON = 0.01  # enough to leave a wall or a loop, and too little to spoil good play


def with_test_noise(actions: Tensor, count: int) -> Tensor:
    explores = torch.rand(len(actions)) < _TEST_EPSILON
    random_actions = torch.randint(count, (len(actions),))
    return torch.where(explores.to(actions.device), random_actions.to(actions.device), actions)


def _choose(q_values: Tensor, deterministic: bool) -> tuple[Tensor, Tensor]:
    """The best action of each row, or now and then a random one, and its value."""
    values, actions = q_values.max(dim=1)
    if deterministic:
        return actions, values
    actions = with_test_noise(actions, q_values.shape[1])
    return actions, q_values.gather(1, actions[:, None]).flatten()


def _head_outputs(features: Tensor, head: nn.Module, value_head: nn.Module | None, shape: tuple[int, ...]) -> Tensor:
    """`shape` is that of what one action gets."""
    outputs: Tensor = head.forward(features).view(len(features), *shape, -1)
    if value_head is None:
        return outputs
    return dueling_q(value_head.forward(features).view(len(features), *shape, 1), outputs)


class RawInputs(BasePolicy):
    """Skips SB3's conversion to float32 for our bodies, so that images stay uint8 until the first layer."""

    _every_module: tuple[nn.Module, ...] = ()

    def extract_features(self, obs: PyTorchObs, features_extractor: BaseFeaturesExtractor) -> Tensor:
        if isinstance(features_extractor, Body) and isinstance(self.observation_space, spaces.Box):
            return features_extractor.forward(cast(Tensor, obs))
        return super().extract_features(obs, features_extractor)

    def set_training_mode(self, mode: bool) -> None:
        # SB3 switches twice per update, and Module.train takes as long as a small network's forward pass.
        self._every_module = self._every_module or tuple(self.modules())[1:]
        for module in (self, *self._every_module):
            module.__dict__["training"] = mode


class QNet(QNetwork, RawInputs):
    atoms: Tensor  # the returns to which a categorical head gives probabilities

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Discrete,
        features_extractor: BaseFeaturesExtractor,
        features_dim: int,
        net_arch: list[int] | None = None,
        activation_fn: type[nn.Module] = nn.ReLU,
        normalize_images: bool = True,
        dueling: bool = False,
        layer_norm: bool = False,
        n_atoms: int | None = None,
        noisy_sigma: float | None = None,
    ) -> None:
        super().__init__(
            observation_space, action_space, features_extractor, features_dim, net_arch, activation_fn, normalize_images
        )
        self._switches = {"dueling": dueling, "layer_norm": layer_norm, "n_atoms": n_atoms, "noisy_sigma": noisy_sigma}
        self.n_atoms = n_atoms
        normalize: list[type[nn.Module]] = [nn.LayerNorm] if layer_norm else []

        def stream(outputs: int) -> nn.Sequential:
            layers = create_mlp(
                self.features_dim, outputs, self.net_arch, self.activation_fn, post_linear_modules=normalize
            )
            return nn.Sequential(*layers)

        self.q_net = stream(int(self.action_space.n) * (n_atoms or 1))
        self.value_net = stream(n_atoms or 1) if dueling else None
        if n_atoms:
            self.register_buffer("atoms", torch.linspace(-1, 1, n_atoms))
        if noisy_sigma:
            of_the_body = features_extractor.dense if isinstance(features_extractor, Body) else None
            for layers in filter(None, (of_the_body, self.q_net, self.value_net)):
                make_noisy(layers, noisy_sigma)

    def from_features(self, features: Tensor) -> Tensor:
        """The Q-values of a head that is not categorical."""
        return _head_outputs(features, self.q_net, self.value_net, ())

    def log_probabilities(self, obs: PyTorchObs) -> Tensor:
        """Of a categorical head: batch x atoms x actions."""
        features = self.extract_features(obs, self.features_extractor)
        return _head_outputs(features, self.q_net, self.value_net, (len(self.atoms),)).log_softmax(dim=1)

    def forward(self, obs: PyTorchObs) -> Tensor:
        if self.n_atoms:
            return expected_values(self.log_probabilities(obs), self.atoms)
        return self.from_features(self.extract_features(obs, self.features_extractor))

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | self._switches


class QPolicy(DQNPolicy):
    """SB3's DQN policy, with its arguments and these:

    :param dueling: Estimate a state's value and each action's advantage
    :param layer_norm: LayerNorm in the layers of `net_arch`
    :param n_atoms: Estimate the probabilities of this many returns, in place of their mean
    :param noisy_sigma: Put learned noise, at first of this size, on `net_arch`, the head and our bodies' dense layers
    """

    default_extractor: ClassVar[type[BaseFeaturesExtractor]] = FlattenExtractor
    default_layer_norm: ClassVar[bool] = False

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Discrete,
        lr_schedule: Schedule,
        net_arch: list[int] | None = None,
        activation_fn: type[nn.Module] = nn.ReLU,
        features_extractor_class: type[BaseFeaturesExtractor] | None = None,
        features_extractor_kwargs: dict[str, Any] | None = None,
        normalize_images: bool = True,
        optimizer_class: type[torch.optim.Optimizer] = FusedAdam,
        optimizer_kwargs: dict[str, Any] | None = None,
        dueling: bool = False,
        layer_norm: bool | None = None,
        n_atoms: int | None = None,
        noisy_sigma: float | None = None,
    ) -> None:
        if layer_norm is None:
            layer_norm = self.default_layer_norm
        self._switches: dict[str, Any] = {"dueling": dueling, "layer_norm": layer_norm}
        self._switches |= {"n_atoms": n_atoms, "noisy_sigma": noisy_sigma}
        super().__init__(
            observation_space,
            action_space,
            lr_schedule,
            net_arch,
            activation_fn,
            features_extractor_class or self.default_extractor,
            features_extractor_kwargs,
            normalize_images,
            optimizer_class,
            optimizer_kwargs,
        )

    def make_q_net(self) -> QNet:
        return QNet(**self._update_features_extractor(self.net_args), **self._switches).to(self.device)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | self._switches

    def act(self, observations: Tensor, deterministic: bool) -> tuple[Tensor, Tensor]:
        return _choose(self.q_net.forward(observations), deterministic)


class CnnQPolicy(QPolicy):
    default_extractor = NatureCNN


class MultiInputQPolicy(QPolicy):
    default_extractor = CombinedExtractor


class OnlineQPolicy(QPolicy):
    """A Q-network with LayerNorm and no target network."""

    default_layer_norm = True

    def _build(self, lr_schedule: Schedule) -> None:
        self._build_networks()
        self.optimizer = self.optimizer_class(self.parameters(), **{"lr": lr_schedule(1), **self.optimizer_kwargs})

    def _build_networks(self) -> None:
        self.q_net = self.make_q_net()


_EXTRACTORS = {"CnnPolicy": NatureCNN, "MultiInputPolicy": CombinedExtractor}
ONLINE_POLICIES = dict.fromkeys(("MlpPolicy", *_EXTRACTORS), OnlineQPolicy)


def with_extractor_for(policy: Any, policy_kwargs: dict[str, Any]) -> dict[str, Any]:
    """What a name among ONLINE_POLICIES stands for. A dense layer follows the extractor, to hold the LayerNorm."""
    if isinstance(policy, str) and policy in _EXTRACTORS:
        return {"features_extractor_class": _EXTRACTORS[policy], "net_arch": [128], **policy_kwargs}
    return policy_kwargs


class QuantileNet(QuantileNetwork, RawInputs):
    def __init__(self, dueling: bool = False, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.value_net = None
        if dueling:
            layers = create_mlp(self.features_dim, self.n_quantiles, self.net_arch, self.activation_fn)
            self.value_net = nn.Sequential(*layers)

    def forward(self, obs: PyTorchObs) -> Tensor:
        features = self.extract_features(obs, self.features_extractor)
        return _head_outputs(features, self.quantile_net, self.value_net, (self.n_quantiles,))

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"dueling": self.value_net is not None}


class QuantilePolicy(QRDQNPolicy):
    """sb3-contrib's QR-DQN policy, with its arguments and `dueling`."""

    def __init__(self, *args: Any, dueling: bool = False, **kwargs: Any) -> None:
        self._dueling = dueling
        super().__init__(*args, **kwargs)

    def make_quantile_net(self) -> QuantileNet:
        return QuantileNet(self._dueling, **self._update_features_extractor(self.net_args)).to(self.device)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"dueling": self._dueling}

    def act(self, observations: Tensor, deterministic: bool) -> tuple[Tensor, Tensor]:
        return _choose(self.quantile_net.forward(observations).mean(dim=1), deterministic)


class ActorCritic(ActorCriticPolicy, RawInputs):  # type: ignore[misc]  # SB3 itself widens extract_features
    def act(self, observations: Tensor, deterministic: bool) -> tuple[Tensor, Tensor]:
        actions, values, _ = self.forward(observations, deterministic)
        return actions, torch.flatten(values)

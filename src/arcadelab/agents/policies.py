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
from arcadelab.agents.optimizer import FusedAdam
from arcadelab.agents.rules import dueling_q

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
    ) -> None:
        super().__init__(
            observation_space, action_space, features_extractor, features_dim, net_arch, activation_fn, normalize_images
        )
        self._switches = {"dueling": dueling, "layer_norm": layer_norm}
        normalize: list[type[nn.Module]] = [nn.LayerNorm] if layer_norm else []

        def stream(outputs: int) -> nn.Sequential:
            layers = create_mlp(
                self.features_dim, outputs, self.net_arch, self.activation_fn, post_linear_modules=normalize
            )
            return nn.Sequential(*layers)

        self.q_net = stream(int(self.action_space.n))
        self.value_net = stream(1) if dueling else None

    def forward(self, obs: PyTorchObs) -> Tensor:
        features = self.extract_features(obs, self.features_extractor)
        q_values: Tensor = self.q_net.forward(features)
        return q_values if self.value_net is None else dueling_q(self.value_net.forward(features), q_values)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | self._switches


class QPolicy(DQNPolicy):
    """SB3's DQN policy, with its arguments and these:

    :param dueling: Estimate a state's value and each action's advantage
    :param layer_norm: LayerNorm in the layers of `net_arch`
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
    ) -> None:
        if layer_norm is None:
            layer_norm = self.default_layer_norm
        self._switches: dict[str, Any] = {"dueling": dueling, "layer_norm": layer_norm}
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
        self.q_net = self.make_q_net()
        self.optimizer = self.optimizer_class(self.parameters(), **{"lr": lr_schedule(1), **self.optimizer_kwargs})


class QuantileNet(QuantileNetwork, RawInputs):
    pass


class QuantilePolicy(QRDQNPolicy):
    def make_quantile_net(self) -> QuantileNet:
        return QuantileNet(**self._update_features_extractor(self.net_args)).to(self.device)

    def act(self, observations: Tensor, deterministic: bool) -> tuple[Tensor, Tensor]:
        return _choose(self.quantile_net.forward(observations).mean(dim=1), deterministic)


class ActorCritic(ActorCriticPolicy, RawInputs):  # type: ignore[misc]  # SB3 itself widens extract_features
    def act(self, observations: Tensor, deterministic: bool) -> tuple[Tensor, Tensor]:
        actions, values, _ = self.forward(observations, deterministic)
        return actions, torch.flatten(values)

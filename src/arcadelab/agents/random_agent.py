"""The baseline: uniformly random actions, and nothing to learn."""

from typing import Any, ClassVar, Self

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import GymEnv, PyTorchObs
from torch import Tensor


class RandomPolicy(BasePolicy):
    """It draws from its action space even when asked to be deterministic."""

    def _predict(self, observation: PyTorchObs, deterministic: bool = False) -> Tensor:
        rows = next(iter(observation.values())) if isinstance(observation, dict) else observation
        actions = [self.action_space.sample() for _ in range(len(rows))]
        return torch.as_tensor(np.array(actions))

    def act(self, observations: Tensor, deterministic: bool) -> tuple[Tensor, Tensor]:
        return self._predict(observations), torch.full((len(observations),), torch.nan)


class RandomAgent(BaseAlgorithm):
    """Its arguments are those of any SB3 algorithm. Every name of a policy gives the same one."""

    policy_aliases: ClassVar[dict[str, type[BasePolicy]]] = dict.fromkeys(
        ("MlpPolicy", "CnnPolicy", "MultiInputPolicy"), RandomPolicy
    )

    def __init__(
        self,
        policy: str | type[BasePolicy],
        env: GymEnv | str | None,
        verbose: int = 0,
        seed: int | None = None,
        device: torch.device | str = "auto",
        _init_setup_model: bool = True,
    ) -> None:
        super().__init__(
            policy, env, learning_rate=0.0, verbose=verbose, device=device, support_multi_env=True, seed=seed
        )
        self.set_logger(Logger(None, []))  # callbacks expect one
        if _init_setup_model:
            self._setup_model()

    def _setup_model(self) -> None:
        self.set_random_seed(self.seed)
        self.policy = self.policy_class(self.observation_space, self.action_space)

    def learn(
        self,
        total_timesteps: int,
        callback: Any = None,
        log_interval: int = 100,
        tb_log_name: str = "random",
        reset_num_timesteps: bool = True,
        progress_bar: bool = False,
    ) -> Self:
        """Takes no steps."""
        callback = self._init_callback(callback)
        callback.on_training_start(locals(), globals())
        callback.on_training_end()
        return self

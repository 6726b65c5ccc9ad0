"""SB3's PPO and A2C, made resumable and held to the step budget. Their updates are SB3's own."""

from typing import Any, ClassVar

import stable_baselines3 as sb3
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.policies import ActorCriticCnnPolicy, BasePolicy, MultiInputActorCriticPolicy

from arcadelab.agents.policies import ActorCritic
from arcadelab.agents.resumable import Resumable


class CnnActorCritic(ActorCriticCnnPolicy, ActorCritic):  # type: ignore[misc]
    pass


class MultiInputActorCritic(MultiInputActorCriticPolicy, ActorCritic):  # type: ignore[misc]
    pass


class _OnPolicyLearner(Resumable, OnPolicyAlgorithm):
    policy_aliases: ClassVar[dict[str, type[BasePolicy]]] = {
        "MlpPolicy": ActorCritic,
        "CnnPolicy": CnnActorCritic,
        "MultiInputPolicy": MultiInputActorCritic,
    }

    def collect_rollouts(self, env: Any, callback: Any, rollout_buffer: Any, n_rollout_steps: int) -> bool:
        # SB3 rounds a budget up to whole rollouts, which would give these agents more steps than the others.
        rollout_buffer.buffer_size = min(n_rollout_steps, max(1, self.vector_steps_left()))
        self._progress_before_rollout = self._current_progress_remaining
        return super().collect_rollouts(env, callback, rollout_buffer, rollout_buffer.buffer_size)

    def _update_learning_rate(self, optimizers: Any) -> None:
        # The rate of the rollout's start: at its end a falling rate would be zero for the last, or only, rollout.
        remaining = self._current_progress_remaining
        self._current_progress_remaining = self._progress_before_rollout
        super()._update_learning_rate(optimizers)
        self._current_progress_remaining = remaining


class PPO(_OnPolicyLearner, sb3.PPO):
    """Schulman et al. (2017), "Proximal Policy Optimization Algorithms". The constructor is SB3's."""


class A2C(_OnPolicyLearner, sb3.A2C):
    """Mnih et al. (2016), "Asynchronous Methods for Deep Reinforcement Learning". The constructor is SB3's."""

    def train(self) -> None:
        # A last rollout of one transition has no spread to normalize. SB3's PPO checks this itself.
        wanted = self.normalize_advantage
        self.normalize_advantage = wanted and self.rollout_buffer.buffer_size * self.n_envs > 1
        super().train()
        self.normalize_advantage = wanted

"""The on-policy algorithms of SB3 and sb3-contrib, made resumable and held to the step budget.

Their updates are the libraries' own, or on the fast path compiled equals of them.
"""

from typing import Any, ClassVar

import sb3_contrib
import stable_baselines3 as sb3
from stable_baselines3.common.policies import ActorCriticCnnPolicy, BasePolicy, MultiInputActorCriticPolicy

from arcadelab.agents.compiled_actor_critic import CompiledOnPolicy
from arcadelab.agents.policies import ActorCritic
from arcadelab.agents.stock import OnPolicy


class CnnActorCritic(ActorCriticCnnPolicy, ActorCritic):  # type: ignore[misc]
    pass


class MultiInputActorCritic(MultiInputActorCriticPolicy, ActorCritic):  # type: ignore[misc]
    pass


class _Scheduled(OnPolicy):
    def _before_rollout(self) -> None:
        super()._before_rollout()
        self._progress_before_rollout = self._current_progress_remaining

    def _update_learning_rate(self, optimizers: Any) -> None:
        # The rate of the rollout's start: at its end a falling rate would be zero for the last, or only, rollout.
        remaining = self._current_progress_remaining
        self._current_progress_remaining = self._progress_before_rollout
        super()._update_learning_rate(optimizers)
        self._current_progress_remaining = remaining


class _OnPolicyLearner(_Scheduled, CompiledOnPolicy):
    policy_aliases: ClassVar[dict[str, type[BasePolicy]]] = {
        "MlpPolicy": ActorCritic,
        "CnnPolicy": CnnActorCritic,
        "MultiInputPolicy": MultiInputActorCritic,
    }

    def _rollout_length(self, wanted: int) -> int:
        return min(wanted, max(1, self.vector_steps_left()))  # these two cope with a batch of one


class PPO(_OnPolicyLearner, sb3.PPO):
    """Schulman et al. (2017), "Proximal Policy Optimization Algorithms". The constructor is SB3's."""

    def train(self) -> None:
        fast = self.fast_path()
        if fast and self.clip_range_vf is None and self.target_kl is None:
            clip_range = self.clip_range(self._current_progress_remaining)  # type: ignore[operator]
            self._train_compiled(fast, self.n_epochs, self.batch_size, clip_range)
        else:
            super().train()


class A2C(_OnPolicyLearner, sb3.A2C):
    """Mnih et al. (2016), "Asynchronous Methods for Deep Reinforcement Learning". The constructor is SB3's."""

    def train(self) -> None:
        if fast := self.fast_path():
            self._train_compiled(fast, epochs=1, batch_size=None, clip_range=None)
            return
        # A last rollout of one transition has no spread to normalize. SB3's PPO checks this itself.
        wanted = self.normalize_advantage
        self.normalize_advantage = wanted and self.rollout_buffer.buffer_size * self.n_envs > 1
        super().train()
        self.normalize_advantage = wanted


class TRPO(_Scheduled, sb3_contrib.TRPO):
    """Schulman et al. (2015), "Trust Region Policy Optimization". The constructor is sb3-contrib's."""


class RecurrentPPO(_Scheduled, sb3_contrib.RecurrentPPO):
    """PPO with an LSTM. The constructor is sb3-contrib's."""


class MaskablePPO(_Scheduled, sb3_contrib.MaskablePPO):
    """Huang and Ontañón (2020), "A Closer Look at Invalid Action Masking". The constructor is sb3-contrib's."""

"""SB3's PPO and A2C, made resumable and held to the step budget. Their updates are SB3's own."""

from typing import Any, ClassVar

import stable_baselines3 as sb3
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.policies import BasePolicy

from arcadelab.agents.policies import ActorCritic
from arcadelab.agents.resumable import Resumable


class _OnPolicyLearner(Resumable, OnPolicyAlgorithm):
    policy_aliases: ClassVar[dict[str, type[BasePolicy]]] = {**sb3.PPO.policy_aliases, "MlpPolicy": ActorCritic}

    def collect_rollouts(self, env: Any, callback: Any, rollout_buffer: Any, n_rollout_steps: int) -> bool:
        # SB3 rounds a budget up to whole rollouts, which would give these agents more steps than the others.
        fewest = 2 if self.n_envs == 1 else 1  # one transition has no spread to normalize
        rollout_buffer.buffer_size = min(n_rollout_steps, max(fewest, self.vector_steps_left()))
        self._progress_before_rollout = self._current_progress_remaining
        return super().collect_rollouts(env, callback, rollout_buffer, rollout_buffer.buffer_size)

    def _update_learning_rate(self, optimizers: Any) -> None:
        # The rate of the rollout's start: at its end a falling rate would be zero for the last, or only, rollout.
        progress, self._current_progress_remaining = self._current_progress_remaining, self._progress_before_rollout
        super()._update_learning_rate(optimizers)
        self._current_progress_remaining = progress


class PPO(_OnPolicyLearner, sb3.PPO):  # type: ignore[misc]
    pass


class A2C(_OnPolicyLearner, sb3.A2C):  # type: ignore[misc]
    pass

"""The settings of PPO and A2C, and what their relatives share with them."""

import math
from typing import Any, Literal, Self

from pydantic import model_validator

from arcadelab.agents.needs import Footprint
from arcadelab.agents.settings import Batch, LearnerSettings
from arcadelab.agents.task import Task
from arcadelab.settings import Count, Fraction, NonNegative, Positive


class RolloutSettings(LearnerSettings):
    activation: Literal["relu", "tanh"] = "tanh"
    n_steps: Batch = 128
    """Vector steps per rollout."""
    gae_lambda: Fraction = 0.95
    """Of the advantage estimate."""
    normalize_advantage: bool = True
    """Within each batch."""
    share_features_extractor: bool = False
    """Actor and critic share one body. It halves the cost, and needs rewards near unit size."""

    @model_validator(mode="after")
    def _has_a_spread_to_normalize(self) -> Self:
        if self.normalize_advantage and self.footprint().batch < 2:
            raise ValueError("normalize_advantage needs batches of 2 or more; enlarge them or turn it off")
        return self

    def optimizer_epsilon(self) -> float | None:
        return 1e-5  # as in SB3's PPO and A2C

    def footprint(self) -> Footprint:
        return self._rollout_footprint(self.n_steps)


class ActorCriticSettings(RolloutSettings):
    max_grad_norm: Positive | None = 0.5
    """Gradients are clipped to this norm; `null` turns clipping off."""
    ent_coef: NonNegative = 0.0
    """Weight of the entropy bonus."""
    vf_coef: NonNegative = 0.5
    """Weight of the value loss."""

    def algorithm_arguments(self, task: Task) -> dict[str, Any]:
        # SB3 always clips.
        return super().algorithm_arguments(task) | {"max_grad_norm": self.max_grad_norm or math.inf}


class PPOSettings(ActorCriticSettings):
    algorithm, stock = "arcadelab.agents.actor_critic:PPO", "stable_baselines3:PPO"

    batch_size: Batch = 128
    """Transitions per update."""
    n_epochs: Count = 8
    """Passes over each rollout."""
    clip_range: Positive = 0.2
    """How far the policy's probability ratio may move."""

    def footprint(self) -> Footprint:
        return self._rollout_footprint(self.n_steps, self.batch_size)


class A2CSettings(ActorCriticSettings):
    algorithm, stock = "arcadelab.agents.actor_critic:A2C", "stable_baselines3:A2C"

    n_steps: Batch = 8
    normalize_advantage: bool = False
    use_rms_prop: bool = True
    """RMSprop, as in the original, or else Adam."""

    def optimizer_epsilon(self) -> float | None:
        return None if self.use_rms_prop else super().optimizer_epsilon()

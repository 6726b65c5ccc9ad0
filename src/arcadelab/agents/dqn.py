"""One DQN with independent switches."""

from typing import Any, ClassVar

import stable_baselines3 as sb3
import torch
from stable_baselines3.common.policies import BasePolicy
from torch import Tensor

from arcadelab.agents.off_policy import ReplayLearner
from arcadelab.agents.optimizer import descend
from arcadelab.agents.policies import CnnQPolicy, MultiInputQPolicy, QPolicy
from arcadelab.agents.rules import q_target, td_loss


class DQN(ReplayLearner, sb3.DQN):
    """SB3's DQN, with its arguments and these: see the settings reference for `double`, `dueling` and the rest."""

    policy_aliases: ClassVar[dict[str, type[BasePolicy]]] = {
        "MlpPolicy": QPolicy,
        "CnnPolicy": CnnQPolicy,
        "MultiInputPolicy": MultiInputQPolicy,
    }

    def __init__(
        self,
        policy: Any,
        env: Any,
        *args: Any,
        double: bool = False,
        dueling: bool = False,
        prioritized: bool = False,
        priority_alpha: float = 0.6,
        priority_beta: float = 0.4,
        loss: str = "huber",
        **kwargs: Any,
    ) -> None:
        if loss not in ("huber", "squared"):
            raise ValueError(f"loss must be 'huber' or 'squared', not {loss!r}")
        if prioritized and kwargs.get("replay_buffer_class"):
            raise ValueError("prioritized replay needs the built-in buffer; leave replay_buffer_class out")
        self.double, self.prioritized, self.loss = double, prioritized, loss
        self.priority_alpha, self.priority_beta = priority_alpha, priority_beta
        if dueling:
            kwargs["policy_kwargs"] = {**(kwargs.get("policy_kwargs") or {}), "dueling": True}
        super().__init__(policy, env, *args, **kwargs)

    def _replay_options(self) -> dict[str, Any]:
        return super()._replay_options() | ({"priority_alpha": self.priority_alpha} if self.prioritized else {})

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        self.policy.set_training_mode(True)
        self._update_learning_rate(self.policy.optimizer)
        losses = [self._update(batch_size) for _ in range(gradient_steps)]
        self._n_updates += gradient_steps
        self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")
        self.logger.record("train/loss", sum(loss.item() for loss in losses) / gradient_steps)

    def _update(self, batch_size: int) -> Tensor:
        weights = None
        if self.prioritized:
            beta = 1 - (1 - self.priority_beta) * self._current_progress_remaining
            batch, slots, weights = self.replay_buffer.sample_by_priority(batch_size, beta, self._vec_normalize_env)
        else:
            batch = self.replay_buffer.sample(batch_size, self._vec_normalize_env)
        with torch.no_grad():
            valuing_q = self.q_net_target.forward(batch.next_observations)
            selecting_q = self.q_net.forward(batch.next_observations) if self.double else valuing_q
            discounts = (1 - batch.dones) * (self.gamma if batch.discounts is None else batch.discounts)
            targets = q_target(batch.rewards, discounts, selecting_q, valuing_q)
        q = self.q_net.forward(batch.observations).gather(1, batch.actions.long())
        loss = td_loss(q, targets, self.loss, weights)
        descend(self.policy.optimizer, loss, self.max_grad_norm)
        if self.prioritized:
            self.replay_buffer.update_priorities(slots, (targets - q.detach()).flatten().cpu().numpy())
        return loss.detach()

"""One DQN with independent switches."""

from typing import Any, ClassVar, cast

import numpy as np
import stable_baselines3 as sb3
import torch
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import ReplayBufferSamples
from torch import Tensor

from arcadelab.agents.dense import DenseQ
from arcadelab.agents.off_policy import ReplayLearner
from arcadelab.agents.optimizer import FusedAdam, descend
from arcadelab.agents.policies import CnnQPolicy, MultiInputQPolicy, QPolicy
from arcadelab.agents.rules import q_target, td_loss, td_slopes


class DQN(ReplayLearner, sb3.DQN):
    """SB3's DQN, with its arguments and these: see the settings reference for `double`, `dueling` and the rest."""

    policy_aliases: ClassVar[dict[str, type[BasePolicy]]] = {
        "MlpPolicy": QPolicy,
        "CnnPolicy": CnnQPolicy,
        "MultiInputPolicy": MultiInputQPolicy,
    }
    _dense: tuple[DenseQ, DenseQ] | None = None  # the online and the target network, where they are plain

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

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_dense"]

    def _setup_learn(self, *args: Any, **kwargs: Any) -> Any:
        online, target, optimizer = DenseQ.of(self.q_net), DenseQ.of(self.q_net_target), self.policy.optimizer
        fits = isinstance(optimizer, FusedAdam) and optimizer.can_descend()
        self._dense = (online, target) if online and target and fits else None
        return super()._setup_learn(*args, **kwargs)

    def _greedy_actions(self, observations: Any) -> np.ndarray:
        if self._dense is None:
            return super()._greedy_actions(observations)
        greedy: np.ndarray = self._dense[0].activations(observations)[-1].argmax(axis=1)
        return greedy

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
        online, target = self._dense or (self.q_net, self.q_net_target)
        with torch.no_grad():
            valuing_q = target.forward(batch.next_observations)
            selecting_q = online.forward(batch.next_observations) if self.double else valuing_q
            discounts = (1 - batch.dones) * (self.gamma if batch.discounts is None else batch.discounts)
            targets = q_target(batch.rewards, discounts, selecting_q, valuing_q)
        if isinstance(online, DenseQ):
            q, loss = self._descend_dense(online, batch, targets, weights)
        else:
            q = online.forward(batch.observations).gather(1, batch.actions.long())
            loss = td_loss(q, targets, self.loss, weights)
            descend(self.policy.optimizer, loss, self.max_grad_norm)
        if self.prioritized:
            self.replay_buffer.update_priorities(slots, (targets - q.detach()).flatten().cpu().numpy())
        return loss.detach()

    def _descend_dense(
        self, online: DenseQ, batch: ReplayBufferSamples, targets: Tensor, weights: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """Returns the Q-values and the loss from before the update."""
        activations, actions = online.activations(batch.observations.numpy()), batch.actions.long()
        q = torch.from_numpy(activations[-1]).gather(1, actions)
        slopes = td_slopes((q - targets).numpy(), self.loss, weights)
        gradients = online.gradients(activations, actions.numpy().ravel(), slopes.ravel())
        optimizer = cast(FusedAdam, self.policy.optimizer)
        optimizer.follow(optimizer.param_groups[0]["params"], gradients, self.max_grad_norm)
        return q, td_loss(q, targets, self.loss, weights)

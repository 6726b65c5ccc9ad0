"""One DQN with independent switches."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import stable_baselines3 as sb3
import torch
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import GymEnv, Schedule
from stable_baselines3.dqn.policies import DQNPolicy

from arcadelab.agents.fast_path import FastPath
from arcadelab.agents.kernels import gradients
from arcadelab.agents.off_policy import ReplayLearner
from arcadelab.agents.optimizer import descend, trained_by
from arcadelab.agents.policies import CnnQPolicy, MultiInputQPolicy, QPolicy
from arcadelab.agents.updates import Learner, dqn_update


class DQN(ReplayLearner, sb3.DQN):
    """Mnih et al. (2015), "Human-level control through deep reinforcement learning".

    The arguments up to `device` are those of SB3's DQN, and `max_grad_norm` may be None.

    :param double: The online network picks the next action and the target network values it
    :param dueling: Estimate a state's value and each action's advantage
    :param prioritized: Replay transitions in proportion to their last error
    :param priority_alpha: Exponent of the priorities; 0 is uniform
    :param priority_beta: Exponent of the importance weights at the start. It rises linearly to 1
    :param loss: "huber" or "squared"
    :param epsilon_schedule: "linear", "exponential-step", "exponential-episode" or "adaptive"
    :param epsilon_decay: Epsilon's factor per step, episode or window. Without it, `exploration_fraction` decides
    :param epsilon_window: Episodes that "adaptive" averages over
    :param random_action_weights: Relative chance of each action when exploring
    :param longest_random_run: The most steps for which a random action is held
    :param channels_per_frame: 3 where stacked frames are in colour, so that the replay stores each once
    """

    policy_aliases: ClassVar[dict[str, type[BasePolicy]]] = {
        "MlpPolicy": QPolicy,
        "CnnPolicy": CnnQPolicy,
        "MultiInputPolicy": MultiInputQPolicy,
    }

    def __init__(
        self,
        policy: str | type[DQNPolicy],
        env: GymEnv | str,
        learning_rate: float | Schedule = 1e-4,
        buffer_size: int = 1_000_000,
        learning_starts: int = 100,
        batch_size: int = 32,
        tau: float = 1.0,
        gamma: float = 0.99,
        train_freq: int | tuple[int, str] = 4,
        gradient_steps: int = 1,
        replay_buffer_class: type[ReplayBuffer] | None = None,
        replay_buffer_kwargs: dict[str, Any] | None = None,
        optimize_memory_usage: bool = False,
        n_steps: int = 1,
        target_update_interval: int = 10_000,
        exploration_fraction: float = 0.1,
        exploration_initial_eps: float = 1.0,
        exploration_final_eps: float = 0.05,
        max_grad_norm: float | None = 10,
        stats_window_size: int = 100,
        tensorboard_log: str | None = None,
        policy_kwargs: dict[str, Any] | None = None,
        verbose: int = 0,
        seed: int | None = None,
        device: torch.device | str = "auto",
        _init_setup_model: bool = True,
        *,
        double: bool = False,
        dueling: bool = False,
        prioritized: bool = False,
        priority_alpha: float = 0.6,
        priority_beta: float = 0.4,
        loss: str = "huber",
        epsilon_schedule: str = "linear",
        epsilon_decay: float | None = None,
        epsilon_window: int = 50,
        random_action_weights: Sequence[float] | None = None,
        longest_random_run: int = 1,
        channels_per_frame: int | None = None,
    ) -> None:
        if loss not in ("huber", "squared"):
            raise ValueError(f"loss must be 'huber' or 'squared', not {loss!r}")
        if prioritized and replay_buffer_class:
            raise ValueError("prioritized replay needs the built-in buffer; leave replay_buffer_class out")
        if dueling:
            policy_kwargs = {**(policy_kwargs or {}), "dueling": True}
        if max_grad_norm is None:
            max_grad_norm = math.inf  # SB3's own DQN, which may load this one, always clips
        self.double = double
        self.prioritized = prioritized
        self.priority_alpha = priority_alpha
        self.priority_beta = priority_beta
        self.loss = loss
        self.epsilon_schedule = epsilon_schedule
        self.epsilon_decay = epsilon_decay
        self.epsilon_window = epsilon_window
        self.random_action_weights = random_action_weights
        self.longest_random_run = longest_random_run
        self.channels_per_frame = channels_per_frame
        super().__init__(
            policy,
            env,
            learning_rate=learning_rate,
            buffer_size=buffer_size,
            learning_starts=learning_starts,
            batch_size=batch_size,
            tau=tau,
            gamma=gamma,
            train_freq=train_freq,
            gradient_steps=gradient_steps,
            replay_buffer_class=replay_buffer_class,
            replay_buffer_kwargs=replay_buffer_kwargs,
            optimize_memory_usage=optimize_memory_usage,
            n_steps=n_steps,
            target_update_interval=target_update_interval,
            exploration_fraction=exploration_fraction,
            exploration_initial_eps=exploration_initial_eps,
            exploration_final_eps=exploration_final_eps,
            max_grad_norm=max_grad_norm,
            stats_window_size=stats_window_size,
            tensorboard_log=tensorboard_log,
            policy_kwargs=policy_kwargs,
            verbose=verbose,
            seed=seed,
            device=device,
            _init_setup_model=_init_setup_model,
        )

    def _replay_options(self) -> dict[str, Any]:
        options = super()._replay_options()
        if self.prioritized:
            options["priority_alpha"] = self.priority_alpha
        return options

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        self._update_learning_rate(self.policy.optimizer)
        fast, losses = self.fast_path() if type(self)._update is DQN._update else None, []
        for _ in range(gradient_steps):
            loss, errors, slots = self._update_compiled(fast, batch_size) if fast else self._update(batch_size)
            if self.prioritized:
                self.replay_buffer.update_priorities(slots, errors)
            losses.append(loss)
        self._log_updates(losses)

    @property
    def _beta(self) -> float:
        return 1 - (1 - self.priority_beta) * self._current_progress_remaining

    def _update(self, batch_size: int) -> tuple[float, np.ndarray, np.ndarray | None]:
        """The loss, each error and, with priorities, the batch's slots in the replay."""
        self.policy.set_training_mode(True)
        if self.prioritized:
            batch, slots, weights = self.replay_buffer.sample_by_priority(
                batch_size, self._beta, self._vec_normalize_env
            )
        else:
            batch, slots, weights = self.replay_buffer.sample(batch_size, self._vec_normalize_env), None, None
        online = Learner(self.q_net, trained_by(self.policy.optimizer))
        update = dqn_update(batch, online, self.q_net_target, self.gamma, self.double, self.loss, weights)
        descend(self.policy.optimizer, update.gradients, self.max_grad_norm)
        return update.loss.item(), update.errors.flatten().cpu().numpy(), slots

    def _update_compiled(self, fast: FastPath, batch_size: int) -> tuple[float, np.ndarray, np.ndarray | None]:
        if self.prioritized:
            batch, slots, weights = self.replay_buffer.draw_by_priority(batch_size, self._beta, self._vec_normalize_env)
        else:
            batch, slots, weights = self.replay_buffer.draw(batch_size, self._vec_normalize_env), None, None
        loss, errors = gradients.of_dqn(batch, fast.network, fast.target, self.double, self.loss, weights)
        fast.descent.step(self.max_grad_norm)
        return loss, errors, slots

"""sb3-contrib's QR-DQN, with our replay and exploration."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import sb3_contrib
import torch
from sb3_contrib.qrdqn.policies import CnnPolicy, MultiInputPolicy, QRDQNPolicy
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import GymEnv, ReplayBufferSamples, Schedule

from arcadelab.agents.fast_path import FastPath
from arcadelab.agents.kernels import gradients
from arcadelab.agents.off_policy import TargetLearner
from arcadelab.agents.optimizer import trained_by
from arcadelab.agents.policies import QuantilePolicy
from arcadelab.agents.updates import Learner, Update, quantile_update


class CnnQuantilePolicy(QuantilePolicy, CnnPolicy):
    pass


class MultiInputQuantilePolicy(QuantilePolicy, MultiInputPolicy):
    pass


class QRDQN(TargetLearner, sb3_contrib.QRDQN):
    """Dabney et al. (2018), "Distributional Reinforcement Learning with Quantile Regression".

    The arguments up to `device` are those of sb3-contrib's QRDQN, and with no switch on, so is the update.

    :param n_quantiles: Quantiles per action. Without it, those of `policy_kwargs`, or 200
    :param double: The online network picks the next action and the target network values it
    :param dueling: Estimate each quantile as a state's value and each action's advantage
    :param prioritized: Replay transitions in proportion to their last loss
    :param priority_alpha: Exponent of the priorities; 0 is uniform
    :param priority_beta: Exponent of the importance weights at the start. It rises linearly to 1
    :param epsilon_schedule: "linear", "exponential-step", "exponential-episode" or "adaptive"
    :param epsilon_decay: Epsilon's factor per step, episode or window. Without it, `exploration_fraction` decides
    :param epsilon_window: Episodes that "adaptive" averages over
    :param random_action_weights: Relative chance of each action when exploring
    :param longest_random_run: The most steps for which a random action is held
    :param max_shift: Each image in a batch is moved at random by up to this many pixels each way
    :param channels_per_frame: 3 where stacked frames are in colour, so that the replay stores each once
    """

    policy_aliases: ClassVar[dict[str, type[BasePolicy]]] = {
        "MlpPolicy": QuantilePolicy,
        "CnnPolicy": CnnQuantilePolicy,
        "MultiInputPolicy": MultiInputQuantilePolicy,
    }

    def __init__(
        self,
        policy: str | type[QRDQNPolicy],
        env: GymEnv | str,
        learning_rate: float | Schedule = 5e-5,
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
        exploration_fraction: float = 0.005,
        exploration_initial_eps: float = 1.0,
        exploration_final_eps: float = 0.01,
        max_grad_norm: float | None = None,
        stats_window_size: int = 100,
        tensorboard_log: str | None = None,
        policy_kwargs: dict[str, Any] | None = None,
        verbose: int = 0,
        seed: int | None = None,
        device: torch.device | str = "auto",
        _init_setup_model: bool = True,
        *,
        n_quantiles: int | None = None,
        double: bool = False,
        dueling: bool = False,
        prioritized: bool = False,
        priority_alpha: float = 0.6,
        priority_beta: float = 0.4,
        epsilon_schedule: str = "linear",
        epsilon_decay: float | None = None,
        epsilon_window: int = 50,
        random_action_weights: Sequence[float] | None = None,
        longest_random_run: int = 1,
        max_shift: int = 0,
        channels_per_frame: int | None = None,
    ) -> None:
        policy_kwargs = dict(policy_kwargs or {})  # a copy, since sb3-contrib writes into it
        if n_quantiles is not None:
            policy_kwargs["n_quantiles"] = n_quantiles
        if dueling:
            policy_kwargs["dueling"] = True
        self.double = double
        self.prioritized = prioritized
        self.priority_alpha = priority_alpha
        self.priority_beta = priority_beta
        self.epsilon_schedule = epsilon_schedule
        self.epsilon_decay = epsilon_decay
        self.epsilon_window = epsilon_window
        self.random_action_weights = random_action_weights
        self.longest_random_run = longest_random_run
        self.max_shift = max_shift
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

    def _update(self, batch: ReplayBufferSamples, weights: torch.Tensor | None) -> Update:
        online = Learner(self.quantile_net, trained_by(self.policy.optimizer))
        return quantile_update(batch, online, self.quantile_net_target, self.gamma, self.double, weights)

    def _update_compiled(
        self, fast: FastPath, batch: ReplayBufferSamples, weights: np.ndarray | None
    ) -> tuple[float, np.ndarray]:
        return gradients.of_qrdqn(batch, fast.network, fast.target, self.n_quantiles, self.double, weights)

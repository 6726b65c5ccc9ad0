"""One DQN with independent switches."""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar, cast

import numpy as np
import stable_baselines3 as sb3
import torch
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import GymEnv, ReplayBufferSamples, Schedule
from stable_baselines3.dqn.policies import DQNPolicy

from arcadelab.agents.fast_path import FastPath
from arcadelab.agents.kernels import gradients
from arcadelab.agents.noisy import with_noise
from arcadelab.agents.off_policy import TargetLearner
from arcadelab.agents.optimizer import trained_by
from arcadelab.agents.policies import CnnQPolicy, MultiInputQPolicy, QNet, QPolicy
from arcadelab.agents.replay.buffer import reward_unit
from arcadelab.agents.return_range import ReturnRange
from arcadelab.agents.updates import Learner, Update, categorical_update, dqn_update


class DQN(TargetLearner, sb3.DQN):
    """Mnih et al. (2015), "Human-level control through deep reinforcement learning".

    The arguments up to `device` are those of SB3's DQN, and `max_grad_norm` may be None.

    :param double: The online network picks the next action and the target network values it
    :param dueling: Estimate a state's value and each action's advantage
    :param prioritized: Replay transitions in proportion to their last error
    :param priority_alpha: Exponent of the priorities; 0 is uniform
    :param priority_beta: Exponent of the importance weights at the start. It rises linearly to 1
    :param loss: "huber" or "squared"
    :param categorical: Estimate each return's distribution over evenly spaced atoms, whose loss replaces `loss`
    :param n_atoms: How many
    :param value_range: The lowest and highest atom. Without it, they follow the returns that the games have given
    :param noisy: Explore by learned noise on the dense layers' weights, in place of epsilon
    :param noisy_sigma: Its size at the start, which each layer divides by the root of its number of inputs
    :param epsilon_schedule: "linear", "exponential-step", "exponential-episode" or "adaptive"
    :param epsilon_decay: Epsilon's factor per step, episode or window. Without it, `exploration_fraction` decides
    :param epsilon_window: Episodes that "adaptive" averages over
    :param random_action_weights: Relative chance of each action when exploring
    :param longest_random_run: The most steps for which a random action is held
    :param max_shift: Each image in a batch is moved at random by up to this many pixels each way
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
        categorical: bool = False,
        n_atoms: int = 51,
        value_range: tuple[float, float] | None = None,
        noisy: bool = False,
        noisy_sigma: float = 0.5,
        epsilon_schedule: str = "linear",
        epsilon_decay: float | None = None,
        epsilon_window: int = 50,
        random_action_weights: Sequence[float] | None = None,
        longest_random_run: int = 1,
        max_shift: int = 0,
        channels_per_frame: int | None = None,
    ) -> None:
        if loss not in ("huber", "squared"):
            raise ValueError(f"loss must be 'huber' or 'squared', not {loss!r}")
        if categorical and (n_atoms < 2 or (value_range and value_range[0] >= value_range[1])):
            raise ValueError("a categorical head needs 2 atoms or more, and a value_range with the lower end first")
        policy_kwargs = dict(policy_kwargs or {})  # a stock policy takes none of the keys below
        if dueling:
            policy_kwargs["dueling"] = True
        if categorical:
            policy_kwargs["n_atoms"] = n_atoms
        if noisy:
            policy_kwargs["noisy_sigma"] = noisy_sigma
            exploration_initial_eps = exploration_final_eps = 0.0
            epsilon_schedule = "linear"
        if max_grad_norm is None:
            max_grad_norm = math.inf  # SB3's own DQN, which may load this one, always clips
        self.double = double
        self.prioritized = prioritized
        self.priority_alpha = priority_alpha
        self.priority_beta = priority_beta
        self.loss = loss
        self.categorical = categorical
        self.value_range = value_range
        self.noisy = noisy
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

    def _setup_model(self) -> None:
        super()._setup_model()
        self._returns = ReturnRange(self.n_envs)
        if self.categorical:
            self._place_atoms()

    def _setup_learn(self, *args: Any, **kwargs: Any) -> Any:
        if self.categorical:  # weights that were loaded have their atoms
            lowest, *_, highest = cast(QNet, self.q_net).atoms.tolist()
            self._returns.go_on_from((lowest, highest), reward_unit(self._vec_normalize_env))
        return super()._setup_learn(*args, **kwargs)

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_returns"]

    def _place_atoms(self) -> None:
        ends = self.value_range or self._returns.ends(reward_unit(self._vec_normalize_env))
        for network in (self.q_net, self.q_net_target):
            atoms = cast(QNet, network).atoms
            torch.linspace(*ends, len(atoms), out=atoms)

    def _store_transition(
        self, replay_buffer: Any, buffer_action: Any, new_obs: Any, reward: np.ndarray, dones: np.ndarray, infos: Any
    ) -> None:
        super()._store_transition(replay_buffer, buffer_action, new_obs, reward, dones, infos)
        if self.categorical:
            env = self._vec_normalize_env
            self._returns.add(reward if env is None else env.get_original_reward(), dones, self.gamma)

    def _noise(self) -> AbstractContextManager[None]:
        return with_noise(self.policy) if self.noisy else nullcontext()

    def _greedy_actions(self, observations: Any) -> np.ndarray:
        with self._noise():
            return super()._greedy_actions(observations)

    def _learn_from_a_batch(self, batch_size: int, fast: FastPath | None) -> float:
        if self.categorical:
            self._place_atoms()
        with self._noise():
            return super()._learn_from_a_batch(batch_size, fast)

    def _update(self, batch: ReplayBufferSamples, weights: torch.Tensor | None) -> Update:
        online = Learner(self.q_net, trained_by(self.policy.optimizer))
        if self.categorical:
            return categorical_update(batch, online, self.q_net_target, self.gamma, self.double, weights)
        return dqn_update(batch, online, self.q_net_target, self.gamma, self.double, self.loss, weights)

    def _update_compiled(
        self, fast: FastPath, batch: ReplayBufferSamples, weights: np.ndarray | None
    ) -> tuple[float, np.ndarray]:
        if self.categorical:
            atoms = cast(QNet, self.q_net).atoms.numpy()
            return gradients.of_categorical(batch, fast.network, fast.target, atoms, self.double, weights)
        return gradients.of_dqn(batch, fast.network, fast.target, self.double, self.loss, weights)

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | ({"returns": self._returns.state_dict()} if self.categorical else {})

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        if self.categorical:
            self._returns.load_state_dict(state["returns"])

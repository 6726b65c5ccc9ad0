"""PQN: Q(lambda) on parallel games with LayerNorm, with no replay and no target network."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import GymEnv, Schedule
from stable_baselines3.common.utils import obs_as_tensor

from arcadelab.agents.arrays import concatenate, rows_of
from arcadelab.agents.augmentation import check_shift, randomly_shifted
from arcadelab.agents.exploration import EpsilonGreedy
from arcadelab.agents.fast_path import Compiling, FastPath
from arcadelab.agents.kernels import gradients
from arcadelab.agents.optimizer import descend, trained_by
from arcadelab.agents.policies import ONLINE_POLICIES, OnlineQPolicy, with_extractor_for
from arcadelab.agents.rules import q_lambda_returns
from arcadelab.agents.updates import Learner, regress


class Rollout(NamedTuple):
    observations: Any
    actions: np.ndarray
    returns: np.ndarray

    def rows(self, rows: np.ndarray) -> "Rollout":
        return Rollout(*(rows_of(column, rows) for column in self))


class PQN(EpsilonGreedy, Compiling):
    """Gallici et al. (2024), "Simplifying Deep Temporal Difference Learning".

    The arguments that are not listed here mean what they do in SB3's DQN.

    :param n_steps: Vector steps per rollout
    :param n_epochs: Passes over each rollout
    :param q_lambda: 0 gives one-step targets, 1 the rollout's whole return
    :param dueling: Estimate a state's value and each action's advantage
    :param max_grad_norm: Gradients are clipped to this norm, or not at all with None
    :param epsilon_schedule: "linear", "exponential-step", "exponential-episode" or "adaptive"
    :param epsilon_decay: Epsilon's factor per step, episode or window. Without it, `exploration_fraction` decides
    :param epsilon_window: Episodes that "adaptive" averages over
    :param random_action_weights: Relative chance of each action when exploring
    :param longest_random_run: The most steps for which a random action is held
    :param max_shift: Each image in a batch is moved at random by up to this many pixels each way
    """

    policy_aliases: ClassVar[dict[str, type[BasePolicy]]] = dict(ONLINE_POLICIES)
    policy: OnlineQPolicy
    dump_logs = OnPolicyAlgorithm.dump_logs

    def __init__(
        self,
        policy: str | type[BasePolicy],
        env: GymEnv | str | None,
        learning_rate: float | Schedule = 5e-4,
        n_steps: int = 32,
        batch_size: int = 64,
        n_epochs: int = 4,
        gamma: float = 0.99,
        q_lambda: float = 0.8,
        dueling: bool = False,
        max_grad_norm: float | None = 10.0,
        exploration_fraction: float = 0.2,
        exploration_initial_eps: float = 1.0,
        exploration_final_eps: float = 0.02,
        policy_kwargs: dict[str, Any] | None = None,
        *,
        epsilon_schedule: str = "linear",
        epsilon_decay: float | None = None,
        epsilon_window: int = 50,
        random_action_weights: Sequence[float] | None = None,
        longest_random_run: int = 1,
        max_shift: int = 0,
        stats_window_size: int = 100,
        tensorboard_log: str | None = None,
        verbose: int = 0,
        seed: int | None = None,
        device: torch.device | str = "auto",
        _init_setup_model: bool = True,
    ) -> None:
        policy_kwargs = with_extractor_for(policy, {"dueling": dueling, **(policy_kwargs or {})})
        super().__init__(
            policy,
            env,
            learning_rate,
            policy_kwargs,
            stats_window_size=stats_window_size,
            tensorboard_log=tensorboard_log,
            verbose=verbose,
            device=device,
            support_multi_env=True,
            seed=seed,
            supported_action_spaces=(spaces.Discrete,),
        )
        self.n_steps, self.batch_size, self.n_epochs = n_steps, batch_size, n_epochs
        self.gamma, self.q_lambda, self.max_grad_norm = gamma, q_lambda, max_grad_norm
        self.exploration_fraction = exploration_fraction
        self.exploration_initial_eps = self.exploration_rate = exploration_initial_eps
        self.exploration_final_eps = exploration_final_eps
        self.epsilon_schedule = epsilon_schedule
        self.epsilon_decay = epsilon_decay
        self.epsilon_window = epsilon_window
        self.random_action_weights = random_action_weights
        self.longest_random_run = longest_random_run
        self.max_shift = max_shift
        if _init_setup_model:
            self._setup_model()

    def _setup_model(self) -> None:
        check_shift(self.max_shift, self.observation_space)
        self._setup_lr_schedule()
        self.set_random_seed(self.seed)
        policy_class: Any = self.policy_class
        self.policy = policy_class(self.observation_space, self.action_space, self.lr_schedule, **self.policy_kwargs)
        self.policy.to(self.device)
        self._setup_exploration()

    def learn(
        self,
        total_timesteps: int,
        callback: Any = None,
        log_interval: int | None = 10,
        tb_log_name: str = "PQN",
        reset_num_timesteps: bool = True,
        progress_bar: bool = False,
    ) -> Self:
        total_timesteps, callback = self._setup_learn(
            total_timesteps, callback, reset_num_timesteps, tb_log_name, progress_bar
        )
        callback.on_training_start(locals(), globals())
        iteration = 0
        while self.num_timesteps < total_timesteps:
            callback.on_rollout_start()
            self._update_learning_rate(self.policy.optimizer)
            rollout = self.collect_rollout(callback)
            if rollout is None:
                break
            callback.on_rollout_end()
            self.train(rollout)
            iteration += 1
            if log_interval is not None and iteration % log_interval == 0:
                self.dump_logs(iteration)  # type: ignore[misc]
        callback.on_training_end()
        return self

    @torch.no_grad()
    def collect_rollout(self, callback: BaseCallback) -> Rollout | None:
        """None if the callback stopped training."""
        assert self.env is not None
        self.policy.set_training_mode(False)
        shape = (min(self.n_steps, self.vector_steps_left()), self.n_envs)
        all_actions = np.zeros(shape, np.int64)
        all_rewards = np.zeros(shape, np.float32)
        all_dones = np.zeros(shape, bool)
        next_values = np.zeros(shape, np.float32)
        seen: list[Any] = [self._last_obs]
        greedy, _ = self._best(self._last_obs)
        for time in range(shape[0]):
            actions = self._explorer.explore_in_runs(greedy, self.exploration_rate)
            new_obs, rewards, dones, infos = self.env.step(actions)
            self.num_timesteps += self.n_envs
            callback.update_locals(locals())
            self._last_obs = new_obs  # type: ignore[assignment]
            if not callback.on_step():
                return None
            self._update_info_buffer(infos, dones)
            self._update_current_progress_remaining(self.num_timesteps, self._total_timesteps)
            self._update_epsilon()
            seen.append(new_obs)
            greedy, next_values[time] = self._best(new_obs)
            all_actions[time], all_rewards[time], all_dones[time] = actions, rewards, dones
            for index in dones.nonzero()[0]:
                next_values[time, index] = self._value_at_end(infos[index])
        returns = q_lambda_returns(all_rewards, next_values, all_dones, self.gamma, self.q_lambda)
        return Rollout(concatenate(seen[:-1]), all_actions.reshape(-1, 1), returns.reshape(-1, 1))

    def _best(self, observations: Any) -> tuple[np.ndarray, np.ndarray]:
        """The greedy actions and their values."""
        if fast := self.fast_path():
            return fast.policy.act(observations, noisy=False)
        inputs: Any = obs_as_tensor(observations, self.device)
        actions, values = self.policy.act(inputs, deterministic=True)
        return actions.cpu().numpy(), values.cpu().numpy()

    def _value_at_end(self, info: dict[str, Any]) -> float:
        if not info.get("TimeLimit.truncated"):
            return 0.0
        if self.fast_path():
            return float(self._best(info["terminal_observation"][None])[1][0])
        last, _ = self.policy.obs_to_tensor(info["terminal_observation"])
        return float(self.policy.q_net.forward(last).max())

    def train(self, rollout: Rollout) -> None:
        self.policy.set_training_mode(True)
        fast, stream, losses = self.fast_path(), self._explorer.stream, []
        for _ in range(self.n_epochs):
            order = stream.permutation(len(rollout.returns))
            for start in range(0, len(order), self.batch_size):
                batch = rollout.rows(order[start : start + self.batch_size])
                observations = randomly_shifted(batch.observations, self.max_shift, stream)
                losses.append(self._update(batch._replace(observations=observations), fast))
        self._n_updates += len(losses)
        self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")
        self.logger.record("train/loss", sum(losses) / len(losses))

    def _update(self, batch: Rollout, fast: FastPath | None) -> float:
        if fast:
            loss, _ = gradients.regress(fast.network, *batch, "squared")
            fast.descent.step(self.max_grad_norm)
            return loss
        observations = obs_as_tensor(batch.observations, self.device)
        actions, returns = (torch.as_tensor(each, device=self.device) for each in (batch.actions, batch.returns))
        learner = Learner(self.policy.q_net, trained_by(self.policy.optimizer))
        update = regress(learner, observations, actions, returns, "squared")
        descend(self.policy.optimizer, update.gradients, self.max_grad_norm)
        return update.loss.item()

    def _get_torch_save_params(self) -> tuple[list[str], list[str]]:
        return ["policy", "policy.optimizer"], []

"""PQN (Gallici et al., 2024): Q(lambda) on parallel games with LayerNorm, with no replay and no target network."""

from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.torch_layers import CombinedExtractor, NatureCNN
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor

from arcadelab.agents.exploration import EpsilonGreedy
from arcadelab.agents.optimizer import descend
from arcadelab.agents.policies import OnlineQPolicy
from arcadelab.agents.rules import q_lambda_returns, td_loss

_EXTRACTORS = {"CnnPolicy": NatureCNN, "MultiInputPolicy": CombinedExtractor}


class Rollout(NamedTuple):
    observations: Any
    actions: Tensor
    returns: Tensor


def _concatenate(parts: list[Any]) -> Any:
    if isinstance(parts[0], dict):
        return {key: torch.cat([part[key] for part in parts]) for key in parts[0]}
    return torch.cat(parts)


def _rows(observations: Any, rows: Tensor) -> Any:
    if isinstance(observations, dict):
        return {key: _rows(value, rows) for key, value in observations.items()}
    return observations.index_select(0, rows)


class PQN(EpsilonGreedy):
    policy_aliases: ClassVar[dict[str, type[BasePolicy]]] = dict.fromkeys(("MlpPolicy", *_EXTRACTORS), OnlineQPolicy)
    policy: OnlineQPolicy
    dump_logs = OnPolicyAlgorithm.dump_logs

    def __init__(
        self,
        policy: Any,
        env: Any,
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
        _init_setup_model: bool = True,
        **kwargs: Any,
    ) -> None:
        policy_kwargs = {"dueling": dueling, **(policy_kwargs or {})}
        if policy in _EXTRACTORS:
            policy_kwargs = {"features_extractor_class": _EXTRACTORS[policy], "net_arch": [128], **policy_kwargs}
        kwargs |= {"support_multi_env": True, "supported_action_spaces": (spaces.Discrete,)}
        super().__init__(policy, env, learning_rate, policy_kwargs, **kwargs)
        self.n_steps, self.batch_size, self.n_epochs = n_steps, batch_size, n_epochs
        self.gamma, self.q_lambda, self.max_grad_norm = gamma, q_lambda, max_grad_norm
        self.exploration_fraction = exploration_fraction
        self.exploration_initial_eps = self.exploration_rate = exploration_initial_eps
        self.exploration_final_eps = exploration_final_eps
        if _init_setup_model:
            self._setup_model()

    def _setup_model(self) -> None:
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
        all_rewards, next_values = np.zeros((2, *shape), np.float32)
        all_actions, all_dones = np.zeros(shape, np.int64), np.zeros(shape, bool)
        seen = [self._to_tensors(self._last_obs)]
        greedy, _ = self.policy.act(seen[-1], deterministic=True)
        for time in range(shape[0]):
            actions = self._explore(greedy.cpu().numpy())
            new_obs, rewards, dones, infos = self.env.step(actions)
            self.num_timesteps += self.n_envs
            callback.update_locals(locals())
            self._last_obs = new_obs  # type: ignore[assignment]
            if not callback.on_step():
                return None
            self._update_info_buffer(infos, dones)
            self._update_current_progress_remaining(self.num_timesteps, self._total_timesteps)
            self._update_epsilon()
            seen.append(self._to_tensors(new_obs))
            greedy, values = self.policy.act(seen[-1], deterministic=True)
            all_actions[time], all_rewards[time], all_dones[time] = actions, rewards, dones
            next_values[time] = values.cpu().numpy()
            for index in dones.nonzero()[0]:
                next_values[time, index] = self._value_at_end(infos[index])
        returns = q_lambda_returns(all_rewards, next_values, all_dones, self.gamma, self.q_lambda)
        return Rollout(
            _concatenate(seen[:-1]), *(self._to_tensors(each).view(-1, 1) for each in (all_actions, returns))
        )

    def _value_at_end(self, info: dict[str, Any]) -> float:
        if not info.get("TimeLimit.truncated"):
            return 0.0
        last, _ = self.policy.obs_to_tensor(info["terminal_observation"])
        return float(self.policy.q_net.forward(last).max())

    def train(self, rollout: Rollout) -> None:
        self.policy.set_training_mode(True)
        losses = []
        for _ in range(self.n_epochs):
            order = self._to_tensors(self._explorer.permutation(len(rollout.returns)))
            for rows in order.split(self.batch_size):
                q = self.policy.q_net.forward(_rows(rollout.observations, rows)).gather(1, rollout.actions[rows])
                loss = td_loss(q, rollout.returns[rows], "squared")
                descend(self.policy.optimizer, loss, self.max_grad_norm)
                losses.append(loss.detach())
        self._n_updates += len(losses)
        self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")
        self.logger.record("train/loss", torch.stack(losses).mean().item())

    def _get_torch_save_params(self) -> tuple[list[str], list[str]]:
        return ["policy", "policy.optimizer"], []

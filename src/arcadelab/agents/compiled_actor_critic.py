"""PPO's and A2C's rollouts and updates on the fast path. They follow SB3's, and fill its buffer and its log."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.utils import explained_variance

from arcadelab.agents.fast_path import Compiling, FastPath
from arcadelab.agents.kernels import gradients
from arcadelab.agents.kernels.gradients import Experience, Losses


class CompiledOnPolicy(Compiling, OnPolicyAlgorithm):
    """Goes just before the SB3 class among the bases."""

    normalize_advantage: bool

    def fast_path(self) -> FastPath | None:
        return super().fast_path() if type(self.rollout_buffer) is RolloutBuffer else None

    def collect_rollouts(self, env: Any, callback: Any, rollout_buffer: Any, n_rollout_steps: int) -> bool:
        if not self.fast_path():
            return super().collect_rollouts(env, callback, rollout_buffer, n_rollout_steps)
        self.policy.set_training_mode(False)
        rollout_buffer.reset()
        callback.on_rollout_start()
        fast: Any = self._fast
        network, distribution, space = fast.network, fast.policy.distribution, self.action_space
        # The names and types are SB3's, since callbacks read them.
        for n_steps in range(n_rollout_steps):
            outputs = network.forward(self._last_obs)
            actions = clipped_actions = distribution.choose(outputs, noisy=True)
            judged, _ = distribution.judge(outputs, actions)
            obs_tensor = torch.as_tensor(self._last_obs)
            values, log_probs = torch.from_numpy(outputs[:, -1:]), torch.from_numpy(judged)
            if isinstance(space, spaces.Box):
                actions = actions.reshape(-1, *space.shape)
                clipped_actions = actions.clip(space.low, space.high)
            new_obs, rewards, dones, infos = env.step(clipped_actions)
            self.num_timesteps += env.num_envs
            callback.update_locals(locals())
            if not callback.on_step():
                return False
            self._update_info_buffer(infos, dones)
            if cut_off := [index for index in dones.nonzero()[0] if _was_cut_off(infos[index])]:
                last_seen = np.stack([infos[index]["terminal_observation"] for index in cut_off])
                rewards[cut_off] += self.gamma * network.forward(last_seen)[:, -1]
            rollout_buffer.observations[n_steps], rollout_buffer.rewards[n_steps] = self._last_obs, rewards
            rollout_buffer.actions[n_steps] = actions.reshape(env.num_envs, -1)
            rollout_buffer.episode_starts[n_steps] = self._last_episode_starts
            rollout_buffer.values[n_steps], rollout_buffer.log_probs[n_steps] = outputs[:, -1], judged
            rollout_buffer.pos += 1
            self._last_obs, self._last_episode_starts = new_obs, dones
        rollout_buffer.full = True
        values = torch.from_numpy(network.forward(new_obs)[:, -1:])
        rollout_buffer.compute_returns_and_advantage(last_values=values, dones=dones)
        callback.update_locals(locals())
        callback.on_rollout_end()
        return True

    def _batches(self, batch_size: int | None) -> Iterator[Experience]:
        """One pass over the rollout, in the order that SB3 would draw."""
        buffer = self.rollout_buffer
        order = np.random.permutation(buffer.buffer_size * buffer.n_envs)
        size = batch_size or len(order)
        # The buffer's `get`, which a subclass may have called, leaves it flat and ordered by game.
        envs, times = np.divmod(order, buffer.buffer_size)
        places = order if buffer.generator_ready else times * buffer.n_envs + envs
        columns = [getattr(buffer, name).reshape(len(order), -1) for name in Experience._fields]
        columns[2:] = [each.ravel() for each in columns[2:]]
        for start in range(0, len(order), size):
            rows = places[start : start + size]
            yield Experience(*[column.take(rows, axis=0) for column in columns])

    def _train_compiled(self, fast: FastPath, epochs: int, batch_size: int | None, clip_range: float | None) -> None:
        """PPO's update with a `clip_range`, and A2C's without."""
        self._update_learning_rate(self.policy.optimizer)
        found: list[Losses] = []
        for _ in range(epochs):
            last_epoch = len(found)
            for batch in self._batches(batch_size):
                losses = gradients.of_actor_critic(
                    batch,
                    fast.network,
                    fast.policy.distribution,
                    clip_range=clip_range,
                    normalize_advantage=self.normalize_advantage,
                    ent_coef=self.ent_coef,
                    vf_coef=self.vf_coef,
                )
                fast.descent.step(self.max_grad_norm)
                found.append(losses)
        self._n_updates += epochs
        means, log = Losses(*np.mean(found, axis=0)), self.logger
        buffer = self.rollout_buffer
        log.record("train/n_updates", self._n_updates, exclude="tensorboard")
        log.record("train/explained_variance", explained_variance(buffer.values.ravel(), buffer.returns.ravel()))
        log.record("train/entropy_loss", means.entropy)
        log.record("train/value_loss", means.value)
        if hasattr(self.policy, "log_std"):
            log.record("train/std", self.policy.log_std.exp().mean().item())
        if clip_range is None:
            log.record("train/policy_loss", means.policy)
            return
        log.record("train/policy_gradient_loss", means.policy)
        log.record("train/approx_kl", np.mean([each.approx_kl for each in found[last_epoch:]]))
        log.record("train/clip_fraction", means.clip_fraction)
        log.record("train/clip_range", clip_range)
        log.record("train/loss", losses.policy + self.ent_coef * losses.entropy + self.vf_coef * losses.value)


def _was_cut_off(info: dict[str, Any]) -> bool:
    return info.get("terminal_observation") is not None and info.get("TimeLimit.truncated", False)

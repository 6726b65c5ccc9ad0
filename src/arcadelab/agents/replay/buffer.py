"""The replay buffer: n-step returns, optional priorities, many environments and time-outs."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numba import njit
from stable_baselines3.common.buffers import BaseBuffer, ReplayBuffer
from stable_baselines3.common.type_aliases import ReplayBufferSamples
from stable_baselines3.common.vec_env import VecNormalize

from arcadelab.agents.replay.stores import make_store
from arcadelab.agents.replay.sum_tree import SumTree
from arcadelab.agents.rules import importance_weights

_TRANSITION = np.dtype([("reward", "f4"), ("action", "i4"), ("done", "?"), ("terminal", "?")], align=True)
_SMALLEST_ERROR = 1e-3  # so that no transition loses all chance of replay


@njit(cache=True)
def _look_ahead(
    transitions: np.ndarray, times: np.ndarray, envs: np.ndarray, now: int, n_steps: int, gamma: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sum up to `n_steps` rewards, stopping at an episode's end or at the newest transition."""
    last_times = np.empty_like(times)
    actions = np.empty((len(times), 1), np.int64)
    outcomes = np.zeros((3, len(times), 1), np.float32)
    returns, terminals, discounts = outcomes
    for sample, first in enumerate(times):
        actions[sample] = transitions[first % len(transitions), envs[sample]].action
        total, discount = 0.0, 1.0
        for time in range(first, min(first + n_steps, now)):
            transition = transitions[time % len(transitions), envs[sample]]
            total += discount * transition.reward
            discount *= gamma
            last_times[sample], terminals[sample] = time, transition.terminal
            if transition.done:
                break
        returns[sample], discounts[sample] = total, discount
    return last_times, actions, outcomes


class Replay(ReplayBuffer):
    """For discrete actions. `buffer_size` counts transitions over all environments, as in SB3."""

    def __init__(
        self,
        buffer_size: int,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        device: torch.device | str = "cpu",
        n_envs: int = 1,
        *,
        n_steps: int = 1,
        gamma: float = 0.99,
        priority_alpha: float | None = None,
        channels_per_frame: int | None = None,
        handle_timeout_termination: bool = True,
        seed: Any = None,
    ) -> None:
        # ReplayBuffer's own constructor would allocate the arrays that this class exists to avoid.
        BaseBuffer.__init__(self, max(buffer_size // n_envs, 1), observation_space, action_space, device, n_envs)
        self.n_steps, self.gamma, self.priority_alpha = n_steps, gamma, priority_alpha
        self.handle_timeout_termination = handle_timeout_termination
        self._channels_per_frame = channels_per_frame
        self._sampler = np.random.default_rng(seed)
        self.reset()

    def reset(self) -> None:
        self._set_time(0)
        self.store = make_store(self.observation_space, self.buffer_size, self.n_envs, self._channels_per_frame)
        self._transitions = np.zeros((self.buffer_size, self.n_envs), _TRANSITION)
        self._tree = SumTree(1 if self.priority_alpha is None else self._transitions.size)
        self._highest_priority = 1.0

    def _set_time(self, now: int) -> None:
        self._now = now
        self.pos = now % self.buffer_size
        self.full = now >= self.buffer_size

    def add(
        self, obs: Any, next_obs: Any, action: np.ndarray, reward: np.ndarray, done: np.ndarray, infos: list[Any]
    ) -> None:
        self.store.add(self._now, obs, next_obs)
        row = self._transitions[self.pos]
        row["action"], row["reward"] = action.ravel(), reward
        row["done"] = row["terminal"] = done
        if self.handle_timeout_termination:
            for env in done.nonzero()[0]:
                row["terminal"][env] = not infos[env].get("TimeLimit.truncated", False)
        if self.priority_alpha is not None:
            slots = self.pos * self.n_envs + np.arange(self.n_envs)
            self._tree.assign(slots, np.full(self.n_envs, self._highest_priority))
        self._set_time(self._now + 1)

    def sample(self, batch_size: int, env: VecNormalize | None = None) -> ReplayBufferSamples:
        return self._get_samples(self._sampler.integers(self.size() * self.n_envs, size=batch_size), env)

    def sample_by_priority(
        self, batch_size: int, beta: float, env: VecNormalize | None = None
    ) -> tuple[ReplayBufferSamples, np.ndarray, torch.Tensor]:
        """One draw from each equal share of the total priority: the batch, its slots and its importance weights."""
        shares = (np.arange(batch_size) + self._sampler.random(batch_size)) / batch_size
        slots = self._tree.find(shares)
        weights = importance_weights(self._tree.priorities(slots), beta).astype(np.float32)
        return self._get_samples(slots, env), slots, self._tensor(weights[:, None])

    def update_priorities(self, slots: np.ndarray, errors: np.ndarray) -> None:
        assert self.priority_alpha is not None
        priorities = (np.abs(errors, dtype=np.float64) + _SMALLEST_ERROR) ** self.priority_alpha
        if not np.isfinite(priorities).all():
            raise FloatingPointError("the errors are no longer finite")
        self._tree.assign(slots, priorities)
        self._highest_priority = max(self._highest_priority, float(priorities.max()))

    def _get_samples(self, batch_inds: np.ndarray, env: VecNormalize | None = None) -> ReplayBufferSamples:
        rows, envs = np.divmod(batch_inds, self.n_envs)
        newest = self._now - 1
        ages = (newest - rows) % self.buffer_size
        times = newest - ages
        last_times, actions, (returns, terminals, discounts) = _look_ahead(
            self._transitions, times, envs, self._now, self.n_steps, self.gamma
        )
        observations, following = self.store.get(times, last_times, envs)
        if env is not None:
            observations, following = env.normalize_obs(observations), env.normalize_obs(following)
            returns = self._normalized_returns(times, last_times, envs, env)
        fields = (observations, actions, following, terminals, returns, discounts)
        return ReplayBufferSamples(*map(self._tensor, fields))

    def _normalized_returns(
        self, times: np.ndarray, last_times: np.ndarray, envs: np.ndarray, env: VecNormalize
    ) -> np.ndarray:
        """VecNormalize clips each reward, which differs from clipping their sum."""
        ahead = np.arange(self.n_steps)
        steps = times[:, None] + ahead
        rewards = env.normalize_reward(self._transitions["reward"][steps % self.buffer_size, envs[:, None]])
        discounted = np.where(steps <= last_times[:, None], rewards * self.gamma**ahead, 0)
        return discounted.sum(axis=1, keepdims=True, dtype=np.float32)

    def _tensor(self, array: Any) -> Any:
        if isinstance(array, dict):
            return {key: self._tensor(value) for key, value in array.items()}
        return torch.from_numpy(array).to(self.device)

    def cut_episodes(self) -> None:
        """Treat the newest transitions as time-outs, because the environments are about to be reset."""
        self._transitions[(self._now - 1) % self.buffer_size]["done"] = True

    def state_dict(self) -> dict[str, Any]:
        return {
            "now": self._now,
            "store": self.store.state_dict(),
            "transitions": self._transitions,
            "tree": self._tree.nodes,
            "highest_priority": self._highest_priority,
            "sampler": self._sampler.bit_generator.state,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._set_time(state["now"])
        self.store.load_state_dict(state["store"])
        self._transitions, self._tree.nodes = state["transitions"].view(_TRANSITION), state["tree"]
        self._highest_priority = state["highest_priority"]
        self._sampler.bit_generator.state = state["sampler"]

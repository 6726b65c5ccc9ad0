"""The replay buffer: n-step returns, optional priorities, many environments and time-outs."""

import math
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numba import njit
from stable_baselines3.common.buffers import BaseBuffer, ReplayBuffer
from stable_baselines3.common.type_aliases import ReplayBufferSamples
from stable_baselines3.common.vec_env import VecNormalize

from arcadelab.agents.augmentation import randomly_shifted
from arcadelab.agents.replay.stores import make_store
from arcadelab.agents.replay.sum_tree import SumTree
from arcadelab.agents.rules import importance_weights

_TRANSITION = np.dtype([("reward", "f4"), ("action", "i4"), ("done", "?"), ("terminal", "?")], align=True)
_SMALLEST_ERROR = 1e-3  # so that no transition loses all chance of replay


@njit(cache=True)
def _look_ahead(
    transitions: np.ndarray, slots: np.ndarray, now: int, n_steps: int, gamma: float, unit: float, limit: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sum up to `n_steps` rewards, stopping at an episode's end or at the newest transition.

    Each is first divided by `unit` and held within `limit`, as VecNormalize does.
    """
    rows, n_envs = transitions.shape
    places, actions = np.empty((3, len(slots)), np.int64), np.empty((len(slots), 1), np.int64)
    outcomes = np.zeros((3, len(slots), 1), np.float32)
    for sample, slot in enumerate(slots):
        row, env = divmod(slot, n_envs)
        first = now - 1 - (now - 1 - row) % rows
        actions[sample, 0] = transitions[row, env].action
        total, discount = 0.0, 1.0
        for last in range(first, min(first + n_steps, now)):
            transition = transitions[last % rows, env]
            total += discount * min(max(transition.reward / unit, -limit), limit)
            discount *= gamma
            if transition.done:
                break
        places[0, sample], places[1, sample], places[2, sample] = first, last, env
        outcomes[0, sample, 0], outcomes[1, sample, 0], outcomes[2, sample, 0] = total, transition.terminal, discount
    return places, actions, outcomes


def reward_unit(env: VecNormalize | None) -> float:
    """What it divides rewards by."""
    return math.sqrt(env.ret_rms.var + env.epsilon) if env is not None and env.norm_reward else 1.0


class Replay(ReplayBuffer):
    """For discrete actions. `buffer_size` counts transitions over all environments, as in SB3."""

    normalizer: VecNormalize | None = None  # for the samples that are asked for with no `env`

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
        max_shift: int = 0,
        channels_per_frame: int | None = None,
        handle_timeout_termination: bool = True,
        seed: Any = None,
    ) -> None:
        # ReplayBuffer's own constructor would allocate the arrays that this class exists to avoid.
        BaseBuffer.__init__(self, max(buffer_size // n_envs, 1), observation_space, action_space, device, n_envs)
        self.n_steps, self.gamma, self.priority_alpha = n_steps, gamma, priority_alpha
        self.max_shift = max_shift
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
        return self.as_tensors(self.draw(batch_size, env))

    def draw(self, batch_size: int, env: VecNormalize | None = None) -> ReplayBufferSamples:
        """As `sample`, in NumPy's arrays."""
        return self._transitions_at(self._uniform_slots(batch_size), env)

    def _uniform_slots(self, count: int) -> np.ndarray:
        return self._sampler.integers(self.size() * self.n_envs, size=count)

    def _slots_by_priority(self, count: int) -> np.ndarray:
        return self._tree.find((np.arange(count) + self._sampler.random(count)) / count)

    def draw_by_priority(
        self, batch_size: int, beta: float, env: VecNormalize | None = None
    ) -> tuple[ReplayBufferSamples, np.ndarray, np.ndarray]:
        """One draw from each equal share of the total priority: the batch, its slots and its importance weights."""
        slots = self._slots_by_priority(batch_size)
        weights = importance_weights(self._tree.priorities(slots), beta).astype(np.float32)
        return self._transitions_at(slots, env), slots, weights[:, None]

    def sample_by_priority(
        self, batch_size: int, beta: float, env: VecNormalize | None = None
    ) -> tuple[ReplayBufferSamples, np.ndarray, torch.Tensor]:
        batch, slots, weights = self.draw_by_priority(batch_size, beta, env)
        return self.as_tensors(batch), slots, self._tensor(weights)

    def update_priorities(self, slots: np.ndarray, errors: np.ndarray) -> None:
        assert self.priority_alpha is not None
        priorities = (np.abs(errors, dtype=np.float64) + _SMALLEST_ERROR) ** self.priority_alpha
        if not np.isfinite(priorities).all():
            raise FloatingPointError("the errors are no longer finite")
        self._tree.assign(slots, priorities)
        self._highest_priority = max(self._highest_priority, float(priorities.max()))

    def _get_samples(self, batch_inds: np.ndarray, env: VecNormalize | None = None) -> ReplayBufferSamples:
        return self.as_tensors(self._transitions_at(batch_inds, env))

    def _transitions_at(self, slots: np.ndarray, env: VecNormalize | None) -> Any:
        env = env or self.normalizer
        unit, limit = reward_unit(env), env.clip_reward if env is not None and env.norm_reward else math.inf
        (times, last_times, envs), actions, (returns, terminals, discounts) = _look_ahead(
            self._transitions, slots, self._now, self.n_steps, float(self.gamma), unit, float(limit)
        )
        stored = self.store.get((times, envs), (last_times, envs))
        observations, following = (randomly_shifted(each, self.max_shift, self._sampler) for each in stored)
        if env is not None:
            observations, following = env.normalize_obs(observations), env.normalize_obs(following)
        fields: Any = (observations, actions, following, terminals, returns, discounts)
        return ReplayBufferSamples(*fields)

    def as_tensors(self, batch: ReplayBufferSamples) -> ReplayBufferSamples:
        return ReplayBufferSamples(*map(self._tensor, batch))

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

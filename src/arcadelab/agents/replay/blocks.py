"""A replay that gives blocks of consecutive transitions."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from stable_baselines3.common.vec_env import VecNormalize

from arcadelab.agents.arrays import concatenate, rows_of
from arcadelab.agents.replay.buffer import Replay, reward_unit
from arcadelab.agents.replay.frames import FrameStore
from arcadelab.agents.replay.stores import Places
from arcadelab.agents.reward_memory import FADING, remembering


class Blocks(NamedTuple):
    """The arrays are time x block.

    The states are numbered in that order. After them come those that follow the steps where `is_cut_off`.
    """

    slots: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    dones: np.ndarray
    is_cut_off: np.ndarray  # play goes on from a state that the block lacks: after its last step, or a time-out
    observe: Callable[[np.ndarray], Any]  # the observations of some states
    memories: np.ndarray  # of each state: see `reward_memory`


class BlockReplay(Replay):
    def reset(self) -> None:
        super().reset()
        self._memories = np.zeros((self.buffer_size, self.n_envs, len(FADING)), np.float32)

    def add(
        self, obs: Any, next_obs: Any, action: np.ndarray, reward: np.ndarray, done: np.ndarray, infos: list[Any]
    ) -> None:
        before = self._transitions[self.pos - 1]
        self._memories[self.pos] = (
            remembering(self._memories[self.pos - 1], before["reward"]) * ~before["done"][:, None]
        )
        super().add(obs, next_obs, action, reward, done, infos)

    def _places_of_blocks(self, count: int, length: int) -> tuple[np.ndarray, np.ndarray]:
        centres = self._uniform_slots(count) if self.priority_alpha is None else self._slots_by_priority(count)
        rows, envs = np.divmod(centres, self.n_envs)
        centre_times = self._now - 1 - (self._now - 1 - rows) % self.buffer_size
        starts = centre_times - self._sampler.integers(length, size=count)
        times = starts.clip(self._now - self.size(), self._now - length) + np.arange(length)[:, None]
        return times, np.broadcast_to(envs, times.shape)

    def draw_blocks(self, count: int, length: int, env: VecNormalize | None = None) -> Blocks:
        """Each lies at random around a transition that is drawn by priority. It may span several episodes."""
        times, envs = self._places_of_blocks(count, min(length, self.size()))
        rows = times % self.buffer_size
        transitions, memories, unit = self._transitions[rows, envs], self._memories[rows, envs], reward_unit(env)
        rewards, is_cut_off = transitions["reward"], transitions["done"].copy()
        is_cut_off[-1] = True
        is_cut_off &= ~transitions["terminal"]
        observe = self._observer((times.ravel(), envs.ravel()), (times[is_cut_off], envs[is_cut_off]))
        following = remembering(memories[is_cut_off], rewards[is_cut_off])
        return Blocks(
            slots=rows * self.n_envs + envs,
            actions=transitions["action"].astype(np.int64),
            rewards=rewards if env is None else env.normalize_reward(rewards),
            dones=transitions["done"],
            is_cut_off=is_cut_off,
            observe=observe if env is None else lambda states: env.normalize_obs(observe(states)),
            memories=np.concatenate([memories.reshape(times.size, -1), following]) / unit,
        )

    def _observer(self, places: Places, next_places: Places) -> Callable[[np.ndarray], Any]:
        if isinstance(self.store, FrameStore):
            return self.store.unpack(places, next_places).at
        return partial(rows_of, concatenate(list(self.store.get(places, next_places))))

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"memories": self._memories}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self._memories = state["memories"]

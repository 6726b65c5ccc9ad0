"""Any game as a native Stable-Baselines3 VecEnv."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from arcadelab.envs.batch import CannotResume, GameBatch, Step
from arcadelab.envs.registry import make_batch, settings_class


class GameVecEnv(VecEnv):
    """Restarts each game as it ends. `info["episode"]` describes a whole game, even where each life is an episode."""

    def __init__(self, batch: GameBatch, seed: int | None = None) -> None:
        self.batch = batch
        self.render_mode = "rgb_array"
        super().__init__(batch.size, batch.observation_space, batch.action_space)
        self._playing = np.ones(batch.size, dtype=bool)
        self._returns = np.zeros(batch.size)
        self._lengths = np.zeros(batch.size, dtype=np.int64)
        self._reports_success = False  # once any game has, one that reports nothing has failed
        self.on_game_over: Callable[[dict[str, Any]], Any] = lambda episode: None
        self.seed(seed)

    def seed(self, seed: int | None = None) -> list[int | None]:
        # One stream deals every game its seed. SB3's `seed + index` would make neighbouring runs share games.
        self._dealer = np.random.default_rng(seed)
        return [seed] * self.num_envs

    def _start(self, index: int) -> np.ndarray:
        self._returns[index] = self._lengths[index] = 0
        return self.batch.start(index, int(self._dealer.integers(2**63)))

    def reset(self) -> np.ndarray:
        return np.stack([self._start(index) for index in range(self.num_envs)])

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = np.asarray(actions)

    def step_wait(self) -> VecEnvStepReturn:
        step = self.batch.step(self._actions, self._playing)
        self._returns += step.own_rewards
        self._lengths += 1
        infos = [{"score": score} for score in self.batch.scores().tolist()]
        dones = step.terminated | step.truncated | step.life_ended
        for index in dones.nonzero()[0].tolist():
            self._end_episode(index, step, infos[index])
        return step.observations, step.rewards, dones, infos

    def _end_episode(self, index: int, step: Step, info: dict[str, Any]) -> None:
        info["terminal_observation"] = step.observations[index].copy()
        info["TimeLimit.truncated"] = bool(step.truncated[index] and not step.life_ended[index])
        if not (step.terminated[index] or step.truncated[index]):
            return
        success = self.batch.success(index)
        self._reports_success |= success is not None
        if self._reports_success:
            success = info["is_success"] = bool(success)
        reward, length = float(self._returns[index]), int(self._lengths[index])
        info["episode"] = {"r": reward, "l": length, "score": info["score"], "success": success}
        info["episode"] |= self.batch.extras(index)
        self.on_game_over(info["episode"])
        step.observations[index] = self._start(index)

    def state_dict(self) -> dict[str, Any]:
        return {
            "games": self.batch.state_dict(),
            "dealer": self._dealer.bit_generator.state,
            "returns": self._returns.copy(),
            "reports_success": self._reports_success,
            "lengths": self._lengths.copy(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> bool:
        """Returns whether the games continue in mid-episode. If not, they need a `reset`."""
        self._dealer.bit_generator.state = state["dealer"]
        self._reports_success = state.get("reports_success", False)
        if state["games"] is None:  # version 0.1 could not save most outside games
            return False
        try:
            self.batch.load_state_dict(state["games"])
        except CannotResume:
            return False
        self._returns[:], self._lengths[:] = state["returns"], state["lengths"]
        return True

    def get_images(self) -> list[np.ndarray | None]:
        return [self.batch.picture(index) for index in range(self.num_envs)]

    def close(self) -> None:
        self.batch.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def has_attr(self, attr_name: str) -> bool:
        return self.batch.has_masks if attr_name == "action_masks" else super().has_attr(attr_name)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError("the games share frozen settings; build a new environment to change one")

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        return [getattr(self.batch, method_name)(index, *args, **kwargs) for index in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type[gym.Wrapper], indices: VecEnvIndices = None) -> list[bool]:
        # It reports whole games as Monitor does, and SB3's evaluation asks in order to trust them.
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]


def make_vec_env(game: str, n_envs: int, seed: int | None = None, **settings: Any) -> GameVecEnv:
    return GameVecEnv(make_batch(game, settings_class(game)(**settings), n_envs), seed)

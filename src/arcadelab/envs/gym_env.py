"""A built-in game as a Gymnasium environment."""

from typing import Any

import gymnasium as gym
import numpy as np

from arcadelab.envs.batch import GameBatch
from arcadelab.envs.registry import GAMES, make_batch, settings_class
from arcadelab.errors import InputError


class GameSlot(gym.Env[Any, Any]):
    """One of a batch's games. An episode is a whole game, and its seed is the game's."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 60}  # noqa: RUF012 (Gymnasium's convention)

    def __init__(self, batch: GameBatch, index: int, render_mode: str | None = "rgb_array") -> None:
        self.batch, self._index, self.render_mode = batch, index, render_mode
        self.observation_space, self.action_space = batch.observation_space, batch.action_space
        self.metadata = {**self.metadata, "render_fps": batch.steps_per_second}
        self._playing = np.arange(batch.size) == index
        self._actions = np.zeros((batch.size, *(batch.action_space.shape or ())), batch.action_space.dtype)
        self.own_reward, self.life_ended = 0.0, False  # over the steps since they were last cleared

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        return self.batch.start(self._index, self._game_seed(seed)), self._info()

    def _game_seed(self, seed: int | None) -> int:
        return int(self.np_random.integers(2**63)) if seed is None else seed

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise ValueError(f"{action!r} is not an action in {self.action_space}")
        index = self._index
        self._actions[index] = action
        step = self.batch.step(self._actions, self._playing)
        self.own_reward += float(step.own_rewards[index])
        self.life_ended |= bool(step.life_ended[index])
        terminated, truncated, info = bool(step.terminated[index]), bool(step.truncated[index]), self._info()
        if (terminated or truncated) and (success := self.batch.success(index)) is not None:
            info["is_success"] = success
        return step.observations[index].copy(), float(step.rewards[index]), terminated, truncated, info

    def _info(self) -> dict[str, Any]:
        return {"score": self.batch.scores()[self._index].item(), **self.batch.extras(self._index)}

    def render(self) -> Any:
        return self.batch.picture(self._index) if self.render_mode else None


class GameEnv(GameSlot):
    """What `gymnasium.make` gives. Keyword arguments are the game's settings."""

    def __init__(self, game: str, render_mode: str | None = None, **settings: Any) -> None:
        if ":" in game:  # a shared run could otherwise have a module imported through its kwargs
            raise InputError(f"game: '{game}' is not built in. Choose from: {', '.join(GAMES)}.")
        self.settings = settings_class(game)(**settings)
        super().__init__(make_batch(game, self.settings, 1, draw=render_mode is not None), 0, render_mode)

    def _game_seed(self, seed: int | None) -> int:
        return int(self.np_random.integers(2**63))  # Gymnasium's seeds have no upper limit

    def close(self) -> None:
        self.batch.close()

"""A built-in game as a Gymnasium environment."""

from typing import Any

import gymnasium as gym
import numpy as np

from arcadelab.envs.registry import GAMES, make_batch, settings_class
from arcadelab.errors import InputError


class GameEnv(gym.Env[Any, Any]):
    """An episode is a whole game. Keyword arguments are the game's settings."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 60}  # noqa: RUF012 (Gymnasium's convention)

    def __init__(self, game: str, render_mode: str | None = None, **settings: Any) -> None:
        if ":" in game:  # a shared run could otherwise have a module imported through its kwargs
            raise InputError(f"game: '{game}' is not built in. Choose from: {', '.join(GAMES)}.")
        self.settings = settings_class(game)(**settings)
        self.batch = make_batch(game, self.settings, 1, draw=render_mode is not None)
        self.observation_space = self.batch.observation_space
        self.action_space = self.batch.action_space
        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": self.batch.steps_per_second}
        self._playing = np.ones(1, dtype=bool)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        return self.batch.start(0, int(self.np_random.integers(2**63))), self._info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise ValueError(f"{action!r} is not an action in {self.action_space}")
        step = self.batch.step(np.array([action], dtype=np.int64), self._playing)
        terminated, truncated, info = bool(step.terminated[0]), bool(step.truncated[0]), self._info()
        if (terminated or truncated) and (success := self.batch.success(0)) is not None:
            info["is_success"] = success
        return step.observations[0], float(step.rewards[0]), terminated, truncated, info

    def _info(self) -> dict[str, Any]:
        return {"score": self.batch.scores()[0].item(), **self.batch.extras(0)}

    def render(self) -> Any:
        return self.batch.picture(0) if self.render_mode else None

    def close(self) -> None:
        self.batch.close()

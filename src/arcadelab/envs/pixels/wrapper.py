"""The pipeline as a Gymnasium wrapper."""

from typing import Any

import gymnasium as gym
import numpy as np

from arcadelab.envs.outside.settings import OutsidePixelSettings
from arcadelab.envs.outside.source import OutsideSource
from arcadelab.envs.pixels.pipeline import PixelBatch


class PixelPipeline(gym.Wrapper[np.ndarray, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """Turns an environment's images into stacks of small frames. Keyword arguments are the pipeline's settings.

    With `episode_per_life`, a lost life terminates the episode, and a `reset` without a seed carries on with the game.
    """

    def __init__(self, env: gym.Env[Any, Any], **settings: Any) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, **settings)
        gym.Wrapper.__init__(self, env)
        self.settings = OutsidePixelSettings(**settings)
        self._source = OutsideSource([env], self.settings)
        self._batch = PixelBatch(self._source, self.settings)
        self.observation_space, self.action_space = self._batch.observation_space, self._batch.action_space
        self._playing = np.ones(1, dtype=bool)
        self._between_lives: np.ndarray | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        observation, self._between_lives = self._between_lives, None
        if observation is None or seed is not None:
            self._source.reset_options = options
            observation = self._batch.start(0, int(self.np_random.integers(2**63)) if seed is None else seed)
        return observation, self._info()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        step = self._batch.step(np.array([action]), self._playing)
        game_goes_on = step.life_ended[0] and not step.truncated[0]
        self._between_lives = step.observations[0].copy() if game_goes_on else None
        terminated = bool(step.terminated[0] or step.life_ended[0])
        return step.observations[0], float(step.rewards[0]), terminated, bool(step.truncated[0]), self._info()

    def _info(self) -> dict[str, Any]:
        return {**self._source.games[0].info, "score": float(self._batch.scores()[0])}

"""The layer between a game and a study's wrappers, where the game's own score is taken."""

from typing import Any

import gymnasium as gym

from arcadelab.envs.outside.scoring import Tally, one_number
from arcadelab.envs.outside.settings import AnyOutsideSettings
from arcadelab.errors import InputError

RESET_FORM = "reset must take seed=None and options=None and return (observation, info), as in Gymnasium"
STEP_FORM = "step must return 5 values, (observation, reward, terminated, truncated, info), as in Gymnasium"


def after_reset(returned: Any) -> tuple[Any, dict[str, Any]]:
    if not isinstance(returned, tuple) or len(returned) != 2 or not isinstance(returned[1], dict | None):
        raise InputError(f"the environment's {RESET_FORM}.")
    return returned[0], returned[1] or {}


def after_step(returned: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
    if not isinstance(returned, tuple) or len(returned) != 5:
        raise InputError(f"the environment's {STEP_FORM}.")
    observation, reward, terminated, truncated, info = returned
    reward = reward if type(reward) is float else one_number(reward, "a reward")
    return observation, reward, bool(terminated), bool(truncated), info or {}


class Restarted(InputError):
    """A wrapper has asked for a new game in place of the one that is being scored."""


class Scorekeeper(gym.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: gym.Env[Any, Any], settings: AnyOutsideSettings) -> None:
        super().__init__(env)
        self._settings = settings
        self.tally = Tally(settings)
        self.observation: Any = None
        self.recent_reward = 0.0  # since it was last set to 0
        self.terminated = self.truncated = False
        self.allows_reset, self.was_reset = True, False

    @property
    def is_over(self) -> bool:
        return self.terminated or self.truncated

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if not self.allows_reset:
            raise Restarted("wrappers: one resets the game inside step. Remove it: games are restarted for you.")
        self.observation, info = after_reset(self.env.reset(seed=seed, options=options))
        self.terminated, self.truncated, self.was_reset = False, False, True
        self.tally = Tally(self._settings)
        self.tally.add(0.0, info)
        return self.observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self.observation, reward, terminated, truncated, info = after_step(self.env.step(action))
        if not self.is_over:  # a wrapper that repeats actions may play past the end
            self.tally.add(reward, info)
            self.recent_reward += reward
            self.terminated, self.truncated = terminated, truncated
        return self.observation, reward, terminated, truncated, info

"""One copy of an outside environment: seeded whole, watched as it plays, and saved so that it can go on."""

import pickle
import zlib
from collections.abc import Callable
from copy import deepcopy
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from arcadelab.envs.batch import CannotResume
from arcadelab.envs.outside.history import History, borrowed_global_streams, global_streams, restore_global_streams
from arcadelab.envs.outside.observations import network_observation
from arcadelab.envs.outside.scoring import Tally, one_number
from arcadelab.envs.outside.settings import AnyOutsideSettings
from arcadelab.errors import InputError

# Gymnasium adds these by itself. Their only state is a time limit's count of steps.
PLAIN_WRAPPERS = (gym.wrappers.TimeLimit, gym.wrappers.OrderEnforcing, gym.wrappers.PassiveEnvChecker)
RESET_FORM = "reset must take seed=None and options=None and return (observation, info), as in Gymnasium"
STEP_FORM = "step must return 5 values, (observation, reward, terminated, truncated, info), as in Gymnasium"


def make_env(game: str, kwargs: dict[str, Any], *, draw: bool = False) -> gym.Env[Any, Any]:
    kwargs = {"disable_env_checker": True} | kwargs  # it warns about what works here, and fails without a remedy
    try:
        env = gym.make(game, **kwargs)
    except Exception as error:
        raise InputError(f"cannot make '{game}' ({type(error).__name__}: {error}). Check its id and kwargs.") from error
    if draw and "rgb_array" in env.metadata.get("render_modes", ()):
        env.close()
        return make_env(game, kwargs | {"render_mode": "rgb_array"})
    return env


def layers_of(env: gym.Env[Any, Any]) -> list[gym.Env[Any, Any]]:
    """The environment itself, and then each wrapper around it."""
    return [*layers_of(env.env), env] if isinstance(env, gym.Wrapper) else [env]


class OutsideEnv:
    """Its discrete actions start at 0. `observation`, `info` and `tally` are those of the latest reset or step."""

    def __init__(self, env: gym.Env[Any, Any], settings: AnyOutsideSettings) -> None:
        self.env, self._settings = env, settings
        self._core: Any = env.unwrapped
        self.observation_space = env.observation_space
        self.action_space, self.first_action = deepcopy(env.action_space), 0
        if isinstance(env.action_space, spaces.Discrete):
            self.action_space, self.first_action = spaces.Discrete(env.action_space.n), int(env.action_space.start)
        self._is_discrete = isinstance(self.action_space, spaces.Discrete)
        self._sampled_spaces = _own_spaces(self._core)
        self.observation: Any = None
        self.info: dict[str, Any] = {}
        self.tally = Tally(settings)
        self._history: History | None = None

    def reset(self, seed: int, options: dict[str, Any] | None = None) -> None:
        seed %= 2**32  # many environments hand it to libraries that take 32 bits
        self._history = History(seed, self.action_space)
        gym.Env.reset(self._core, seed=seed)  # seeds np_random, even if its own reset forgets to
        generator = np.random.default_rng(seed + 1)
        for space in self._sampled_spaces:
            space._np_random = generator  # `Space.seed` makes one for each part, which doubles the cost of short games
        returned = self.env.reset(seed=seed, options=options)
        if not isinstance(returned, tuple) or len(returned) != 2 or not isinstance(returned[1], dict | None):
            raise InputError(f"the environment's {RESET_FORM}.")
        self.observation, self.info = returned[0], returned[1] or {}
        self.tally = Tally(self._settings)
        self.tally.add(0.0, self.info)

    def step(self, action: Any) -> tuple[float, bool, bool]:
        """Returns the reward, terminated and truncated."""
        if self._history is not None:
            self._history.add(action)
        own_action = int(action) + self.first_action if self._is_discrete else np.array(action, self.action_space.dtype)
        returned = self.env.step(own_action)
        if not isinstance(returned, tuple) or len(returned) != 5:
            raise InputError(f"the environment's {STEP_FORM}.")
        self.observation, reward, terminated, truncated, info = returned
        reward, self.info = one_number(reward, "a reward"), info or {}
        self.tally.add(reward, self.info)
        return reward, bool(terminated), bool(truncated)

    def fingerprint(self) -> str:
        """Equal in two games that look the same and have earned the same."""
        seen = network_observation(self.observation_space, self.observation, scale_images=False)
        return f"{zlib.crc32(seen.tobytes())} {self.tally.rewards} {self.tally.score} {self.tally.success}"

    def definitions(self) -> list[type]:
        return [type(layer) for layer in layers_of(self.env)]

    def _time_limits(self) -> list[Any]:
        return [layer for layer in reversed(layers_of(self.env)) if isinstance(layer, gym.wrappers.TimeLimit)]

    def state_dict(self) -> dict[str, Any]:
        state: dict[str, Any] = {"tally": [self.tally.rewards, self.tally.reported_score, self.tally.reported_success]}
        if self._history is not None:
            state |= {"history": self._history.state_dict(), "fingerprint": self.fingerprint()}
        if hasattr(self._core, "state_dict") and hasattr(self._core, "load_state_dict"):
            state["own"] = self._core.state_dict()
            state["elapsed"] = [limit._elapsed_steps for limit in self._time_limits()]
        return state

    def load_state_dict(self, state: dict[str, Any], on_step: Callable[[], Any]) -> None:
        """Plays the game again up to where it was. The environment's own state, if it offers one, has the last word."""
        with borrowed_global_streams():
            if not self._replays(state, on_step):
                wrappers = layers_of(self.env)[1:]
                has_unsaved_wrappers = not all(isinstance(wrapper, PLAIN_WRAPPERS) for wrapper in wrappers)
                if "own" not in state or ("history" in state and has_unsaved_wrappers):
                    raise CannotResume
                self.reset(0)  # Gymnasium's wrappers refuse a step before a reset
                self._history = None
        if "own" in state:
            self._core.load_state_dict(state["own"])
            for limit, elapsed in zip(self._time_limits(), state["elapsed"], strict=True):
                limit._elapsed_steps = elapsed
        self.tally.rewards, self.tally.reported_score, self.tally.reported_success = state["tally"]

    def _replays(self, state: dict[str, Any], on_step: Callable[[], Any]) -> bool:
        history = state.get("history")
        if history is None:
            return False
        restore_global_streams(history["streams"])
        self.reset(history["seed"])
        after_reset = pickle.dumps(global_streams())
        is_over = False
        for action in history["actions"].reshape(-1, *self.action_space.shape or ()):
            if is_over:
                return False
            on_step()
            _, terminated, truncated = self.step(action)
            is_over = terminated or truncated
        # In training, other games and the agent drew from the global streams between these steps.
        draws_in_steps = pickle.dumps(global_streams()) != after_reset
        return not draws_in_steps and self.fingerprint() == state["fingerprint"]


def _own_spaces(core: gym.Env[Any, Any]) -> list[spaces.Space[Any]]:
    """An environment may draw from its spaces. Those on a class are shared, so each copy is given its own."""
    own = []
    for name in ("observation_space", "action_space"):
        space = vars(core).get(name, getattr(type(core), name, None))
        if isinstance(space, spaces.Space):
            setattr(core, name, deepcopy(space))
            own += _leaves(getattr(core, name))
    return own


def _leaves(space: spaces.Space[Any]) -> list[spaces.Space[Any]]:
    if not isinstance(space, spaces.Dict | spaces.Tuple):
        return [space]
    parts = space.values() if isinstance(space, spaces.Dict) else space
    return [each for part in parts for each in _leaves(part)]

"""One copy of an outside environment: seeded whole, watched as it plays, and saved so that it can go on."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import nullcontext
from copy import deepcopy
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from arcadelab.envs.batch import CannotResume
from arcadelab.envs.gym_env import GameSlot
from arcadelab.envs.outside.history import History, borrowed_global_streams, global_streams, restore_global_streams
from arcadelab.envs.outside.observations import network_observation
from arcadelab.envs.outside.own_streams import OwnStreams
from arcadelab.envs.outside.scorekeeper import Restarted, Scorekeeper, after_reset, after_step
from arcadelab.envs.outside.scoring import Tally
from arcadelab.envs.outside.settings import AnyOutsideSettings
from arcadelab.envs.wrappers.loading import wrapped
from arcadelab.envs.wrappers.stacking import StackedSteps
from arcadelab.errors import InputError
from arcadelab.masks import choice_counts

# These are added unasked. Their only state is the tally, and a time limit's count of steps.
PLAIN_WRAPPERS = (gym.wrappers.TimeLimit, gym.wrappers.OrderEnforcing, gym.wrappers.PassiveEnvChecker, Scorekeeper)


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
    """The game inside its settings' wrappers. Its discrete actions start at 0.

    `observation` and `info` are those of the latest reset or step. `tally` is taken beneath the wrappers.
    """

    def __init__(self, game: gym.Env[Any, Any], settings: AnyOutsideSettings, *, in_a_batch: bool = False) -> None:
        self.settings = settings
        self._streams: OwnStreams | None = None
        self._may_need_streams = in_a_batch  # its first reset tells
        self._core: Any = game.unwrapped
        self._own_spaces = _own_spaces(self._core)
        self.scorekeeper = Scorekeeper(game, settings)
        self._wrap()
        actions, self.observation_space = self.env.action_space, self.env.observation_space
        self.action_space, self.first_action = deepcopy(actions), 0
        if isinstance(actions, spaces.Discrete):
            self.action_space, self.first_action = spaces.Discrete(actions.n), int(actions.start)
        self._is_discrete = isinstance(self.action_space, spaces.Discrete)
        self.has_masks = self.env.has_wrapper_attr("action_masks") and choice_counts(self.action_space) is not None
        self.observation: Any = None
        self.info: dict[str, Any] = {}
        self.life_ended = False  # since `begin_step`, a wrapper has ended an episode of a game that goes on
        self._wrapped_rewards = 0.0
        self._history: History | None = None

    def _wrap(self) -> None:
        self.env = wrapped(self.scorekeeper, self.settings.wrappers)
        self.unstacked_space = self.env.observation_space
        added = [space for layer in self.added_layers() for space in (layer.observation_space, layer.action_space)]
        self._sampled_spaces = self._own_spaces + [leaf for space in added for leaf in _leaves(space)]
        if self.settings.stacked_steps() > 1:
            self.env = StackedSteps(self.env, self.settings.stacked_steps(), self.settings.frame_skip)

    @property
    def tally(self) -> Tally:
        return self.scorekeeper.tally

    def reset(self, seed: int, options: dict[str, Any] | None = None) -> None:
        if self._may_need_streams:
            self._may_need_streams = False
            self._streams = OwnStreams.if_used_by(lambda: self._reset(seed, options))
            if self._streams is None:
                return
        with self._streams.in_use(seed % 2**32) if self._streams else nullcontext():
            self._reset(seed, options)

    def _reset(self, seed: int, options: dict[str, Any] | None) -> None:
        if type(self._core) is not GameSlot:  # which must meet the same test games as without wrappers
            seed %= 2**32  # many environments hand it to libraries that take 32 bits
        self.scorekeeper.allows_reset, self.scorekeeper.was_reset = True, False
        self._begin(seed, options)
        if not self.scorekeeper.was_reset:  # a wrapper that makes each life an episode has played on
            self._wrap()
            self._begin(seed, options)
        if not self.scorekeeper.was_reset:
            raise InputError("wrappers: one never resets the game. Have its reset call self.env.reset.")
        self.scorekeeper.allows_reset = False

    def _begin(self, seed: int, options: dict[str, Any] | None) -> None:
        self._history, self._wrapped_rewards = History(seed, self.action_space), 0.0
        gym.Env.reset(self._core, seed=seed)  # seeds np_random, even if its own reset forgets to
        if type(self._core).__module__ == "minatar.gym":
            self._core.game.last_action = 0  # its reset leaves this, so a sticky action could come from the last game
        generator = np.random.default_rng(seed + 1)
        for space in self._sampled_spaces:
            space._np_random = generator  # `Space.seed` makes one for each part, which doubles the cost of short games
        self.observation, self.info = after_reset(self.env.reset(seed=seed, options=options))

    def begin_step(self) -> None:
        """An agent's step may be several calls of `step`. `own_reward` and `life_ended` cover them all."""
        self.scorekeeper.recent_reward, self.life_ended = 0.0, False

    @property
    def own_reward(self) -> float:
        return self.scorekeeper.recent_reward

    def step(self, action: Any) -> tuple[float, bool, bool]:
        """Returns the reward as the wrappers give it, terminated and truncated."""
        if self._streams is None:
            return self._step(action)
        with self._streams.in_use():
            return self._step(action)

    def _step(self, action: Any) -> tuple[float, bool, bool]:
        if self._history is not None:
            self._history.add(action)
        own_action = int(action) + self.first_action if self._is_discrete else np.array(action, self.action_space.dtype)
        self.observation, reward, terminated, truncated, self.info = after_step(self.env.step(own_action))
        self._wrapped_rewards += reward
        game = self.scorekeeper
        if terminated and not truncated and not game.is_over and self._plays_on():
            terminated, self.life_ended = False, True
        if terminated or truncated:
            return reward, terminated, truncated
        return reward, game.terminated, game.truncated

    def _plays_on(self) -> bool:
        """A wrapper has ended an episode. Its reset shows whether that was a life, or the whole game."""
        try:
            self.observation, self.info = after_reset(self.env.reset())
        except Restarted:
            return False
        return True

    def action_masks(self) -> np.ndarray | None:
        if not self.has_masks:
            return None
        offered = self.env.get_wrapper_attr("action_masks")
        given, size = offered() if callable(offered) else offered, sum(choice_counts(self.action_space) or ())
        mask = np.concatenate([np.ravel(part) for part in given]) if isinstance(given, tuple) else np.ravel(given)
        if mask.size != size:
            raise InputError(
                f"action_masks gives {mask.size} values, not {size}. Return one for each choice of action."
            )
        return mask.astype(bool)

    def fingerprint(self) -> str:
        """Equal in two games that look the same and have earned the same."""
        seen = network_observation(self.observation_space, self.observation, scale_images=False)
        tally = self.tally
        return f"{zlib.crc32(seen.tobytes())} {self._wrapped_rewards} {tally.rewards} {tally.score} {tally.success}"

    def definitions(self) -> list[type]:
        return [type(layer) for layer in layers_of(self.scorekeeper.env)]

    def added_layers(self) -> list[gym.Env[Any, Any]]:
        return layers_of(self.env)[len(layers_of(self.scorekeeper)) :]

    def close(self) -> None:
        self.env.close()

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

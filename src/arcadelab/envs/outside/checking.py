"""Playing an outside environment, or any game inside wrappers, for a second or so before it is trusted."""

import inspect
import pickle
import random
import sys
import time
from collections.abc import Callable, Hashable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import gymnasium as gym
import numpy as np

from arcadelab.envs.gym_env import GameSlot
from arcadelab.envs.outside.blame import where_a_generator_is_made, where_defined, where_raised
from arcadelab.envs.outside.env import PLAIN_WRAPPERS, OutsideEnv, layers_of, make_env
from arcadelab.envs.outside.history import borrowed_global_streams
from arcadelab.envs.outside.observations import network_space
from arcadelab.envs.outside.scorekeeper import RESET_FORM, STEP_FORM
from arcadelab.envs.outside.scoring import ScoreUnits, Tally
from arcadelab.envs.outside.settings import AnyOutsideSettings
from arcadelab.envs.registry import make_batch
from arcadelab.envs.settings import GameSettings
from arcadelab.envs.wrappers.built_in import settings_around
from arcadelab.envs.wrappers.loading import run_imports
from arcadelab.errors import InputError
from arcadelab.masks import legal_sample

_STEPS, _GAMES, _SECONDS = 2000, 100, 0.4  # limits on the first game, and again on all the others together
_FEWEST_STEPS = 3  # of a game, however slow
_COMPARED_STEPS = 50  # of the games that are played beside a copy, or from other seeds
_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_PHYSICS_ENGINES = {"Box2D", "pybullet", "pybullet_utils", "pymunk"}
_RUNNING_STATISTICS = (gym.wrappers.NormalizeObservation, gym.wrappers.NormalizeReward)

_Settings = TypeVar("_Settings", bound=GameSettings)
_passed: dict[Hashable, str] = {}  # what was checked -> its score_from, since a search plans its game for every trial


class _Game(NamedTuple):
    seed: int
    course: tuple[tuple[str, bool, bool], ...]  # after each step: a fingerprint, terminated and truncated
    tally: Tally


def checked(game: str, settings: _Settings) -> _Settings:
    """The settings, completed by what the environment showed. Raises InputError, with the fix, if it is unfit."""
    is_outside = isinstance(settings, AnyOutsideSettings)
    if not is_outside and not settings.wrappers:
        return settings
    with borrowed_global_streams(), closing(fresh_copy(game, settings)) as env:
        network_space(env.observation_space, scale_images=False)  # refuses what no network takes
        if env.action_space.shape is None:
            return settings  # no agent takes such actions, and the plan says so
        try:
            first = _play(env, 0, _STEPS, time.process_time() + _SECONDS)
            given = repr([env.settings.kwargs, env.settings.wrappers, env.settings.score_from, env.settings.repeatable])
            layers = map(type, layers_of(env.env))
            version = (game, given, first.course[:_FEWEST_STEPS], *layers, *_file_versions(env.settings))
            if version not in _passed:
                _passed[version] = _examine(game, settings, env, first)
        except Exception as error:
            raise _explained(error, env) from error
    return settings.model_copy(update={"score_from": _passed[version]}) if is_outside else settings


def _all_kwargs(settings: AnyOutsideSettings) -> list[dict[str, Any]]:
    return [settings.kwargs, *(wrapper.kwargs for wrapper in settings.wrappers)]


def _file_versions(settings: AnyOutsideSettings) -> list[Hashable]:
    """Of the loaded modules that are not installed, and of the files that kwargs name."""
    files = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
    own = [file for file in files if isinstance(file, str) and not file.startswith((sys.base_prefix, sys.prefix))]
    versions: list[Hashable] = []
    for name in [*own, *(value for kwargs in _all_kwargs(settings) for value in kwargs.values())]:
        with suppress(OSError, TypeError, ValueError):
            if "site-packages" not in name:
                versions.append((name, Path(name).stat().st_mtime_ns))
    return versions


def seed_global_streams(seed: int) -> None:
    """As a run does, so an environment is free to draw from them."""
    random.seed(seed)
    np.random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.manual_seed(seed)


def fresh_copy(game: str, settings: GameSettings) -> OutsideEnv:
    seed_global_streams(0)
    run_imports(settings.imports)
    if isinstance(settings, AnyOutsideSettings):
        return OutsideEnv(make_env(game, settings.kwargs), settings)
    return OutsideEnv(GameSlot(make_batch(game, settings.without_wrappers(), 1), 0), settings_around(settings))


def _play(
    env: OutsideEnv,
    seed: int,
    most_steps: int,
    deadline: float = float("inf"),
    before_a_step: Callable[[], None] = lambda: None,
) -> _Game:
    seed_global_streams(seed)
    env.action_space.seed(seed + _GAMES + 2)  # apart from every stream that a reset seeds
    env.reset(seed)
    course = [(env.fingerprint(), False, False)]
    for step in range(1, most_steps + 1):
        before_a_step()
        _, terminated, truncated = env.step(legal_sample(env.action_space, env.action_masks()))
        course.append((env.fingerprint(), terminated, truncated))
        if terminated or truncated or (step >= _FEWEST_STEPS and time.process_time() > deadline):
            break
    return _Game(seed, tuple(course), env.tally)


def _play_more(env: OutsideEnv) -> list[_Game]:
    games: list[_Game] = []
    steps_left, deadline = _STEPS, time.process_time() + _SECONDS
    while not games or (len(games) < _GAMES and steps_left > 0 and time.process_time() < deadline):
        games.append(_play(env, len(games) + 1, steps_left, deadline))
        steps_left -= len(games[-1].course)
    return games


def _has_physics(env: OutsideEnv) -> bool:
    """An engine keeps the order of its contacts from game to game. That changes a course, but does no harm."""
    packages = {type(part).__module__.partition(".")[0] for part in vars(env.env.unwrapped).values()}
    return bool(packages & _PHYSICS_ENGINES)


def _repeats(env: OutsideEnv, games: list[_Game]) -> bool:
    for game in games:
        expected = game.course[:1] if _has_physics(env) else game.course
        if _play(env, game.seed, len(expected) - 1).course != expected:
            return False
    return True


def _examine(game: str, settings: GameSettings, env: OutsideEnv, first: _Game) -> str:
    """Returns where the score comes from."""
    for layer in layers_of(env.env):
        if isinstance(layer, _RUNNING_STATISTICS) and layer.update_running_mean:
            raise InputError(_about_a_wrapper(layer))
    games = [first, *_play_more(env)]
    if not _repeats(env, games[::-1]):  # backwards, or one that goes round a list of levels might pass
        with closing(fresh_copy(game, settings)) as twin:
            copies_agree = _repeats(twin, games)
        if env.settings.repeatable or copies_agree:
            raise InputError(_about_its_seed(_culprit(env), copies_agree))
    elif env.settings.repeatable and isinstance(settings, AnyOutsideSettings):
        _refuse_a_fixed_seed(env, min(_COMPARED_STEPS, len(first.course)))
        _refuse_shared_state(game, settings, games[:3])
    units = ScoreUnits()
    for each in games:
        _, terminated, truncated = each.course[-1]
        if terminated or truncated:
            units.note(each.tally)
    if units.are_mixed and units.lowest_points >= 0:
        return "info"  # points are reported once there are some
    units.refuse_a_mix()
    return env.settings.score_from


def _generator_states(core: Any) -> dict[str, bytes]:
    owners = (sys.modules.get(type(core).__module__), type(core), core)
    own = {
        name: each for owner in owners if owner for name, each in vars(owner).items() if isinstance(each, _GENERATORS)
    }
    states = own | {"np.random": np.random.get_state(legacy=False), "random": random.getstate()}
    return {name: pickle.dumps(each) for name, each in states.items()}


def _refuse_a_fixed_seed(env: OutsideEnv, steps: int) -> None:
    """A generator of its own that only lays out a fixed level is fine. One that decides the steps is not."""
    core, states = env.env.unwrapped, []
    for seed in (1, 2):
        seed_global_streams(seed)
        env.reset(seed)
        states.append(_generator_states(core))
    fixed = {name for name, state in states[0].items() if states[1].get(name) == state}
    if not fixed:
        return
    is_unused = core.np_random.bit_generator.state == np.random.default_rng(core.np_random_seed).bit_generator.state
    _play(env, 2, steps)
    drawn = {name for name, state in _generator_states(core).items() if state != states[1].get(name)}
    if fixed & drawn or ("_np_random" in fixed and not is_unused):
        raise InputError(
            f"{type(core).__name__} seeds its generator alike in every game, so all test games may be alike. Have "
            f"reset ({where_defined(type(core).reset)}) call super().reset(seed=seed), and draw from self.np_random."
        )


def _refuse_shared_state(game: str, settings: AnyOutsideSettings, games: list[_Game]) -> None:
    """Many copies play side by side, so one must not disturb another."""
    with closing(fresh_copy(game, settings)) as watched, closing(fresh_copy(game, settings)) as other:
        other.action_space.seed(0)
        other.reset(_GAMES + 1)

        def disturb() -> None:
            with borrowed_global_streams():
                if any(other.step(legal_sample(other.action_space, other.action_masks()))[1:]):
                    other.reset(_GAMES + 1)

        for each in games:
            expected = each.course[: 1 if _has_physics(watched) else _COMPARED_STEPS]
            if _play(watched, each.seed, len(expected) - 1, before_a_step=disturb).course != expected:
                raise InputError(
                    f"copies of {type(watched.env.unwrapped).__name__} disturb each other, and many play side by side. "
                    "Keep a game's state on self, and not in a global variable, a class attribute or a shared object."
                )


def _culprit(env: OutsideEnv) -> gym.Env[Any, Any]:
    """The innermost layer that does not repeat its games."""
    env.scorekeeper.allows_reset = True
    *inner, outermost = [layer for layer in layers_of(env.env) if not isinstance(layer, PLAIN_WRAPPERS)]
    for layer in inner:
        with suppress(Exception):  # it may need the wrappers around it to be played at all
            played = OutsideEnv(layer, env.settings.without_wrappers())
            if not _repeats(played, _play_more(played)[::-1]):
                return layer
    return outermost


def _about_a_wrapper(wrapper: gym.Env[Any, Any]) -> str:
    return (
        f"the wrapper {type(wrapper).__name__} carries state from game to game, so test games would not be the game "
        "that the agent learned. Clear that state in its reset, or remove it. For running statistics, give the agent "
        "'normalize: true'. For a fixed factor on rewards, give the game reward_scale."
    )


def _about_its_seed(layer: gym.Env[Any, Any], copies_agree: bool) -> str:
    kind = type(layer)
    if generator := where_a_generator_is_made(kind):
        cause = f"It has a generator that reset(seed) leaves alone ({generator}). Draw from self.np_random instead."
    elif copies_agree and isinstance(layer, gym.Wrapper):
        return _about_a_wrapper(layer)
    else:
        cause = f"Have reset ({where_defined(kind.reset)}) set all of its state, and draw only from self.np_random."
    if copies_agree:
        return f"{kind.__name__} plays on from its last game whatever the seed, so all test games may be alike. {cause}"
    return (
        f"{kind.__name__} plays differently from the same seed and actions, so agents would meet different test "
        f"games. {cause} If no seed can repeat it, give the game 'repeatable: false'."
    )


def _takes_seed_and_options(reset: Any) -> bool:
    arguments = inspect.signature(reset).parameters
    takes_any = any(argument.kind is argument.VAR_KEYWORD for argument in arguments.values())
    return takes_any or {"seed", "options"} <= set(arguments)


def _explained(error: Exception, env: OutsideEnv) -> InputError:
    """Gymnasium's wrappers fail in many ways around the old Gym API, so the layers themselves are asked."""
    layers = [env.env.unwrapped, *env.added_layers()]
    for layer in layers:
        if isinstance(error, TypeError) and not _takes_seed_and_options(layer.reset):
            return InputError(f"{RESET_FORM} and unlike old Gym. Change {where_defined(layer.reset)}")
    layers = [
        layer for layer in layers if not type(layer).__module__.startswith(("arcadelab.", "gymnasium."))
    ] or layers
    if RESET_FORM in str(error):
        places = " or ".join(where_defined(layer.reset) for layer in layers)
        return InputError(f"{RESET_FORM} and unlike old Gym. Change {places}")
    if STEP_FORM in str(error) or (isinstance(error, ValueError) and "expected 5, got 4" in str(error)):
        places = " or ".join(where_defined(layer.step) for layer in layers)
        return InputError(f"{STEP_FORM}. Return old Gym's done as `done, False` in {places}")
    if isinstance(error, InputError):
        return error
    place = where_raised(error)
    return InputError(f"the environment raised {error!r:.300}" + (f" in {place}." if place else "."))

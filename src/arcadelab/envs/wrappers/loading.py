"""From the names in `imports` and `wrappers` to the code that they name."""

import inspect
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any

import gymnasium as gym

from arcadelab.envs.outside.blame import where_defined, where_raised
from arcadelab.envs.settings import Wrapper
from arcadelab.errors import InputError, suggest

_ATARI_WRAPPERS = ("stable_baselines3.common.atari_wrappers", "gymnasium.wrappers.atari_preprocessing")


def run_imports(names: Iterable[str]) -> None:
    for name in names:
        found = _load(name, "imports")
        if ":" in name:
            try:
                _call_once(found)
            except Exception as error:
                raise InputError(f"imports: calling {name} {_raised(error)}") from error


@cache
def _call_once(register: Any) -> None:
    register()


def load_wrapper(wrapper: Wrapper) -> Any:
    """A class, or a function that takes an environment and returns one."""
    found = _load(wrapper.wrapper, "wrappers")
    if not callable(found) or (isinstance(found, type) and not issubclass(found, gym.Wrapper)):
        is_for_vectors = "Vec" in wrapper.wrapper or ".vector" in wrapper.wrapper
        fix = "Use the setting frame_stack, the agent's normalize, or one" if is_for_vectors else "Name one"
        raise InputError(f"wrappers: {wrapper.wrapper} is no gymnasium.Wrapper. {fix} that wraps a single environment.")
    return found


def wrapped(env: gym.Env[Any, Any], wrappers: Iterable[Wrapper]) -> gym.Env[Any, Any]:
    for wrapper in wrappers:
        make = load_wrapper(wrapper)
        if make.__module__ in _ATARI_WRAPPERS and type(env.unwrapped).__module__.startswith("arcadelab."):
            _refuse_second_preprocessing(wrapper, make)
        _refuse_wrong_keywords(wrapper, make)
        try:
            env = make(env, **wrapper.model_dump()["kwargs"])  # a copy, which the wrapper is free to change
        except Exception as error:
            raise InputError(f"wrappers: {wrapper.wrapper} {_raised(error)}") from error
        if not isinstance(env, gym.Wrapper):
            raise InputError(f"wrappers: {wrapper.wrapper} returned no gymnasium.Wrapper. Change {where_defined(make)}")
    return env


def _load(name: str, key: str) -> Any:
    module, _, attribute = name.partition(":")
    try:
        found = import_module(module)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}."):
            raise InputError(
                f"{key}: there is no module '{error.name}'. Install it, or put it in the current folder."
            ) from None
        raise InputError(f"{key}: importing {module} {_raised(error)}") from error
    if attribute and not hasattr(found, attribute):
        hint = suggest(attribute, dir(found), "Check its name.")
        raise InputError(f"{key}: the module {module} has no '{attribute}'. {hint}")
    return getattr(found, attribute) if attribute else found


def _raised(error: Exception) -> str:
    place = where_raised(error)
    return f"raised {error!r:.300}" + (f" in {place}." if place else ".")


def _refuse_second_preprocessing(wrapper: Wrapper, make: Any) -> None:
    if not issubclass(make, gym.RewardWrapper):
        raise InputError(
            f"wrappers: {wrapper.wrapper} needs a raw emulator, and this game has been through the pixel pipeline. "
            "Remove it. On an ALE game, 'protocol: sb3' does what SB3's AtariWrapper does."
        )


def _refuse_wrong_keywords(wrapper: Wrapper, make: Any) -> None:
    # The signature of a generic class is (*args, **kwargs), so its constructor is asked.
    function, given = (make.__init__, ("self", "env")) if isinstance(make, type) else (make, ("env",))  # type: ignore[misc]
    signature = inspect.signature(function)
    try:
        signature.bind(*given, **wrapper.kwargs)
    except TypeError as error:
        known = list(signature.parameters)[len(given) :]
        problem = f"{error}. Change its kwargs."
        for key in wrapper.kwargs:
            if key not in known and not inspect.getfullargspec(function).varkw:
                problem = f"it takes no '{key}'. {suggest(key, known) if known else 'Remove it.'}"
        raise InputError(f"wrappers: {wrapper.wrapper} ({where_defined(function)}): {problem}") from None

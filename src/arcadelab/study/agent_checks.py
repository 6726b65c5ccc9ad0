"""Building an agent and asking it for one action before any training, so that its faults come with the user's line."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any

import numpy as np

from arcadelab.agents.classes import is_reference, parameters_of
from arcadelab.agents.settings import AgentSettings
from arcadelab.agents.stock_settings import RuleSettings
from arcadelab.envs.outside.blame import where_class_is, where_raised
from arcadelab.envs.outside.history import borrowed_global_streams
from arcadelab.errors import InputError, suggest
from arcadelab.study.game_entries import allow_project_imports
from arcadelab.study.probe import Probe

_WRONG_KEYWORD = re.compile(r"(?:(\w+)\.__init__\(\) got an )?unexpected keyword argument '(\w+)'")
_WRONG_ACTIONS = re.compile(r"only supports (.*) as action spaces")


def imported(reference: str, place: str) -> Any:
    """`place` is the file, the entry and the key that name it."""
    allow_project_imports()
    module, _, name = reference.partition(":")
    try:
        return resolve_name(reference)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}."):
            problem = f"there is no module {module}. Put its file in the current folder, or install it."
        elif isinstance(error, AttributeError) and module in sys.modules:
            known = [each for each, value in vars(sys.modules[module]).items() if isinstance(value, type)]
            problem = f"{module} has no {name}. {suggest(name, known, '' if known else 'Define it.')}"
        else:
            problem = f"importing {module} raised {_described(error)}"
    raise InputError(f"{place}: {problem}")


def _described(error: Exception) -> str:
    line = where_raised(error)
    return f"{type(error).__name__}: {' '.join(str(error).split()).rstrip('.'):.300}{f', in {line}' if line else ''}."


def check_kinds(settings: AgentSettings, source: str) -> None:
    """That all the code it names is there, and is what it should be."""
    network = getattr(settings, "network", "")
    for reference in settings.code():
        key = "network" if reference == network else "agent" if reference == settings.class_name else "kwargs"
        imported(reference, f"{source}: {key}")
    if is_reference(network):
        from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

        found = resolve_name(network)
        if not (isinstance(found, type) and issubclass(found, BaseFeaturesExtractor)):
            raise InputError(
                f"{source}: network: {where_class_is(found)} is no features extractor. "
                "Derive it from stable_baselines3.common.torch_layers.BaseFeaturesExtractor."
            )
    if isinstance(settings, RuleSettings) and not callable(getattr(resolve_name(settings.class_name), "predict", None)):
        raise InputError(
            f"{source}: agent: {where_class_is(resolve_name(settings.class_name))} is no SB3 algorithm, and has no "
            "predict method. Derive it from one, such as stable_baselines3.DQN, or give it predict(observation)."
        )


def try_out(settings: AgentSettings, probe: Probe, source: str) -> None:
    from arcadelab.agents.build import build_without_a_game
    from arcadelab.agents.players import player_of
    from arcadelab.agents.weights import save_model

    with _blamed(settings, probe, source), borrowed_global_streams():
        agent = build_without_a_game(settings, probe.task)
        player, (observation, mask) = player_of(agent, settings), probe.first_sight()
        player.begin(0)
        masks = np.stack([mask] * 2) if player.uses_masks and mask is not None else None
        player.choose(np.stack([observation] * 2), [0, 1], masks, False)
        if settings.learns:
            save_model(agent, io.BytesIO())


@contextmanager
def _blamed(settings: AgentSettings, probe: Probe, source: str) -> Iterator[None]:
    name = settings.class_name.partition(":")[2]
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: agent: {where_class_is(resolve_name(settings.class_name))}: {error}") from None
    except Exception as error:
        if taken := _WRONG_ACTIONS.search(str(error)):
            kinds = " or ".join(re.findall(r"(\w+)'>", taken[1]))
            problem = f"agent: {name} takes {kinds} actions, and this game's are {probe.task.action_space}."
            raise InputError(f"{source}: {problem} Choose another agent, or name its `games`.") from None
        problem = _about_a_keyword(error, settings) or f"agent: {name} raised {_described(error)}"
        raise InputError(f"{source}: {problem}") from None


def _about_a_keyword(error: Exception, settings: AgentSettings) -> str | None:
    if not (wrong := _WRONG_KEYWORD.search(str(error))):
        return None
    keyword = wrong[2]
    owners = {"kwargs": settings.class_name, "network_kwargs": getattr(settings, "network", "")}
    for key, reference in owners.items():
        if keyword in getattr(settings, key, {}):
            kind = resolve_name(reference)
            known = parameters_of(kind).keys() - {"env", "observation_space", "_init_setup_model"}
            hint = suggest(keyword, known) if known else "Remove it."
            return f"{key}.{keyword}: {where_class_is(kind)} takes no such argument. {hint}"
    if keyword in getattr(settings, "kwargs", {}).get("policy_kwargs", {}):
        return f"kwargs.policy_kwargs.{keyword}: {wrong[1]} takes no such argument. Remove it."
    name = settings.class_name.partition(":")[2]
    if wrong[1] == name:
        kind = resolve_name(settings.class_name)
        return f"agent: {where_class_is(kind)} takes no {keyword}. Give its __init__ **kwargs, and pass them on."
    return None

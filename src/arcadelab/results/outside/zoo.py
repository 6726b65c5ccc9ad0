"""What RL Zoo records of a run, in args.yml and config.yml."""

import reprlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML, YAMLError

from arcadelab.errors import InputError
from arcadelab.groups import grouped
from arcadelab.results.outside.limits import LARGEST_SETTINGS_MB, check_size
from arcadelab.results.privacy import masked

ARGUMENTS = "args.yml"
_BOUNDED = reprlib.Repr()  # YAML's aliases can make a small file a vast value
_BOUNDED.maxlevel, _BOUNDED.maxlist, _BOUNDED.maxdict, _BOUNDED.maxstring = 4, 16, 16, 500


class ZooRun(NamedTuple):
    game: str
    agent: str
    seed: int | None
    copies: int  # of the game; 0 if it is not recorded
    game_settings: Mapping[str, str]
    settings: Mapping[str, str]


def read_zoo_run(folder: Path) -> ZooRun | None:
    """None unless RL Zoo wrote the folder."""
    path = min(folder.glob(f"*/{ARGUMENTS}"), default=None)
    arguments = _mapping(path) if path else {}
    if not path or not {"algo", "env"} <= set(arguments):
        return None
    config = path.with_name("config.yml")
    settings = _mapping(config) if config.is_file() else {}
    if _whole(arguments.get("n_timesteps")):
        settings["n_timesteps"] = arguments["n_timesteps"]
    game_settings = {"env_kwargs": arguments.get("env_kwargs", "null").replace("{}", "null")}
    seed, copies = _whole(arguments.get("seed")), _whole(settings.get("n_envs")) or 0
    return ZooRun(masked(arguments["env"]), masked(arguments["algo"]), seed, copies, game_settings, settings)


def told_apart(runs: Sequence[ZooRun]) -> list[ZooRun]:
    """Runs with other settings are no seeds of one agent, so their names gain the settings that differ."""
    renamed = list(runs)
    for same in grouped(range(len(runs)), lambda index: runs[index].game):
        for index, label in zip(same, _labels([runs[each].game_settings for each in same]), strict=True):
            renamed[index] = renamed[index]._replace(game=runs[index].game + label)
    for same in grouped(range(len(runs)), lambda index: (renamed[index].game, runs[index].agent)):
        for index, label in zip(same, _labels([runs[each].settings for each in same]), strict=True):
            renamed[index] = renamed[index]._replace(agent=runs[index].agent + label)
    return renamed


def _labels(settings: Sequence[Mapping[str, str]]) -> list[str]:
    keys = [key for key in sorted(set().union(*settings)) if len({each.get(key) for each in settings}) > 1]
    labels = [", ".join(f"{key}={masked(each.get(key, 'default'), key)}" for key in keys) for each in settings]
    return [f" ({label})" if label else "" for label in labels]


def _whole(text: str | None) -> int | None:
    return int(text) if text and text.isdecimal() and len(text) < 40 else None


def _mapping(path: Path) -> dict[str, str]:
    """The base loader gives only text, lists and dicts, whatever Python object a tag asks for."""
    check_size(path, LARGEST_SETTINGS_MB)
    try:
        document: Any = YAML(typ="base").load(path.read_bytes())
        pairs = dict(document[0] if isinstance(document, list) else document)  # an OrderedDict is a list of its pairs
    except (YAMLError, TypeError, ValueError, IndexError, RecursionError):
        raise InputError(f"{path}: is not as RL Zoo wrote it. Restore it, or delete it.") from None
    return {str(key): value if isinstance(value, str) else _BOUNDED.repr(value) for key, value in pairs.items()}

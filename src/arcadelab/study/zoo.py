"""An entry of one of RL Zoo's hyperparameter files -> our settings for an agent and for its game."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from arcadelab.envs.atari.settings import AtariSettings
from arcadelab.errors import InputError, suggest
from arcadelab.paths import user_path
from arcadelab.results.budget import Budget
from arcadelab.study.game_entries import ResolvedGame
from arcadelab.study.layers import Layers
from arcadelab.study.schema import Budgeted
from arcadelab.study.yaml_files import read_yaml
from arcadelab.study.zoo_values import parsed

_EXPRESSIONS = ("normalize", "policy_kwargs", "replay_buffer_kwargs", "env_kwargs")
_OF_THE_GAME = ("env_wrapper", "env_kwargs", "frame_stack")
_OUR_SETTINGS = ("policy", "n_envs", "normalize", "noise_type", "noise_std")
_UNSUPPORTED = {
    "vec_env_wrapper": "wrappers of a whole VecEnv are not supported. Use env_wrapper, or remove it.",
    "callback": "callbacks are not supported. Remove it, or call it from a subclass of the algorithm.",
    "replay_buffer_class": "a replay of another class, such as HerReplayBuffer, is not supported here. Remove it.",
}
_ATARI_WRAPPER = "stable_baselines3.common.atari_wrappers:AtariWrapper"

# For an agent entry of ours that has one of RL Zoo's keys.
ADVICE = {
    "n_timesteps": "is RL Zoo's key. Did you mean 'steps'? Write that",
    "env_wrapper": "is RL Zoo's key. Give the game's entry wrappers",
    "env_kwargs": "is RL Zoo's key. Give the game's entry kwargs",
    "frame_stack": "is a setting of the game here. Move it to the game's entry",
    "policy": "is RL Zoo's key. Write network",
    "policy_kwargs": "is RL Zoo's key. Write net_arch and activation, move it under kwargs",
    **dict.fromkeys(
        ("use_sde", "sde_sample_freq", "use_sde_at_warmup", "clip_range_vf", "optimize_memory_usage"),
        "is an argument of the SB3 class. Move it under kwargs",
    ),
}
POINTER = "or take the whole entry with zoo: FILE."


@dataclass(frozen=True)
class ZooEntry:
    source: str  # the file and the entry's name
    values: dict[str, Any]  # with the expressions parsed

    @property
    def budget(self) -> Budget | None:
        return Layers(self.source, {"steps": self.values.get("n_timesteps")}).validate(Budgeted).budget

    @property
    def agent_settings(self) -> dict[str, Any]:
        ours = {key: self.values[key] for key in _OUR_SETTINGS if self.values.get(key) is not None}
        if isinstance(policy := ours.get("policy"), str):
            ours["policy"] = _as_reference(policy)
        if isinstance(ours.get("normalize"), dict) and "gamma" in self.values:  # the algorithm's then outranks it
            ours["normalize"] = {key: value for key, value in ours["normalize"].items() if key != "gamma"}
        elsewhere = {*_OUR_SETTINGS, *_OF_THE_GAME, "n_timesteps", "monitor_kwargs"}
        return ours | {"kwargs": {key: value for key, value in self.values.items() if key not in elsewhere}}

    def applied_to(self, game: ResolvedGame) -> ResolvedGame:
        """What the game's own entry already has is not added twice."""
        values = game.settings.model_dump()
        wrappers = self._wrappers()
        if isinstance(game.settings, AtariSettings):
            for wrapper in [each for each in wrappers if each["wrapper"] == _ATARI_WRAPPER]:
                wrappers.remove(wrapper)
                values |= self._as_atari_wrapper(wrapper["kwargs"])
        values["wrappers"] = [*values["wrappers"], *(each for each in wrappers if each not in values["wrappers"])]
        if "frame_stack" in self.values:
            values["frame_stack"] = self.values["frame_stack"]
        if isinstance(arguments := self.values.get("env_kwargs"), dict):
            values["kwargs"] = arguments | values.get("kwargs", {})
        settings = Layers(self.source, values).validate(type(game.settings))
        return game if settings == game.settings else replace(game, settings=settings, source=self.source)

    def _wrappers(self) -> list[dict[str, Any]]:
        written = self.values.get("env_wrapper") or []
        wrappers = []
        for each in written if isinstance(written, list) else [written]:
            name, kwargs = next(iter(each.items())) if isinstance(each, dict) and len(each) == 1 else (each, {})
            if not isinstance(name, str):
                raise InputError(f"{self.source}: env_wrapper: each should be one class's name. Check the indentation.")
            wrappers.append({"wrapper": _as_reference(name), "kwargs": kwargs or {}})
        return wrappers

    def _as_atari_wrapper(self, kwargs: dict[str, Any]) -> dict[str, Any]:
        """Our pixel pipeline does its work. Sticky actions are a rule of the game, so they stay as they are."""
        for key in kwargs.keys() - {"terminal_on_life_loss", "clip_reward"}:
            raise InputError(
                f"{self.source}: env_wrapper: AtariWrapper's {key} is set in the game's entry here. Move it."
            )
        transform = "clip" if kwargs.get("clip_reward", True) else "none"
        return {"episode_per_life": kwargs.get("terminal_on_life_loss", True), "reward_transform": transform}


def _as_reference(dotted: str) -> str:
    return ":".join(dotted.rsplit(".", 1))


@lru_cache(maxsize=16)
def _entries_in(path: Path, version: int) -> dict[str, Any]:
    entries = read_yaml(path)
    if not isinstance(entries, dict) or not all(isinstance(entry, dict) for entry in entries.values()):
        raise InputError(f"{path}: is none of RL Zoo's files, which hold an entry for each game's id.")
    return {str(name): entry for name, entry in entries.items()}


def zoo_entry(file: str, folder: Path, game: ResolvedGame, source: str) -> ZooEntry:
    """The game's own entry, or else `atari` or `default`, as in RL Zoo. `folder` is the study's."""
    path = next((each for each in (folder / file, user_path(file)) if each.is_file()), None)
    if path is None:
        raise InputError(f"{source}: zoo: there is no file {file}. Give the path of one of RL Zoo's, such as ppo.yml.")
    entries = _entries_in(path, path.stat().st_mtime_ns)
    fallback = "atari" if isinstance(game.settings, AtariSettings) else "default"
    ids = [each.rpartition(":")[2] for each in (game.entry.game, game.entry_name, game.kind)]
    by_folded = {name.casefold(): name for name in entries}
    name = next((by_folded[each.casefold()] for each in (*ids, fallback) if each.casefold() in by_folded), None)
    if name is None:
        hint = suggest(ids[-1], entries, "Add one.")
        raise InputError(f"{source}: zoo: {file} has no entry for {ids[-1]}, and none named {fallback}. {hint}")
    place, values = f"{path}: {name}", dict(entries[name])
    for key in values.keys() & _UNSUPPORTED.keys():
        raise InputError(f"{place}: {key}: {_UNSUPPORTED[key]}")
    for key in _EXPRESSIONS:
        if isinstance(values.get(key), str):
            try:
                values[key] = parsed(values[key])
            except ValueError as error:
                raise InputError(f"{place}: {key}: {error}.") from None
    if values.get("normalize") == {}:
        values["normalize"] = True
    return ZooEntry(place, values)

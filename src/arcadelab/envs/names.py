"""What a user's name for a game means, and the right hint when it means nothing."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module

import gymnasium as gym

from arcadelab.envs.registry import GAMES
from arcadelab.errors import InputError

_OLD_ATARI_ID = re.compile(r"(?:ale_py:)?(?:ale/)?([a-z0-9]+?)(-ram)?(noframeskip|deterministic)?-v(\d)")
_PROTOCOL_OF_VERSION = {"0": "machado", "4": "sb3"}  # v0 has sticky actions, and v4 has none
_MARIO_ID = re.compile(r"(?:gym_super_mario_bros:)?supermariobros(?:-([1-8]-[1-4]))?(-v\d)?")
_HOW_TO_NAME = (
    "Give a name from `arcadelab list`, a Gymnasium id or module:id. If a package registers it, name that in imports."
)
_TYPO_LIKENESS = 0.8  # below it, names of different games begin to match


def usual_id(name: str) -> dict[str, str] | None:
    """The game entry that an id of the older Atari and Mario packages stands for."""
    folded = name.casefold()
    if (mario := _MARIO_ID.fullmatch(folded)) and mario[1]:
        if mario[2] not in (None, "-v0"):
            raise InputError(f"'{name}' has altered graphics. Use {{game: mario, level: {mario[1]}}}.")
        return {"game": "mario", "level": mario[1]}
    old = _OLD_ATARI_ID.fullmatch(folded)
    if old is None or old[4] not in _PROTOCOL_OF_VERSION or folded in _kinds():  # a user may have a Pong-v0 too
        return None
    import_module("ale_py")
    kind, protocol = _kinds().get(f"ale/{old[1]}-v5"), _PROTOCOL_OF_VERSION[old[4]]
    if kind and (old[2] or not old[3]):
        trait = "shows the console's memory" if old[2] else "skips 2 to 4 frames at random"
        raise InputError(f"'{name}' {trait}, which no protocol here does. Use {{game: {kind}, protocol: {protocol}}}.")
    return {"game": kind, "protocol": protocol} if kind else None


def known_game(name: str, other_names: Iterable[str] = ()) -> str:
    """The kind of game that `name` means, whatever was imported before. A hint may also offer `other_names`."""
    module, _, given = name.rpartition(":")
    if module not in ("", "ale_py"):
        return name
    folded = given.casefold()
    if module or folded not in _kinds():
        import_module("ale_py")  # registers its ids
    kinds = _kinds()
    if folded in kinds:
        return kinds[folded]
    if (old := _OLD_ATARI_ID.fullmatch(folded)) and (current := kinds.get(f"ale/{old[1]}-v5")):
        raise InputError(f"'{given}' is unknown. Did you mean '{current}'?")
    by_title = {_title(each): each for each in reversed([*GAMES, *other_names, *sorted(kinds.values(), key=_rank)])}
    title = "mario" if _MARIO_ID.fullmatch(folded) else _title(given[:100])
    nearest = get_close_matches(title, by_title, 1, _TYPO_LIKENESS)
    hint = f"Did you mean '{by_title[nearest[0]]}'?" if nearest else _HOW_TO_NAME
    raise InputError(f"'{name:.100}' is unknown. {hint}")


def _kinds() -> dict[str, str]:
    """By their names in lower case. Atari games count only under their ALE/ ids."""
    ids = [each.id for each in gym.registry.values() if not _is_old_atari(each)]
    return {kind.casefold(): kind for kind in (*ids, *GAMES)}


def _is_old_atari(spec: gym.envs.registration.EnvSpec) -> bool:
    return spec.namespace is None and "ale_py" in str(spec.entry_point) and spec.version in (0, 4)


def _title(name: str) -> str:
    """Without namespace, version, case or punctuation."""
    return re.sub(r".*/|-v\d+$|[\W_]", "", name.casefold())


def _rank(kind: str) -> tuple[bool, int]:
    """Among ids with one title, Gymnasium's own comes first, and then the newest."""
    version = gym.registry[kind].version if kind in gym.registry else None
    return "/" in kind, -(version or 0)

"""The game, agent and seed that a log's folders name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from arcadelab.errors import InputError
from arcadelab.results.outside.atari import ATARI, game_key
from arcadelab.results.outside.runs import OutsideRun, spelling
from arcadelab.results.privacy import scrubbed

PLUMBING = re.compile(
    r"(tb|tensorboard|tf|eval|evaluation|test|train|training|monitor|sb3)?[_-]?(logs?|runs|results?|outputs?)?", re.I
)
_GAME_ID = re.compile(r"(?<![^_-])[A-Z][A-Za-z0-9-]*-v\d+(?![^_-])|^[a-z][a-z0-9-]*-v\d+$")
_CLEANRL = re.compile(r"(.+?)__(.+)__(\d+)__\d{9,}")
_SEED = re.compile(r"(?:^|[_,. -]+)(?:seed|run|trial|s)[_= -]?(\d+)(?![^_,. -])|(?<=[a-z])seed(\d+)$", re.IGNORECASE)
_LAST_NUMBER = re.compile(r"(?:^|(?<!\de)[_ -])(\d+)$")
_SETTING = re.compile(
    r"(buffer|batch|size|bs|lr|steps?|envs|layers|hidden|units|epochs|freq|skip|stack|level|width|depth|gamma|lambda"
    r"|tau|alpha|beta|epsilon|clip|coef|atoms|quantiles)[_-]\d+$",
    re.IGNORECASE,
)
_TIME = re.compile(
    r"[_-]?(?<!\d)(\d{4}-\d\d-\d\d[_T-]\d\d[:_-]\d\d[\d:_-]*|\d{6,8}[_-]\d{6}|1\d{9})(?!\d)"
    r"|^[A-Z][a-z]{2}\d\d_\d\d-\d\d-\d\d_.*"  # torch's default, which ends with the name of the machine
)
_ALGORITHM = re.compile(r"ppo|dqn|a2c|sac|td3|ddpg|trpo|tqc|c51|iqn|rainbow", re.IGNORECASE)
_LEADING_ALGORITHM = re.compile(rf"^\w*?({_ALGORITHM.pattern})-(?!v\d)", re.IGNORECASE)


@dataclass
class Placed:
    run: OutsideRun
    path: Path  # of the run, whose last `depth` parts lie within what the user gave
    depth: int


def name_by_folders(placed: Sequence[Placed], game: str | None) -> None:
    """Fills in what each run lacks. Folders that all runs share name nothing, and so stay out of the report."""
    names = [_agent_parts(each.run, each.path.parts[-each.depth :]) for each in placed]
    from_above = {index: _from_above(placed[index]) for index, parts in enumerate(names) if not parts}
    for index, name in from_above.items():
        is_telling = len(set(from_above.values())) > 1 or _ALGORITHM.search(name)
        names[index].append(name if is_telling else "agent")
    for end in (0, -1):
        while names and all(len(parts) > 1 and parts[end] == names[0][end] for parts in names):
            if _ALGORITHM.search(names[0][end]):
                break
            for parts in names:
                del parts[end]
    for each, parts in zip(placed, names, strict=True):
        each.run.agent = scrubbed("/".join(parts))
    unplaced = [parts for each, parts in zip(placed, names, strict=True) if not each.run.game and len(parts) > 1]
    if not game and len({parts[0] for parts in unplaced}) > 1 and len({parts[-1] for parts in unplaced}) > 1:
        raise InputError(
            f"{placed[0].path}: the logs name no game, and folders such as {'/'.join(unplaced[0])} may hold several. "
            "If it is one game, name it with --game. If not, name each game's folder as its id, such as Maze-v0."
        )


def _from_above(placed: Placed) -> str:
    """The nearest name, where the user gave the folders of single seeds."""
    for depth in range(placed.depth + 1, len(placed.path.parts)):
        if parts := _agent_parts(placed.run, placed.path.parts[-depth:]):
            return parts[-1]
    return "agent"


def _agent_parts(run: OutsideRun, folders: Sequence[str]) -> list[str]:
    """What is left once the game and the seed are taken out, and put in the run."""
    parts, seed = [], None
    for part in folders:
        if cleanrl := _CLEANRL.fullmatch(part):
            run.game, part, seed = run.game or cleanrl[1], cleanrl[2], int(cleanrl[3])
        elif (named := _game_id(part, run.game)) and run.game in ("", named):
            run.game, part = named, part.replace(named, "")
        elif spelling(part) == spelling(run.game) or (game_key(part) in ATARI and not run.game):
            run.game, part = run.game or part, ""
        part = _TIME.sub("", part)
        if marked := _SEED.search(part):
            seed, part = int(marked[1] or marked[2]), _SEED.sub("", part, count=1)
        parts.append(part.strip("_- "))
    parts = [part for part in parts if not PLUMBING.fullmatch(part)]
    if seed is None and parts and (last := _LAST_NUMBER.search(parts[-1])) and not _SETTING.search(parts[-1]):
        seed, parts[-1] = int(last[1]), parts[-1][: last.start()]
    if run.seed is None:
        run.seed = seed
    return [part for part in parts if not PLUMBING.fullmatch(part)]


def _game_id(folder: str, known: str) -> str:
    """Such as CartPole-v1. An agent's version, as in PPO-v2, is none."""
    if known and known in folder and re.search(r"-v\d+$", known):
        return known
    found = _GAME_ID.search(_LEADING_ALGORITHM.sub("", folder))
    return found[0] if found and not _ALGORITHM.search(found[0]) else ""

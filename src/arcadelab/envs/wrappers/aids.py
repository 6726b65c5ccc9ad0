"""Whether a game's wrappers are training aids, so that its scores can be ranked with those of the plain game."""

import ast
import inspect
import textwrap
from contextlib import closing
from typing import Any

import gymnasium as gym
from gymnasium.utils.env_checker import data_equivalence

from arcadelab.envs.outside.checking import fresh_copy, seed_global_streams
from arcadelab.envs.outside.env import OutsideEnv
from arcadelab.envs.outside.history import borrowed_global_streams
from arcadelab.envs.settings import GameSettings
from arcadelab.masks import legal_sample

_GAMES, _STEPS = 3, 60
_ENDINGS = slice(2, 4)  # terminated and truncated, among the five values of a step


def are_training_aids(game: str, settings: GameSettings) -> bool:
    """They are if none can end a game, and the same seeds and actions lead the game beneath them the same way."""
    with (
        borrowed_global_streams(),
        closing(fresh_copy(game, settings)) as aided,
        closing(fresh_copy(game, settings.without_wrappers())) as plain,
    ):
        if aided.action_space != plain.action_space or any(map(_may_end_a_game, aided.added_layers())):
            return False
        return all(data_equivalence(_course(aided, seed), _course(plain, seed)) for seed in range(_GAMES))


def _course(env: OutsideEnv, seed: int) -> list[Any]:
    seed_global_streams(seed)
    env.action_space.seed(seed + _GAMES + 1)
    env.reset(seed)
    course = []
    for _ in range(_STEPS):
        _, terminated, truncated = env.step(legal_sample(env.action_space, env.action_masks()))
        course += [env.tally.rewards, env.tally.score, terminated, truncated]
        if terminated or truncated:
            break
    return [*course, env.scorekeeper.observation]


def _may_end_a_game(wrapper: gym.Env[Any, Any]) -> bool:
    """Random play seldom lasts long enough to meet a time limit, so the code is asked."""
    steps = [vars(base)["step"] for base in type(wrapper).__mro__ if base is not gym.Env and "step" in vars(base)]
    try:
        return not all(_hands_on_endings(ast.parse(textwrap.dedent(inspect.getsource(step)))) for step in steps)
    except (OSError, TypeError, SyntaxError):
        return True


def _hands_on_endings(step: ast.AST) -> bool:
    """Whether a `step` method returns terminated and truncated just as the step beneath it gave them."""
    nodes = list(ast.walk(step))
    assigned = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    received = [_endings(node.targets[0]) for node in nodes if isinstance(node, ast.Assign) and _is_step(node.value)]
    untouched = [names for names in received if names and all(assigned.count(name) == 1 for name in names)]
    returned = [node.value for node in nodes if isinstance(node, ast.Return)]
    return all(_is_step(value) or _endings(value) in untouched for value in returned)


def _is_step(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func).endswith(".step")


def _endings(node: ast.AST | None) -> list[str]:
    is_whole_step = isinstance(node, ast.Tuple) and len(node.elts) == 5
    return [ast.unparse(part) for part in node.elts[_ENDINGS]] if is_whole_step else []  # type: ignore[union-attr]

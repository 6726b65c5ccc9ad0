"""Opening a game before any training, to check it and to learn its spaces and how well its frames compress."""

from contextlib import closing
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np

from arcadelab.agents.replay.frames import compress
from arcadelab.agents.task import Task
from arcadelab.envs.batch import GameBatch
from arcadelab.envs.outside.checking import checked
from arcadelab.envs.registry import GAMES, make_batch
from arcadelab.envs.settings import GameSettings
from arcadelab.envs.wrappers.aids import are_training_aids
from arcadelab.errors import InputError
from arcadelab.masks import legal_sample
from arcadelab.study.game_entries import ResolvedGame, allow_project_imports

_SAMPLED_STEPS = 32


@dataclass(frozen=True)
class Probe:
    task: Task
    bytes_per_frame: float | None  # compressed, for images
    spec: Any  # of an id that this process registered, which a worker would not know
    definitions: tuple[type, ...]  # see GameBatch.definitions
    settings: GameSettings  # the game's, with what the check of an outside game settled
    training_aids: frozenset[str]  # its settings', and `wrappers` where those leave the game as it is
    kind: str

    def first_sight(self) -> tuple[np.ndarray, np.ndarray | None]:
        """An observation and its mask, to try an agent on."""
        if self.kind in GAMES and not self.task.has_masks:  # playing it would compile it
            return np.zeros(self.task.observation_space.shape, self.task.observation_space.dtype), None
        with closing(make_batch(self.kind, self.settings, 1)) as batch:
            return batch.start(0, 0), batch.action_masks(0)


def task_of(batch: GameBatch, settings: GameSettings) -> Task:
    space: Any = batch.observation_space
    return Task(
        space,
        batch.action_space,
        settings.layout() if batch.has_its_layout else None,
        settings.channels_per_frame() if batch.has_its_layout else None,
        batch.raw_observation_space,
        getattr(settings, "scale_images", True),
        batch.first_action,
        batch.has_masks,
    )


def probe(game: ResolvedGame) -> Probe:
    if ":" in game.kind or game.settings.wrappers:
        allow_project_imports()
    try:
        settings = checked(game.kind, game.settings)
        aids = settings.training_aids
        if settings.wrappers and are_training_aids(game.kind, settings):
            aids |= {"wrappers"}
        with closing(make_batch(game.kind, settings, 1)) as batch:
            task, definitions = task_of(batch, settings), tuple(batch.definitions())
            bytes_per_frame = _bytes_per_frame(batch, settings, task) if task.has_images else None
    except InputError as error:
        raise InputError(f"{game.source}: {error}") from None
    except Exception as error:
        raise InputError(f"{game.source}: '{game.kind}' raised {type(error).__name__}: {error}") from error
    return Probe(task, bytes_per_frame, gym.registry.get(game.kind), definitions, settings, aids, game.kind)


def _bytes_per_frame(batch: GameBatch, settings: GameSettings, task: Task) -> float:
    channels, height, width = task.observation_space.shape
    channels = task.channels_per_frame or channels
    if settings.bytes_per_row is not None:  # playing a built-in game would compile it
        return settings.bytes_per_row * channels * height * max(1, width / 84)
    batch.action_space.seed(0)
    batch.start(0, 0)
    sizes = []
    for _ in range(_SAMPLED_STEPS):
        step = batch.step(np.array([legal_sample(batch.action_space, batch.action_masks(0))]), np.ones(1, bool))
        sizes.append(len(compress(step.observations[0, -channels:].tobytes())))
        if step.terminated[0] or step.truncated[0]:
            break
    return float(np.mean(sizes))

"""Opening a game once before any training, to learn its spaces and how well its frames compress."""

from contextlib import closing
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np

from arcadelab.agents.replay.frames import compress
from arcadelab.agents.task import Task
from arcadelab.envs.batch import GameBatch
from arcadelab.envs.registry import GAMES, make_batch
from arcadelab.envs.settings import GameSettings
from arcadelab.errors import InputError
from arcadelab.study.game_entries import Game, allow_project_imports

_SAMPLED_STEPS = 32


@dataclass(frozen=True)
class Probe:
    task: Task
    bytes_per_frame: float | None  # compressed, for images
    spec: Any  # of an id that this process registered, which a worker would not know
    definitions: tuple[type, ...]  # see GameBatch.definitions


def task_of(batch: GameBatch, settings: GameSettings) -> Task:
    space: Any = batch.observation_space
    return Task(space, batch.action_space, settings.layout(), settings.channels_per_frame())


def probe(game: Game) -> Probe:
    if ":" in game.kind:
        allow_project_imports()
    try:
        with closing(make_batch(game.kind, game.settings, 1)) as batch:
            task, definitions = task_of(batch, game.settings), tuple(batch.definitions())
            # Playing a built-in game also compiles it, once for all workers.
            frames = _sample_frames(batch, task) if task.has_images or game.kind in GAMES else []
    except InputError as error:
        raise InputError(f"{game.source}: {error}") from None
    except Exception as error:
        raise InputError(f"{game.source}: '{game.kind}' raised {type(error).__name__}: {error}") from error
    sizes = [len(compress(frame)) for frame in frames]
    return Probe(task, float(np.mean(sizes)) if task.has_images else None, gym.registry.get(game.kind), definitions)


def _sample_frames(batch: GameBatch, task: Task) -> list[bytes]:
    batch.action_space.seed(0)
    batch.start(0, 0)
    frames = []
    for _ in range(_SAMPLED_STEPS):
        step = batch.step(np.array([batch.action_space.sample()]), np.ones(1, bool))
        frames.append(step.observations[0, -(task.channels_per_frame or len(step.observations[0])) :].tobytes())
        if step.terminated[0] or step.truncated[0]:
            break
    return frames

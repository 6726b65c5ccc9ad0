"""A person plays a game with the keyboard."""

import secrets
from contextlib import closing
from itertools import chain

import numpy as np

from arcadelab.envs.batch import GameBatch
from arcadelab.envs.display.window import QUIT_KEY, Window, require_display
from arcadelab.envs.registry import make_batch
from arcadelab.envs.settings import GameSettings
from arcadelab.errors import InputError

_RESTART_KEY = "r"


def _action(bindings: dict[tuple[str, ...], int], down: list[str]) -> int:
    """The binding that matches the most keys; between equals, the one pressed last."""
    matches = [names for names in bindings if names and set(names) <= set(down)]
    if not matches:
        return 0
    return bindings[max(matches, key=lambda names: (len(names), sorted(map(down.index, names), reverse=True)))]


def play(game: str, settings: GameSettings) -> None:
    """Let a person play until they close the window."""
    settings = settings.for_people().without_wrappers()  # the keys are those of the game's own actions
    if not settings.keys:
        raise InputError(f"'{game}' has no keyboard controls. Play one of the built-in games.")
    require_display()  # before the game is compiled
    with (
        closing(make_batch(game, settings, 1, draw=True)) as batch,
        closing(Window(f"arcadelab: {game}", batch.steps_per_second)) as window,
    ):
        while window.is_open:
            _play_until_restart(batch, settings.keys, window)


def _play_until_restart(batch: GameBatch, bindings: dict[tuple[str, ...], int], window: Window) -> None:
    controls = dict.fromkeys(chain.from_iterable(bindings))
    help_line = f"{', '.join(controls)}   |   {_RESTART_KEY}: restart   |   {QUIT_KEY}: quit"
    batch.start(0, secrets.randbits(63))
    started = over = False
    status = "Press one of the game's keys to start"
    while window.is_open:
        picture = batch.picture(0)
        if picture is None:
            raise InputError("this game cannot be drawn, so it cannot be played.")
        window.draw(picture, [status, help_line])
        down = window.keys()
        if started and _RESTART_KEY in down:
            return
        started = started or (_RESTART_KEY not in down and any(name in controls for name in down))
        if started and not over:
            step = batch.step(np.array([_action(bindings, down)]), np.ones(1, dtype=bool))
            over = bool(step.terminated[0] or step.truncated[0])
            status = f"Score {batch.scores()[0]:,.0f}"
            if over:
                status += "   |   You won!" if batch.success(0) else "   |   Game over"

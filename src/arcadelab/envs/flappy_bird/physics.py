"""One frame of Flappy Bird, under either set of rules. Lengths are in pixels, and y grows downward.

flappy-bird-gymnasium puts its ground at 404.48 and returns pipes at 397.6. It tests for crashes in whole pixels, so
404 and 397 give the same games.
"""

from typing import Any

import numpy as np
from numba import njit

from arcadelab.envs.random_stream import STREAM_FIELD, integer, seed_stream

WIDTH, HEIGHT, GROUND = 288, 512, 404
BIRD_X, BIRD_WIDTH, BIRD_HEIGHT = 57, 34, 24
PIPE_WIDTH, GAP = 52, 100

_START_Y = 244
_FLAP_VELOCITY, _MAX_VELOCITY = -9, 10
_NO_FLAP_ABOVE = -2 * BIRD_HEIGHT
_PIPE_SPEED, _PIPE_SPACING = 4, 144
_PIPES = 3
_RETURN_X = 397
_ORIGINAL_FIRST_X, _ORIGINAL_RETURN_X = 488, 298
_HAND_OVER_DISTANCE = 20 * _PIPE_SPEED
_SCRIPT_CLEARANCE = 15  # more than one frame's fall, and low enough that a flap stays inside the gap

# A game is one record. The original rules keep two or three pipes, so the place of a third can be empty.
PIPE = np.dtype([("x", "i8"), ("gap_top", "i8"), ("present", "?")], align=True)
GAME = np.dtype(
    [
        STREAM_FIELD,
        ("pipes", PIPE, (_PIPES,)),
        ("y", "i8"),
        ("velocity", "i8"),
        ("score", "i8"),
        ("frames", "i8"),
        ("button_down", "?"),
        ("original", "?"),
    ],
    align=True,
)
Record = Any


@njit(cache=True)
def begin(game: Record, seed: int, original: bool) -> None:
    seed_stream(game.stream, seed)
    game.y, game.velocity, game.score, game.frames = _START_Y, _FLAP_VELOCITY, 0, 0
    game.button_down, game.original = False, original
    for number in range(_PIPES):
        _place(game, game.pipes[number], (_ORIGINAL_FIRST_X if original else WIDTH) + number * _PIPE_SPACING)
    game.pipes[-1].present = not original


@njit(cache=True)
def advance(game: Record, flap: bool) -> tuple[float, bool]:
    """Returns the frame's reward and whether the bird crashed."""
    flapped = flap and game.y > _NO_FLAP_ABOVE
    if flapped:
        game.velocity = _FLAP_VELOCITY
    if game.original and _crashed(game):
        return 1.0, True
    scored = _passing_a_pipe(game)
    game.score += scored
    game.frames += 1
    if not flapped:
        game.velocity = min(game.velocity + 1, _MAX_VELOCITY)
    game.y = min(game.y + game.velocity, GROUND - BIRD_HEIGHT)
    _move_pipes(game)
    if game.original:
        return 1.0, False
    if _crashed(game):
        return -1.0, True
    return -0.5 if game.y < 0 else 1.0 if scored else 0.1, False


@njit(cache=True)
def fly_head_start(game: Record) -> None:
    first = game.pipes[0]
    while first.x - (BIRD_X + BIRD_WIDTH) > _HAND_OVER_DISTANCE:
        advance(game, game.y + BIRD_HEIGHT > first.gap_top + GAP - _SCRIPT_CLEARANCE)


@njit(cache=True)
def distance_from_middle(game: Record) -> float:
    """0 with the bird's centre halfway up the sky, and 1 with it at the top or on the ground."""
    return abs(game.y + BIRD_HEIGHT / 2 - GROUND / 2) / (GROUND / 2)


@njit(cache=True)
def _place(game: Record, pipe: Record, x: int) -> None:
    pipe.x, pipe.present = x, True
    pipe.gap_top = integer(game.stream, 80, 222) if game.original else 100 + 10 * integer(game.stream, 0, 8)


@njit(cache=True)
def _move_pipes(game: Record) -> None:
    for pipe in game.pipes:
        pipe.x -= _PIPE_SPEED
    for number, pipe in enumerate(game.pipes):
        if not game.original:
            if pipe.x < -PIPE_WIDTH:
                _place(game, pipe, _RETURN_X)
        elif pipe.present:
            if 0 < pipe.x <= _PIPE_SPEED:
                _place(game, game.pipes[(number + 2) % _PIPES], _ORIGINAL_RETURN_X)
            pipe.present = pipe.x >= -PIPE_WIDTH


@njit(cache=True)
def _passing_a_pipe(game: Record) -> bool:
    passing = False
    for pipe in game.pipes:
        past_its_centre = BIRD_X + BIRD_WIDTH // 2 - (pipe.x + PIPE_WIDTH // 2)
        passing |= pipe.present and 0 <= past_its_centre < _PIPE_SPEED
    return passing


@njit(cache=True)
def _crashed(game: Record) -> bool:
    for pipe in game.pipes:
        level_with_it = pipe.present and BIRD_X - PIPE_WIDTH < pipe.x < BIRD_X + BIRD_WIDTH
        if level_with_it and not pipe.gap_top <= game.y <= pipe.gap_top + GAP - BIRD_HEIGHT:
            return True
    return game.y + BIRD_HEIGHT >= GROUND

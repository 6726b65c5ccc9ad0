"""Flappy Bird as people see it: the agent's scene, with decoration and the score."""

import cv2
import numpy as np

from arcadelab.envs.flappy_bird.frames import BIRD, COLOURS, EARTH, PIPE, SKY
from arcadelab.envs.flappy_bird.physics import (
    BIRD_HEIGHT,
    BIRD_WIDTH,
    BIRD_X,
    GAP,
    GROUND,
    HEIGHT,
    PIPE_WIDTH,
    WIDTH,
    Record,
)

_STARS = [(number * 97 % WIDTH, number * number * 53 % (GROUND - 90)) for number in range(1, 30)]
_HILLS = [(40, 90, 60), (170, 110, 85), (280, 70, 45)]  # centre, half the width, height
_WHITE, _INK, _BEAK = (255, 255, 255), (10, 12, 30), (245, 130, 50)
_COLLAR, _STRIPE = 14, 24


def _colour(part: int, brightness: float = 1.0) -> list[float]:
    return [min(level * brightness, 255) for level in COLOURS[part].tolist()]


def draw(game: Record) -> np.ndarray:
    screen = np.empty((HEIGHT, WIDTH, 3), dtype=np.uint8)
    _box(screen, 0, HEIGHT, 0, WIDTH, _colour(SKY))
    for star in _STARS:
        cv2.circle(screen, star, 1, _colour(SKY, 4), cv2.FILLED)
    for centre, half_width, height in _HILLS:
        cv2.ellipse(screen, (centre, GROUND), (half_width, height), 0, 180, 360, _colour(SKY, 1.5), cv2.FILLED)
    for pipe in game["pipes"][game["pipes"]["present"]]:
        _draw_pipe(screen, int(pipe["x"]), int(pipe["gap_top"]))
    _box(screen, GROUND, HEIGHT, 0, WIDTH, _colour(EARTH))
    for x in range(-4 * int(game["frames"]) % _STRIPE - _STRIPE, WIDTH, _STRIPE):
        _box(screen, GROUND, GROUND + 8, x, x + _STRIPE // 2, _colour(EARTH, 1.4))
    _draw_bird(screen, int(game["y"]), rising=game["velocity"] < 0)
    cv2.putText(screen, str(game["score"]), (12, HEIGHT - 36), cv2.FONT_HERSHEY_DUPLEX, 1.3, _WHITE, 2, cv2.LINE_AA)
    return screen


def _box(screen: np.ndarray, top: int, bottom: int, left: int, right: int, colour: list[float]) -> None:
    cv2.rectangle(screen, (left, top), (right - 1, bottom - 1), colour, cv2.FILLED)


def _draw_pipe(screen: np.ndarray, x: int, gap_top: int) -> None:
    for top, bottom, collar in (0, gap_top, gap_top - _COLLAR), (gap_top + GAP, GROUND, gap_top + GAP):
        _box(screen, top, bottom, x, x + PIPE_WIDTH, _colour(PIPE))
        _box(screen, top, bottom, x + 7, x + 13, _colour(PIPE, 1.25))
        _box(screen, collar, collar + _COLLAR, x, x + PIPE_WIDTH, _colour(PIPE, 0.75))


def _draw_bird(screen: np.ndarray, y: int, *, rising: bool) -> None:
    x, middle = BIRD_X, y + BIRD_HEIGHT // 2
    tail = [(x, middle - 8), (x + 10, middle), (x, middle + 4)]
    beak = [(x + 26, middle - 4), (x + BIRD_WIDTH, middle), (x + 26, middle + 4)]
    wing = [(x + 8, middle), (x + 20, middle), (x + 9, middle + (10 if rising else -10))]
    cv2.ellipse(screen, (x + 16, middle), (13, 11), 0, 0, 360, _colour(BIRD), cv2.FILLED, cv2.LINE_AA)
    for corners, colour in (tail, _colour(BIRD)), (beak, _BEAK), (wing, _colour(BIRD, 0.7)):
        cv2.fillConvexPoly(screen, np.array(corners, dtype=np.int32), colour, cv2.LINE_AA)
    cv2.circle(screen, (x + 22, middle - 4), 2, _INK, cv2.FILLED, cv2.LINE_AA)

"""The game's sprites, as flat polygons that can be drawn at any scale."""

from typing import NamedTuple

import numpy as np

from arcadelab.envs.space_survival import rules

Colour = tuple[int, int, int]
Layer = tuple[Colour, np.ndarray]  # the corners are rows of x and y, in field pixels from the sprite's top left

WHITE, STEEL, NAVY = (240, 246, 255), (150, 170, 205), (20, 40, 84)
CYAN, GREEN, GOLD, ORANGE, RED = (84, 214, 255), (84, 226, 150), (255, 208, 84), (255, 132, 56), (255, 84, 96)

_STONES = ((196, 176, 160), (172, 160, 176), (190, 150, 124), (148, 146, 168), (166, 136, 122))  # by kind of rock
_TOWARD_LIGHT = np.array([-0.6, -0.8])


class Sprite(NamedTuple):
    width: int
    height: int
    layers: list[Layer]  # from back to front


def _mirrored(width: int, *left_half: tuple[float, float]) -> np.ndarray:
    return np.array([*left_half, *[(width - x, y) for x, y in reversed(left_half)]])


def _pair(width: int, colour: Colour, *corners: tuple[float, float]) -> list[Layer]:
    return [(colour, np.array(corners)), (colour, np.array([(width - x, y) for x, y in corners]))]


def _ring(angles: np.ndarray) -> np.ndarray:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _lit(stone: Colour, brightness: float) -> Colour:
    red, green, blue = (min(255, round(level * brightness)) for level in stone)
    return red, green, blue


def _rock(kind: int) -> Sprite:
    """An uneven plateau, sloping facets that face toward or away from the light, and craters."""
    width, height, radius = rules.ROCK_KINDS[kind]
    chance, stone, corners = np.random.RandomState(kind), _STONES[kind], 7 + radius // 5  # a stream that never changes
    rim = _ring((np.arange(corners) + chance.uniform(-0.3, 0.3, corners)) * 2 * np.pi / corners)
    rim *= chance.uniform(0.86, 1, (corners, 1))
    plateau = rim * chance.uniform(0.58, 0.76, (corners, 1)) + 0.08 * _TOWARD_LIGHT
    shapes = [(0.85, rim)]
    for corner in range(corners):
        facing = (rim[corner - 1] + rim[corner]) / 2 @ _TOWARD_LIGHT
        shapes.append((0.8 + 0.38 * facing, np.array([rim[corner - 1], rim[corner], *plateau[[corner, corner - 1]]])))
    bowl = _ring(np.arange(9) * 2 * np.pi / 9 + kind)
    for place, size in zip(_ring(kind + np.array([0, 2.2, 4.1])), (0.19, 0.13, 0.09)[: radius // 7], strict=False):
        centre = 0.3 * place + 0.08 * _TOWARD_LIGHT
        shapes += [(0.55, centre + size * bowl), (0.72, centre + size * (0.76 * bowl - 0.2 * _TOWARD_LIGHT))]
    stretch = (width, height) / np.ptp(rim, axis=0)  # to fill the box
    return Sprite(width, height, [(_lit(stone, light), (shape - rim.min(0)) * stretch) for light, shape in shapes])


def _ship(twin_gun: bool) -> Sprite:
    width = rules.SHIP_WIDTH
    layers = [
        (STEEL, _mirrored(width, (10, 6), (1, 14), (1, 18), (8, 15.5))),
        *_pair(width, GOLD if twin_gun else CYAN, (1.5, 3 if twin_gun else 10), (3, 12), (3, 19), (0, 19), (0, 12)),
        (WHITE, _mirrored(width, (12.5, 0), (9.5, 6), (8, 15), (10, 19))),
        (NAVY, _mirrored(width, (12.5, 4.5), (10.7, 9), (11.3, 12.5))),
    ]
    return Sprite(width, rules.SHIP_HEIGHT, layers)


def _bullet() -> Sprite:
    width, height = rules.BULLET_WIDTH, rules.BULLET_HEIGHT
    layers = [
        (colour, _mirrored(width, (width / 2, inset), (inset, 9), (width / 2, height - 6 * inset)))
        for colour, inset in (((36, 116, 226), 0), (CYAN, 2), (WHITE, 4))
    ]
    return Sprite(width, height, layers)


def _shield() -> Sprite:
    width, height = rules.POWER_UP_SIZES[rules.SHIELD]
    outline = _mirrored(width, (10, 0), (0, 3), (1.5, 13), (10, 20))
    cross = _mirrored(width, (8.3, 4), (8.3, 7.5), (4.8, 7.5), (4.8, 10.9), (8.3, 10.9), (8.3, 14.4))
    return Sprite(width, height, [(GREEN, outline), (NAVY, cross)])


def _gun() -> Sprite:
    width, height = rules.POWER_UP_SIZES[rules.GUN]
    chevron = _mirrored(width, (9, 0), (0, 8), (0, 14), (9, 6))
    return Sprite(width, height, [(GOLD, chevron), (GOLD, chevron + np.array([0, 11]))])


ROCKS = [_rock(kind) for kind in range(len(rules.ROCK_KINDS))]
POWER_UPS = [_shield(), _gun()]
SHIPS = [_ship(twin_gun=False), _ship(twin_gun=True)]
BULLET = _bullet()

"""The game as a pixel agent sees it: the sprites and two gauges on black, compiled, as palette codes.

Numba keys its cache on this file alone. The art is passed in, so that changing it needs no new compilation.
"""

from typing import Any

import cv2
import numpy as np
from numba import njit

from arcadelab.envs.space_survival import art, rules

_SPRITES = [*art.ROCKS, *art.POWER_UPS, *art.SHIPS, art.BULLET]
_FIRST_POWER_UP = len(art.ROCKS)
_FIRST_SHIP = _FIRST_POWER_UP + len(art.POWER_UPS)
_BULLET = _FIRST_SHIP + len(art.SHIPS)

# The gauges share the strip below the ship: health on the left half, the gun's reload on the right.
_GAUGE_TOP, _GAUGE_LENGTH = rules.FIELD_HEIGHT - 7, 120
_SPACE, _HEALTH, _RELOADING, _LOADED = range(4)
_COLOURS = [(0, 0, 0), art.GREEN, art.STEEL, art.WHITE]
_COLOURS += sorted({colour for sprite in _SPRITES for colour, _ in sprite.layers} - set(_COLOURS))


def _codes(sprite: art.Sprite) -> np.ndarray:
    codes, fraction_bits = np.zeros((sprite.height, sprite.width), np.uint8), 4
    for colour, corners in sprite.layers:
        # OpenCV puts whole numbers at the pixels' centres.
        points = np.rint((corners - 0.5) * 2**fraction_bits).astype(np.int32)
        cv2.fillPoly(codes, [points], (_COLOURS.index(colour),), shift=fraction_bits)
    return codes


def _sheet() -> np.ndarray:
    sheet = np.zeros((len(_SPRITES), *np.max([(s.height, s.width) for s in _SPRITES], axis=0)), np.uint8)
    for page, sprite in zip(sheet, _SPRITES, strict=True):
        page[: sprite.height, : sprite.width] = _codes(sprite)
    return sheet


PALETTE = np.array(_COLOURS, np.uint8)
SHEET = _sheet()  # a page per sprite, which lies in its top left corner


@njit(cache=True)
def paint(games: np.ndarray, index: int, sheet: np.ndarray, screen: np.ndarray) -> None:
    """Overwrite `screen`, which has the size of the field."""
    game = games[index]
    screen.fill(_SPACE)
    for bullet in game.bullets[: game.bullet_count]:
        _stamp(sheet[_BULLET], bullet.left, bullet.top, rules.BULLET_WIDTH, rules.BULLET_HEIGHT, screen)
    for rock in game.rocks[: game.rock_count]:
        _stamp(sheet[rock.kind], rock.left, rock.top, rock.width, rock.height, screen)
    for item in game.power_ups[: game.power_up_count]:
        _stamp(sheet[_FIRST_POWER_UP + item.kind], item.left, item.top, item.width, item.height, screen)
    ship = sheet[_FIRST_SHIP + (game.gun_level > 1)]
    _stamp(ship, game.ship_left, rules.SHIP_TOP, rules.SHIP_WIDTH, rules.SHIP_HEIGHT, screen)
    _paint_gauges(game, screen[_GAUGE_TOP:])


@njit(cache=True)
def _stamp(page: np.ndarray, left: int, top: int, width: int, height: int, screen: np.ndarray) -> None:
    first, last = max(0, -left), min(width, rules.FIELD_WIDTH - left)
    for y in range(max(0, -top), min(height, rules.FIELD_HEIGHT - top)):
        codes, line = page[y, first:], screen[top + y, left + first :]
        for x in range(last - first):
            line[x] = line[x] if codes[x] == _SPACE else codes[x]


@njit(cache=True)
def _paint_gauges(game: Any, strip: np.ndarray) -> None:
    strip[:, : _GAUGE_LENGTH * max(0, game.health) // rules.FULL_HEALTH] = _HEALTH
    # The reload clock runs whether or not the gun is loaded, so length shows the clock and colour the gun.
    length = _GAUGE_LENGTH * (game.reload_phase + 1) // rules.RELOAD_FRAMES
    strip[:, rules.FIELD_WIDTH - length :] = _LOADED if game.loaded else _RELOADING

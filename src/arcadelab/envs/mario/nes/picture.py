"""The screen of the frame just played, as codes of the console's 64 colours."""

import numpy as np
from numba import njit

from arcadelab.envs.mario.nes import machine
from arcadelab.envs.mario.nes.machine import Machine

HEIGHT, WIDTH = 224, 240
_BORDER = 8  # on each side, which televisions hid and stable-retro cuts off
_SPRITES_PER_LINE = 8
_BEHIND, _MIRRORED, _UPSIDE_DOWN = 0x20, 0x40, 0x80
_SOLID, _TAKEN = 0x40, 0x80  # marks on a colour code: the background is not clear here, and a sprite is here
_ONES = np.uint64(0x0101010101010101)

# As stable-retro shows them.
_RGB = """
    707470 201888 0000a8 400098 880070 a80010 a00000 780800 402c00 004400 005000 003c10 183c58 000000 000000 000000
    b8bcb8 0070e8 2038e8 8000f0 b800b8 e00058 d82800 c84c08 887000 009400 00a800 009038 008088 000000 000000 000000
    f8fcf8 38bcf8 5894f8 4088f8 f078f8 f874b0 f87460 f89838 f0bc38 80d010 48dc48 58f898 00e8d8 787878 000000 000000
    f8fcf8 a8e4f8 c0d4f8 d0c8f8 f8c4f8 f8c4d8 f8bcb0 f8d8a8 f8e4a0 e0fca0 a8f0b8 b0fcc8 98fcf0 c0c4c0 000000 000000
"""
COLOURS = np.frombuffer(bytes.fromhex(_RGB), np.uint8).reshape(64, 3)


def unpack(tiles: np.ndarray) -> np.ndarray:
    """From two planes of bits to 512 tiles x 8 x 8 pixels, each 0 (clear) to 3."""
    planes = np.unpackbits(tiles.reshape(512, 2, 8, 1), axis=-1)
    pixels: np.ndarray = planes[:, 0] | planes[:, 1] << 1
    return pixels


@njit(cache=True)
def draw(machines: np.ndarray, pixels: np.ndarray, screen: np.ndarray) -> None:
    nes = machines[0]
    canvas = np.empty((HEIGHT, 256 + 8), dtype=np.uint8)  # each row begins at the edge of a tile
    _draw_background(nes, pixels.view(np.uint64), canvas.view(np.uint64))
    _draw_sprites(nes, pixels, canvas)
    for row in range(HEIGHT):
        codes, marked = screen[row], canvas[row, _BORDER + (nes.scroll_of_line[row + _BORDER] & 7) :]
        for x in range(WIDTH):
            codes[x] = marked[x] & ~(_SOLID | _TAKEN)


@njit(cache=True)
def _draw_background(nes: Machine, strips: np.ndarray, canvas: np.ndarray) -> None:
    """Eight pixels at a time: a strip whose bytes are 0 or 1, times a colour, has that colour where it had 1."""
    bank, sky = 256 if nes.control & machine.BACKGROUND_BANK else 0, np.uint64(nes.palettes[0])
    for row in range(HEIGHT):
        line = row + _BORDER
        shown = _ONES if nes.mask_of_line[line] & machine.SHOWS_BACKGROUND else np.uint64(0)
        for place in range(canvas.shape[1]):
            across = (nes.scroll_of_line[line] >> 3) + place
            page, column = (across & 32) << 5, across & 31
            strip = strips[bank + nes.names[page + (line >> 3 << 5) + column], line & 7, 0]
            low, high = strip & shown, strip >> 1 & shown
            eight = (_ONES ^ (low | high)) * sky
            if strip:
                palette = nes.names[page + 960 + (line >> 5 << 3) + (column >> 2)] >> (line >> 2 & 4 | column & 2) & 3
                for pixel, where in enumerate((low & ~high, high & ~low, low & high)):
                    eight |= where * np.uint64(nes.palettes[4 * palette + pixel + 1] | _SOLID)
            canvas[row, place] = eight


@njit(cache=True)
def _draw_sprites(nes: Machine, pixels: np.ndarray, canvas: np.ndarray) -> None:
    """The first sprite on a pixel takes it, even from behind the background."""
    bank, drawn = 256 if nes.control & machine.SPRITE_BANK else 0, np.zeros(HEIGHT, np.uint8)
    for first in range(0, 256, 4):
        top = nes.sprites[first] + 1 - _BORDER
        tile, looks, left = bank + nes.sprites[first + 1], nes.sprites[first + 2], nes.sprites[first + 3]
        for row in range(max(top, 0), min(top + 8, HEIGHT)):
            drawn[row] += 1
            if drawn[row] > _SPRITES_PER_LINE or not nes.mask_of_line[row + _BORDER] & machine.SHOWS_SPRITES:
                continue
            y = 7 - (row - top) if looks & _UPSIDE_DOWN else row - top
            for x in range(min(8, 256 - left)):
                pixel = pixels[tile, y, 7 - x if looks & _MIRRORED else x]
                column = left + x + (nes.scroll_of_line[row + _BORDER] & 7)
                under = canvas[row, column]
                if pixel and not under & _TAKEN:
                    is_hidden = looks & _BEHIND and under & _SOLID
                    canvas[row, column] = _TAKEN | (under if is_hidden else nes.palettes[16 | (looks & 3) << 2 | pixel])

"""The screen of the frame just played, as codes of the console's 64 colours."""

import numpy as np
from numba import njit

from arcadelab.envs.mario.nes import machine
from arcadelab.envs.mario.nes.machine import Machine

HEIGHT, WIDTH = 224, 240
_BORDER = 8  # on each side, which televisions hid and stable-retro cuts off
_SPRITES_PER_LINE = 8
_BEHIND, _MIRRORED, _UPSIDE_DOWN = 0x20, 0x40, 0x80
_TAKEN = 0x20  # marks a slot that a sprite has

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
    colours = nes.palettes.copy()
    colours[::4] = colours[0]
    slots = np.empty(256 + 8, dtype=np.uint8)  # into `colours`, for one line that begins at a tile's edge
    for row in range(HEIGHT):
        line = row + _BORDER
        slots[:] = 0
        shown = slots[nes.scroll_of_line[line] & 7 :]
        if nes.mask_of_line[line] & machine.SHOWS_BACKGROUND:
            _draw_background(nes, pixels, line, slots)
        if nes.mask_of_line[line] & machine.SHOWS_SPRITES:
            _draw_sprites(nes, pixels, line, shown)
        codes, shown = screen[row], shown[_BORDER:]
        for x in range(WIDTH):
            codes[x] = colours[shown[x] & 31]


@njit(cache=True)
def _draw_background(nes: Machine, pixels: np.ndarray, line: int, slots: np.ndarray) -> None:
    bank = 256 if nes.control & machine.BACKGROUND_BANK else 0
    strips, eight_slots = pixels.reshape(-1).view(np.uint64), slots.view(np.uint64)
    for place in range(len(eight_slots)):
        across = (nes.scroll_of_line[line] >> 3) + place
        page, column = (across & 32) << 5, across & 31
        tile = nes.names[page + (line >> 3 << 5) + column]
        palette = nes.names[page + 960 + (line >> 5 << 3) + (column >> 2)] >> (line >> 2 & 4 | column & 2) & 3
        eight_slots[place] = strips[(bank + tile) * 8 + (line & 7)] | np.uint64(palette * 0x0404040404040404)


@njit(cache=True)
def _draw_sprites(nes: Machine, pixels: np.ndarray, line: int, slots: np.ndarray) -> None:
    """The first sprite on a pixel takes it, even from behind the background."""
    bank, drawn = 256 if nes.control & machine.SPRITE_BANK else 0, 0
    for first in range(0, 256, 4):
        row = line - 1 - nes.sprites[first]
        if 0 <= row < 8 and drawn < _SPRITES_PER_LINE:
            drawn += 1
            tile, looks, left = nes.sprites[first + 1], nes.sprites[first + 2], nes.sprites[first + 3]
            strip = pixels[bank + tile, 7 - row if looks & _UPSIDE_DOWN else row]
            for column in range(min(8, 256 - left)):
                pixel, under = strip[7 - column if looks & _MIRRORED else column], slots[left + column]
                if pixel and not under & _TAKEN:
                    is_hidden = looks & _BEHIND and under & 3
                    slots[left + column] = _TAKEN | (under if is_hidden else 16 | (looks & 3) << 2 | pixel)

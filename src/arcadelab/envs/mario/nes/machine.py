"""The console's state, and what the processor finds at each address."""

from typing import Any

import numpy as np
from numba import njit

Machine = Any  # one record of MACHINE

# Time is in the picture chip's dots, from the end of one picture to the end of the next.
DOTS_PER_CYCLE, DOTS_PER_LINE, LINES = 3, 341, 240
BLANK_BEGINS, BLANK_ENDS, PICTURE_BEGINS, FRAME_ENDS = (line * DOTS_PER_LINE for line in (1, 21, 22, 262))

# Bits of the picture chip's control, mask and status.
ACROSS, DOWNWARDS, SPRITE_BANK, BACKGROUND_BANK, INTERRUPTS = 0x01, 0x04, 0x08, 0x10, 0x80
SHOWS_BACKGROUND, SHOWS_SPRITES = 0x08, 0x10
HIT, IN_BLANK = 0x40, 0x80

_CONTROL, _MASK, _STATUS, _SCROLL, _ADDRESS, _DATA = 0, 1, 2, 5, 6, 7
_COPY_SPRITES, _FIRST_PAD = 0x4014, 0x4016
_COPY_CYCLES = 512
_SCROLL_IS_TAKEN = 257  # the dot of a line at which the next line's scroll is fixed
# The game waits for its first sprite to touch the coin in the status line, this far from the sprite's corner.
# It decides whether a crowded frame runs late, and the dots are fitted to stable-retro.
_HIT_OFFSET = 6 * DOTS_PER_LINE - 30

MACHINE = np.dtype(
    [
        *((register, "i8") for register in ("pc", "a", "x", "y", "stack", "flags", "dot", "frame")),
        *((port, "i8") for port in ("control", "mask", "status", "scroll", "address", "second_write", "fetched")),
        ("buttons", "i8"),
        ("unread_buttons", "i8"),
        ("ram", "u1", 2048),
        ("names", "u1", 2048),  # two screens of tile numbers side by side, each followed by its tiles' palettes
        ("sprites", "u1", 256),
        ("palettes", "u1", 32),
        ("scroll_of_line", "u2", LINES),
        ("mask_of_line", "u1", LINES),
    ]
)


@njit(cache=True)
def read_port(nes: Machine, tiles: np.ndarray, address: int, dot: int) -> int:
    if address == _FIRST_PAD:
        pressed: int = nes.unread_buttons & 1
        nes.unread_buttons >>= 1
        return 0x40 | pressed
    if address >= 0x4000:
        return 0x40
    value: int = 0
    if address & 7 == _STATUS:
        hit = PICTURE_BEGINS + nes.sprites[0] * DOTS_PER_LINE + nes.sprites[3] + _HIT_OFFSET
        value = nes.status if dot < BLANK_ENDS else HIT * (dot >= hit and nes.mask & SHOWS_SPRITES != 0)
        nes.status &= ~IN_BLANK
        nes.second_write = 0
    elif address & 7 == _DATA:  # only the title screen's layout is read, from among the tiles
        value, nes.fetched = nes.fetched, tiles[nes.address & 0x1FFF]
        nes.address += 32 if nes.control & DOWNWARDS else 1
    return value


@njit(cache=True)
def write_port(nes: Machine, address: int, value: int, dot: int) -> int:
    """Returns the cycles for which the processor is held up."""
    if address == _COPY_SPRITES:
        for index in range(256):
            nes.sprites[index] = nes.ram[(value << 8 | index) & 0x7FF]
        return _COPY_CYCLES
    if address == _FIRST_PAD:
        nes.unread_buttons = nes.buttons
    elif address < 0x4000:
        _write_picture_port(nes, address & 7, value)
        if dot >= PICTURE_BEGINS:
            note_lines(nes, (dot - PICTURE_BEGINS - _SCROLL_IS_TAKEN) // DOTS_PER_LINE + 2)
    return 0


@njit(cache=True)
def _write_picture_port(nes: Machine, port: int, value: int) -> None:
    """The game never scrolls up or down, so `scroll` is the pixel at the left edge, of 512."""
    if port == _CONTROL:
        nes.control, nes.scroll = value, nes.scroll & 0xFF | (value & ACROSS) << 8
    elif port == _MASK:
        nes.mask = value
    elif port == _SCROLL:
        nes.scroll = nes.scroll if nes.second_write else nes.scroll & 0x100 | value
        nes.second_write ^= 1
    elif port == _ADDRESS:
        nes.address = (nes.address << 8 | value) & 0x3FFF
        if nes.second_write:  # the chip keeps the address and the scroll in one register
            nes.scroll = nes.scroll & 0x107 | (value & 31) << 3
        else:
            nes.scroll = nes.scroll & 0xFF | (value & 4) << 6
        nes.second_write ^= 1
    elif port == _DATA:
        if nes.address >= 0x3F00:
            nes.palettes[nes.address & (0x1F if nes.address & 3 else 0x0F)] = value & 0x3F
        elif nes.address >= 0x2000:
            nes.names[nes.address & 0x7FF] = value
        nes.address += 32 if nes.control & DOWNWARDS else 1


@njit(cache=True)
def note_lines(nes: Machine, first: int) -> None:
    """The lines from `first` down will be drawn with the present scroll and mask."""
    for line in range(first, LINES):
        nes.scroll_of_line[line], nes.mask_of_line[line] = nes.scroll, nes.mask

"""The compiled machine as a console."""

import hashlib
from functools import cache

import numpy as np

from arcadelab.envs.mario.console import Console
from arcadelab.envs.mario.nes import picture, processor
from arcadelab.envs.mario.nes.machine import MACHINE
from arcadelab.errors import InputError

_BUTTONS = ("a", "b", "select", "start", "up", "down", "left", "right")
_HEADER_BYTES, _PROGRAM_BYTES, _TILE_BYTES = 16, 32 * 1024, 8 * 1024
_TESTED_PROGRAM = "31b332f6bc338e058a7b958dca285066c405b697"  # its SHA-1


@cache
def _bits(buttons: str) -> int:
    return sum(1 << _BUTTONS.index(button) for button in buttons.split())


class CompiledConsole(Console):
    palette = picture.COLOURS

    def __init__(self, rom: bytes) -> None:
        program, tiles = np.split(np.frombuffer(rom, np.uint8, offset=_HEADER_BYTES).copy(), [_PROGRAM_BYTES])
        if hashlib.sha1(program.tobytes()).hexdigest() != _TESTED_PROGRAM or len(tiles) < _TILE_BYTES:
            raise InputError(
                "rom: the compiled emulator plays only the release in gym-super-mario-bros. "
                "For another, set 'emulator: stable-retro'."
            )
        self._program, self._tiles = program, tiles[:_TILE_BYTES]
        self._pixels = picture.unpack(self._tiles)
        self._machines = np.zeros(1, dtype=MACHINE)
        self._bytes, self._ram = self._machines.view(np.uint8), self._machines["ram"][0]
        super().__init__(rom)

    def switch_on(self) -> None:
        processor.switch_on(self._machines, self._program)

    def play(self, buttons: str) -> None:
        processor.play_frame(self._machines, self._program, self._tiles, _bits(buttons))

    def ram(self) -> bytes:
        return self._ram.tobytes()

    def write(self, address: int, value: int) -> None:
        self._ram[address] = value

    def screen(self) -> np.ndarray:
        screen = np.empty((picture.HEIGHT, picture.WIDTH), dtype=np.uint8)
        picture.draw(self._machines, self._pixels, screen)
        return screen

    def save(self) -> bytes:
        return self._bytes.tobytes()

    def load(self, state: bytes) -> None:
        self._bytes[:] = np.frombuffer(state, np.uint8)

"""The one NES emulator that stable-retro allows in a process."""

import hashlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

import numpy as np

from arcadelab.envs.mario.console import Console
from arcadelab.envs.mario.levels import FIRST_LEVEL
from arcadelab.envs.mario.rom import PIP, read_rom
from arcadelab.errors import InputError

_BUTTONS = ("b", None, "select", "start", "up", "down", "left", "right", "a")


@cache
def _mask(buttons: str) -> np.ndarray:
    return np.array([button in buttons.split() for button in _BUTTONS], dtype=np.uint8)


class RetroConsole(Console):
    _open: ClassVar["RetroConsole | None"] = None

    @classmethod
    def shared(cls, rom_path: str | None) -> "RetroConsole":
        rom = read_rom(rom_path)
        if find_spec("stable_retro") is None:
            raise InputError(
                "mario needs 'emulator: compiled' or the extra 'mario'. "
                f"Install the extra with `make mario` in a clone of arcadelab, or else {PIP} 'stable-retro>=1.0.1,<2'"
            )
        if cls._open is None:
            cls._open = cls(rom)
        if cls._open.rom_sha1 != hashlib.sha1(rom).hexdigest():
            raise InputError("rom: a process can play only one ROM, and has loaded another. Use the same one.")
        return cls._open

    def __init__(self, rom: bytes) -> None:
        import stable_retro

        with TemporaryDirectory() as folder:
            path = Path(folder) / "mario.nes"  # stable-retro picks its emulator by the suffix
            path.write_bytes(rom)
            try:
                self._emulator = stable_retro.RetroEmulator(str(path))
            except RuntimeError as error:
                raise InputError(f"rom: stable-retro cannot start it ({error}).") from error
        self._data = stable_retro.data.GameData()
        self._emulator.configure_data(self._data)
        super().__init__(rom)
        try:
            self.begin(FIRST_LEVEL)
        except InputError:
            del self._emulator, self._data  # frees the process's one place for the right ROM
            raise

    def definitions(self) -> list[type]:
        return [type(self._emulator)]

    def play(self, buttons: str) -> None:
        self._emulator.set_button_mask(_mask(buttons), 0)
        self._emulator.step()

    def ram(self) -> bytes:
        blocks = self._data.memory.blocks
        ram: bytes = blocks[0] + blocks[1024]
        return ram

    def write(self, address: int, value: int) -> None:
        self._data.memory.assign(address, "|u1", value)

    def screen(self) -> np.ndarray:
        return np.asarray(self._emulator.get_screen())

    def save(self) -> bytes:
        return bytes(self._emulator.get_state())

    def load(self, state: bytes) -> None:
        self._emulator.set_state(state)

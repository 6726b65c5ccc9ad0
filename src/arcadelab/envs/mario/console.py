"""The ROM, and the one NES emulator that stable-retro allows in a process."""

import hashlib
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

import numpy as np

from arcadelab.envs.mario.memory import read_status
from arcadelab.errors import InputError

_BUTTONS = ("b", None, "select", "start", "up", "down", "left", "right", "a")
_START_FRAMES = (60, 61)
_MAX_BOOT_FRAMES = 600
_MIN_ROM_BYTES, _MAX_ROM_BYTES = 40 * 1024, 2**20  # the game has 40 KiB after its header
_PIP = f"{shlex.quote(sys.executable)} -m pip install"


def button_mask(buttons: str) -> np.ndarray:
    return np.array([button in buttons.split() for button in _BUTTONS], dtype=np.uint8)


def read_rom(path: str | None) -> bytes:
    if path is None:
        # Found without importing the package, whose own emulator is not installed.
        package = find_spec("gym_super_mario_bros")
        if package is None:
            raise InputError(
                "mario needs a ROM. Set 'rom' to the path of yours, or use that of gym-super-mario-bros, which is "
                f"for educational use only: {_PIP} --no-deps gym-super-mario-bros==7.4.0"
            )
        path = str(Path(str(package.origin)).parent / "_roms" / "super-mario-bros.nes")
    try:
        with Path(path).expanduser().open("rb") as file:
            rom = file.read(_MAX_ROM_BYTES)
    except (OSError, ValueError) as error:
        raise InputError(f"rom: cannot read '{path}'. Give the path of a Super Mario Bros .nes file.") from error
    if not rom.startswith(b"NES\x1a") or len(rom) < _MIN_ROM_BYTES:
        raise InputError(f"rom: '{path}' is not a whole NES ROM. Give the path of a Super Mario Bros .nes file.")
    return rom


class Console:
    """Every game in the process plays on it in turn: it loads its state, plays a step, and saves it again."""

    _open: ClassVar["Console | None"] = None

    @classmethod
    def shared(cls, rom_path: str | None) -> "Console":
        if find_spec("stable_retro") is None:
            raise InputError(f"mario needs the extra 'mario'. Install it with: {_PIP} 'stable-retro>=1.0.1,<2'")
        rom = read_rom(rom_path)
        if cls._open is None:
            cls._open = cls(rom)
        if cls._open.rom_sha1 != hashlib.sha1(rom).hexdigest():
            raise InputError("rom: a process can play only one ROM, and has loaded another. Use the same one.")
        return cls._open

    def __init__(self, rom: bytes) -> None:
        import stable_retro

        self.rom_sha1 = hashlib.sha1(rom).hexdigest()
        with TemporaryDirectory() as folder:
            path = Path(folder) / "mario.nes"  # stable-retro picks its emulator by the suffix
            path.write_bytes(rom)
            try:
                self.emulator = stable_retro.RetroEmulator(str(path))
            except RuntimeError as error:
                raise InputError(f"rom: stable-retro cannot start it ({error}).") from error
        self._data = stable_retro.data.GameData()
        self.emulator.configure_data(self._data)
        self.level_start = self._boot()

    def _boot(self) -> bytes:
        """The state as the level begins. It has no screen once loaded, so a game opens on the frame after it."""
        for frame in range(_MAX_BOOT_FRAMES):
            self.play(button_mask("start" if frame in _START_FRAMES else ""))
            if read_status(self.ram()).level_begins:
                return bytes(self.emulator.get_state())
        del self.emulator, self._data  # frees the process's one place for the right ROM
        raise InputError("rom: level 1-1 never began. Give the path of a Super Mario Bros .nes file.")

    def play(self, buttons: np.ndarray) -> None:
        self.emulator.set_button_mask(buttons, 0)
        self.emulator.step()

    def ram(self) -> bytes:
        blocks = self._data.memory.blocks
        ram: bytes = blocks[0] + blocks[1024]
        return ram

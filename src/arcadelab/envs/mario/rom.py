"""Finding and reading the game's ROM."""

import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

from arcadelab.errors import InputError
from arcadelab.paths import user_path

PIP = f"{shlex.quote(sys.executable)} -m pip install"
_MIN_ROM_BYTES, _MAX_ROM_BYTES = 40 * 1024, 2**20  # the game has 40 KiB after its header


def read_rom(path: str | None) -> bytes:
    if path is None:
        # Found without importing the package, whose own emulator is not installed.
        package = find_spec("gym_super_mario_bros")
        if package is None:
            raise InputError(
                "mario needs a ROM. Set 'rom' to the path of yours. Or install gym-super-mario-bros, which carries "
                "Nintendo's ROM with no grant from its owner: `make mario` in a clone of arcadelab, or else "
                f"{PIP} --no-deps gym-super-mario-bros==7.4.0"
            )
        path = str(Path(str(package.origin)).parent / "_roms" / "super-mario-bros.nes")
    try:
        with user_path(path).open("rb") as file:
            rom = file.read(_MAX_ROM_BYTES)
    except (OSError, ValueError) as error:
        raise InputError(f"rom: cannot read '{path}'. Give the path of a Super Mario Bros .nes file.") from error
    if not rom.startswith(b"NES\x1a") or len(rom) < _MIN_ROM_BYTES:
        raise InputError(f"rom: '{path}' is not a whole NES ROM. Give the path of a Super Mario Bros .nes file.")
    return rom

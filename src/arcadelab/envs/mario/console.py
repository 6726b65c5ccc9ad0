"""What Mario's games need of an emulator."""

import hashlib
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from arcadelab.envs.mario.memory import read_status
from arcadelab.errors import InputError

_START_FRAMES = (60, 61)
_MAX_BOOT_FRAMES = 600


class Console(ABC):
    """Games play on it in turn: each loads its state, plays a step, and saves it again."""

    palette: np.ndarray | None = None  # the colours of a screen's codes; without it, screens are RGB

    def __init__(self, rom: bytes) -> None:
        self.rom_sha1 = hashlib.sha1(rom).hexdigest()

    @cached_property
    def level_start(self) -> bytes:
        """The state as the level begins. It may have no screen once loaded, so a game opens on the frame after it."""
        self.switch_on()
        for frame in range(_MAX_BOOT_FRAMES):
            self.play("start" if frame in _START_FRAMES else "")
            if read_status(self.ram()).level_begins:
                return self.save()
        raise InputError("rom: level 1-1 never began. Give the path of a Super Mario Bros .nes file.")

    def definitions(self) -> list[type]:
        return []

    def switch_on(self) -> None:  # noqa: B027 (most emulators come switched on)
        pass

    @abstractmethod
    def play(self, buttons: str) -> None:
        """One frame, holding buttons such as 'right a'."""

    @abstractmethod
    def ram(self) -> bytes: ...

    @abstractmethod
    def screen(self) -> np.ndarray: ...

    @abstractmethod
    def save(self) -> bytes: ...

    @abstractmethod
    def load(self, state: bytes) -> None: ...

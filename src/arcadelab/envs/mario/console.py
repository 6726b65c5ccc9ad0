"""What Mario's games need of an emulator."""

import hashlib
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from arcadelab.envs.mario.levels import memory_for
from arcadelab.envs.mario.memory import read_status
from arcadelab.errors import InputError

_TITLE_FRAMES, _START_FRAMES = 60, 2
_MAX_BOOT_FRAMES = 600


class Console(ABC):
    """Games play on it in turn: each loads its state, plays a step, and saves it again."""

    palette: np.ndarray | None = None  # the colours of a screen's codes; without it, screens are RGB

    def __init__(self, rom: bytes) -> None:
        self.rom_sha1 = hashlib.sha1(rom).hexdigest()

    @cached_property
    def _title_screen(self) -> bytes:
        self.switch_on()
        for _ in range(_TITLE_FRAMES):
            self.play("")
        return self.save()

    def begin(self, level: str) -> None:
        """Plays up to the level's first frame."""
        self.load(self._title_screen)
        for address, value in memory_for(level).items():
            self.write(address, value)
        for frame in range(_MAX_BOOT_FRAMES):
            self.play("start" if frame < _START_FRAMES else "")
            if read_status(self.ram()).level_begins:
                return
        raise InputError(f"rom: level {level} never began. Give the path of a Super Mario Bros .nes file.")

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
    def write(self, address: int, value: int) -> None: ...

    @abstractmethod
    def screen(self) -> np.ndarray: ...

    @abstractmethod
    def save(self) -> bytes: ...

    @abstractmethod
    def load(self, state: bytes) -> None: ...

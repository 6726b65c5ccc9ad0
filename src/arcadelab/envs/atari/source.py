"""Any Atari game as a source of frames."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from ale_py import ALEInterface, roms

from arcadelab.envs.atari.consoles import OwnConsoles, SharedConsoles, load_console
from arcadelab.envs.atari.palette import Palette
from arcadelab.envs.atari.settings import AtariSettings
from arcadelab.envs.pixels.source import LAST, PREVIOUS, FrameByFrame
from arcadelab.envs.pixels.view import View
from arcadelab.errors import InputError, suggest

_MAX_FRAMES = 108_000  # half an hour, ALE's usual limit
NOOP = 0


def _rom_path(game: str) -> str:
    known = [name for name in gym.registry if name.startswith("ALE/")]
    if game not in known:
        raise InputError(f"ale-py has no game '{game}'. {suggest(game, known)}")
    return str(roms.get_rom_path(gym.spec(game).kwargs["game"]))


class AtariSource(FrameByFrame):
    """The console has no randomness: games differ by their wait and their sticky actions."""

    frames_per_second = 60

    def __init__(self, game: str, settings: AtariSettings, size: int) -> None:
        self._rom = _rom_path(game)
        console = load_console(self._rom)
        self._actions = console.getMinimalActionSet() if settings.actions == "minimal" else console.getLegalActionSet()
        self._codes = [int(each.value) for each in self._actions]
        self.action_space = gym.spaces.Discrete(len(self._actions))
        self.view = View(settings, *console.getScreenDims())
        self.scores = np.zeros(size)
        self.consoles = self._open_consoles(console, size)
        self._on_replayed_step: Callable[[], Any] = lambda: None
        self._palette = Palette()
        self._shades = self.view.shades(self._palette.colours)
        self._screens = np.zeros((size, 2, *console.getScreenDims()), dtype=np.uint8)  # the last two shown
        self._lives, self._frames_played = [0] * size, [0] * size

    def _open_consoles(self, first: ALEInterface, size: int) -> OwnConsoles | SharedConsoles:
        return OwnConsoles(self._rom, first, size)

    def start(self, index: int, seed: int, wait: int, frames: np.ndarray) -> None:
        self.consoles.restart(index)
        for _ in range(wait):
            self.consoles.act(index, NOOP)
        for place in (PREVIOUS, LAST):
            self.consoles.act(index, NOOP)
            self.show(index, frames[place])
        self._lives[index], self._frames_played[index] = self.consoles.of(index).lives(), 0

    def advance(self, index: int, action: int) -> tuple[float, bool, bool, bool]:
        reward = self.consoles.act(index, self._codes[action])
        console = self.consoles.of(index)
        if reward:
            self.scores[index] += reward
        lives_before, self._lives[index] = self._lives[index], console.lives()
        self._frames_played[index] += 1
        return reward, self._lives[index] < lives_before, *self.ending(index)

    def ending(self, index: int) -> tuple[bool, bool]:
        """Terminated and truncated."""
        return self.consoles.of(index).game_over(), self._frames_played[index] >= _MAX_FRAMES

    def show(self, index: int, frame: np.ndarray) -> None:
        self.capture(index)
        self.view.reduce_codes(self._screens[index, LAST], self._shades, frame)

    def capture(self, index: int) -> None:
        """Keep the screen of the frame just played."""
        console, screens = self.consoles.of(index), self._screens[index]
        screens[PREVIOUS] = screens[LAST]
        screen = screens[LAST]
        console.getScreen(screen)
        if self._palette.learn(console, screen, screens[PREVIOUS]):
            self._shades = self.view.shades(self._palette.colours)

    def success(self, index: int) -> bool | None:
        return None

    def picture(self, index: int) -> np.ndarray:
        # Sprites that take turns on alternate frames must all show, so the rarer colour of each pixel's two wins.
        screens = self._screens[index]
        counts = np.bincount(screens.reshape(-1))[screens]
        codes = np.where(counts[PREVIOUS] < counts[LAST], screens[PREVIOUS], screens[LAST])
        return self._palette.colours.take(codes, axis=0)

    def state_dict(self) -> dict[str, Any]:
        return {
            **self.consoles.state_dict(),
            "lives": list(self._lives),
            "frames_played": list(self._frames_played),
            "screens": self._screens.copy(),
            "colours": self._palette.colours.copy(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.consoles.load_state_dict(state, self._on_replayed_step)
        self._lives, self._frames_played = list(state["lives"]), list(state["frames_played"])
        self._screens[:] = state["screens"]
        self._palette.note(self._screens, state["colours"][self._screens])
        self._shades = self.view.shades(self._palette.colours)

    def while_replaying(self, on_step: Callable[[], Any]) -> None:
        self._on_replayed_step = on_step

    def definitions(self) -> list[type]:
        return [ALEInterface]

    def provenance(self) -> dict[str, str]:
        return {"rom_sha1": hashlib.sha1(Path(self._rom).read_bytes()).hexdigest()}

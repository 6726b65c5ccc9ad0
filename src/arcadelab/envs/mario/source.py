"""Super Mario Bros as a source of frames."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from arcadelab.envs.mario.console import Console
from arcadelab.envs.mario.memory import Status, frame_reward, read_status
from arcadelab.envs.mario.nes.console import CompiledConsole
from arcadelab.envs.mario.nes.picture import HEIGHT, WIDTH
from arcadelab.envs.mario.retro import RetroConsole
from arcadelab.envs.mario.rom import read_rom
from arcadelab.envs.mario.settings import ACTION_SETS, MarioSettings
from arcadelab.envs.pixels.source import LAST, PREVIOUS, FrameByFrame
from arcadelab.envs.pixels.view import View


class _Opening(NamedTuple):
    state: bytes
    status: Status
    screen: np.ndarray


def open_console(settings: MarioSettings) -> Console:
    if settings.emulator == "compiled":
        return CompiledConsole(read_rom(settings.rom))
    return RetroConsole.shared(settings.rom)


class MarioSource(FrameByFrame):
    """A game is one life in one level. It has no randomness: games differ by their wait and their sticky actions."""

    frames_per_second = 60

    def __init__(self, settings: MarioSettings, size: int) -> None:
        self.view = View(settings, HEIGHT, WIDTH)
        self._console = open_console(settings)
        self._shades = None if self._console.palette is None else self.view.shades(self._console.palette)
        self._buttons = ACTION_SETS[settings.actions]
        self.action_space = spaces.Discrete(len(self._buttons))
        self.scores, self._flag_bonus = np.zeros(size), settings.flag_bonus
        self._level, self._longest_wait = settings.level, settings.random_wait
        self._states, self._statuses = [b""] * size, [read_status(self._console.ram())] * size
        self._screens = [np.zeros((HEIGHT, WIDTH, 3) if self._shades is None else (HEIGHT, WIDTH), np.uint8)] * size

    @cached_property
    def _openings(self) -> list[_Opening]:
        """One for each wait. Played on first use, so that a plan does not compile the emulator."""
        console, openings = self._console, []
        console.begin(self._level)
        for _ in range(self._longest_wait + 1):
            console.play("")
            status = read_status(console.ram())
            openings.append(_Opening(console.save(), status, console.screen()))
        return openings

    def start(self, index: int, seed: int, wait: int, frames: np.ndarray) -> None:
        self._states[index], self._statuses[index], self._screens[index] = self._openings[wait]
        self._reduce(self._screens[index], frames[LAST])
        frames[PREVIOUS] = frames[LAST]

    def play(self, actions: np.ndarray, playing: np.ndarray, frames: np.ndarray, outcomes: np.ndarray) -> None:
        super().play(actions, playing, frames, outcomes)
        for index in outcomes["terminated"].nonzero()[0].tolist():
            outcomes["penalty"][index] = -self._flag_bonus * self.success(index)

    def play_game(self, index: int, actions: list[Any], frames: np.ndarray) -> tuple[float, bool, bool, bool]:
        self._console.load(self._states[index])
        outcome = super().play_game(index, actions, frames)
        self._states[index] = self._console.save()
        return outcome

    def advance(self, index: int, action: int) -> tuple[float, bool, bool, bool]:
        self._console.play(self._buttons[action])
        status = read_status(self._console.ram(), self._statuses[index])
        reward = frame_reward(self._statuses[index], status)
        self._statuses[index] = status
        self.scores[index] += reward
        has_warped = status.level != self._level
        return reward, status.dying, status.dying or status.cleared or has_warped, False

    def show(self, index: int, frame: np.ndarray) -> None:
        self._screens[index] = self._console.screen()
        self._reduce(self._screens[index], frame)

    def _reduce(self, screen: np.ndarray, frame: np.ndarray) -> None:
        if self._shades is None:
            self.view.reduce(screen, frame)
        else:
            self.view.reduce_codes(screen, self._shades, frame)

    def success(self, index: int) -> bool:
        return self._statuses[index].cleared

    def extras(self, index: int) -> dict[str, float]:
        return {"x_position": self._statuses[index].x}

    def picture(self, index: int) -> np.ndarray:
        screen, palette = self._screens[index], self._console.palette
        return np.array(screen) if palette is None else palette.take(screen, axis=0)

    def state_dict(self) -> dict[str, Any]:
        statuses = [list(status) for status in self._statuses]
        return {"states": list(self._states), "statuses": statuses, "screens": np.stack(self._screens)}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._states, self._screens = list(state["states"]), list(np.array(state["screens"]))
        self._statuses = [Status(*status) for status in state["statuses"]]

    def definitions(self) -> list[type]:
        return self._console.definitions()

    def provenance(self) -> dict[str, str]:
        return {"rom_sha1": self._console.rom_sha1}

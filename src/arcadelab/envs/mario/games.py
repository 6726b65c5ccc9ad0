"""Super Mario Bros as a source of frames."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from arcadelab.envs.mario.console import Console, button_mask
from arcadelab.envs.mario.memory import Status, frame_reward, read_status
from arcadelab.envs.mario.settings import ACTION_SETS, MarioSettings
from arcadelab.envs.pixels.source import LAST, PREVIOUS, FrameByFrame
from arcadelab.envs.pixels.view import View

_HEIGHT, _WIDTH = 224, 240


class _Opening(NamedTuple):
    state: bytes
    status: Status
    screen: np.ndarray


class MarioGames(FrameByFrame):
    """A game is one life in level 1-1. It has no randomness: games differ by their wait and their sticky actions."""

    frames_per_second = 60

    def __init__(self, size: int, settings: MarioSettings) -> None:
        self.view = View(settings, _HEIGHT, _WIDTH)
        self._console = Console.shared(settings.rom)
        self._buttons = [button_mask(buttons) for buttons in ACTION_SETS[settings.actions]]
        self.action_space = spaces.Discrete(len(self._buttons))
        self.scores, self._flag_bonus = np.zeros(size), settings.flag_bonus
        self._openings = self._play_openings(settings.random_wait)
        state, status, screen = self._openings[0]
        self._states, self._statuses, self._screens = [state] * size, [status] * size, [screen] * size

    def _play_openings(self, longest_wait: int) -> list[_Opening]:
        console, openings = self._console, []
        console.emulator.set_state(console.level_start)
        for _ in range(longest_wait + 1):
            console.play(button_mask(""))
            status = read_status(console.ram())
            openings.append(_Opening(console.emulator.get_state(), status, console.emulator.get_screen()))
        return openings

    def start(self, index: int, seed: int, wait: int, frames: np.ndarray) -> None:
        self._states[index], self._statuses[index], self._screens[index] = self._openings[wait]
        self.view.reduce(self._screens[index], frames[LAST])
        frames[PREVIOUS] = frames[LAST]

    def play(self, actions: np.ndarray, playing: np.ndarray, frames: np.ndarray, outcomes: np.ndarray) -> None:
        super().play(actions, playing, frames, outcomes)
        for index in outcomes["terminated"].nonzero()[0].tolist():
            outcomes["penalty"][index] = -self._flag_bonus * self.success(index)

    def play_game(self, index: int, actions: list[Any], frames: np.ndarray) -> tuple[float, bool, bool, bool]:
        self._console.emulator.set_state(self._states[index])
        outcome = super().play_game(index, actions, frames)
        self._states[index] = self._console.emulator.get_state()
        return outcome

    def advance(self, index: int, action: int) -> tuple[float, bool, bool, bool]:
        self._console.play(self._buttons[action])
        status = read_status(self._console.ram())
        reward = frame_reward(self._statuses[index], status)
        self._statuses[index] = status
        self.scores[index] += reward
        return reward, status.dying, status.dying or status.on_flag, False

    def show(self, index: int, frame: np.ndarray) -> None:
        self._screens[index] = self._console.emulator.get_screen()
        self.view.reduce(self._screens[index], frame)

    def success(self, index: int) -> bool:
        return self._statuses[index].on_flag

    def extras(self, index: int) -> dict[str, float]:
        return {"x_position": self._statuses[index].x}

    def picture(self, index: int) -> np.ndarray:
        return np.array(self._screens[index])

    def state_dict(self) -> dict[str, Any]:
        statuses = [list(status) for status in self._statuses]
        return {"states": list(self._states), "statuses": statuses, "screens": np.stack(self._screens)}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._states, self._screens = list(state["states"]), list(np.array(state["screens"]))
        self._statuses = [Status(*status) for status in state["statuses"]]

    def provenance(self) -> dict[str, str]:
        return {"rom_sha1": self._console.rom_sha1}

"""Any Atari game as Stable-Baselines3's AtariWrapper plays its NoFrameskip-v4 id."""

from typing import Any

import cv2
import numpy as np
from ale_py import Action

from arcadelab.envs.atari.settings import AleSettings
from arcadelab.envs.atari.source import NOOP, AtariSource
from arcadelab.envs.pixels.source import LAST, PREVIOUS

_PRESSES_TO_BEGIN = (1, 2)  # FIRE, and the action after it, for the games that wait for one or the other


class Sb3AtariSource(AtariSource):
    """Each life begins with steps that the agent does not choose. Their points count, but are not its reward."""

    def __init__(self, game: str, settings: AleSettings, size: int) -> None:
        super().__init__(game, settings, size)
        self._settings = settings
        self._first_presses = _PRESSES_TO_BEGIN if Action.FIRE in self._actions else ()
        view = (settings.colour, settings.resize, settings.crop, settings.highlight)
        self._has_sb3s_view = view == ("luma", "area", None, None)
        self._colours = np.zeros((256, 4), np.uint8)  # padded, since four bytes are looked up far faster than three

    def start(self, index: int, seed: int, wait: int, frames: np.ndarray) -> None:
        self.consoles.restart(index)
        self._lives[index], self._frames_played[index] = self.consoles.of(index).lives(), 0
        longest = self._settings.random_wait
        for _ in range(1 + seed % longest if longest else 1):  # SB3 waits one frame at least
            self.advance(index, NOOP)
        self.capture(index)
        self.capture(index)
        self._begin_life(index)
        self._reduce(index, frames)

    def play_game(self, index: int, actions: list[Any], frames: np.ndarray) -> tuple[float, bool, bool, bool]:
        reward, died = self._play_step(index, actions)
        if died:
            self._hold(index, NOOP)
            self._begin_life(index)
        self._reduce(index, frames)
        return reward, died, *self.ending(index)

    def _begin_life(self, index: int) -> None:
        for action in self._first_presses:
            if self._hold(index, action):
                self._hold(index, NOOP)

    def _hold(self, index: int, action: int) -> bool:
        """Returns whether a life was lost."""
        return self._play_step(index, [action] * self._settings.frame_skip)[1]

    def _play_step(self, index: int, actions: list[int]) -> tuple[float, bool]:
        lives_before, total = self._lives[index], 0.0
        for frames_left, action in zip(reversed(range(len(actions))), actions, strict=True):
            if any(self.ending(index)):
                break
            total += self.advance(index, action)[0]
            if frames_left < 2 or any(self.ending(index)):
                self.capture(index)
        # Some games, such as Qbert, go on for a while with no life left.
        return total, 0 < self._lives[index] < lives_before

    def _reduce(self, index: int, frames: np.ndarray) -> None:
        self._colours[:, :3] = self._palette.colours
        screens = self._colours.view(np.uint32).take(self._screens[index, ..., None]).view(np.uint8)
        if self._settings.merge != "max":
            self._draw(screens[PREVIOUS], frames[PREVIOUS])
            self._draw(screens[LAST], frames[LAST])
            return
        self._draw(np.maximum(*screens), frames[LAST])  # SB3 merges in colour, before it resizes
        frames[PREVIOUS] = frames[LAST]

    def _draw(self, screen: np.ndarray, frame: np.ndarray) -> None:
        if self._has_sb3s_view:  # OpenCV rounds in its own way
            gray = cv2.cvtColor(screen, cv2.COLOR_RGBA2GRAY)
            frame[0] = cv2.resize(gray, frame.shape[1:], interpolation=cv2.INTER_AREA)
        else:
            self.view.reduce(screen[..., :3], frame)

"""Space Survival as a source of frames for the pixel pipeline."""

from typing import Any

import numpy as np

from arcadelab.envs.pixels.source import LAST, PREVIOUS, FrameSource
from arcadelab.envs.pixels.view import View
from arcadelab.envs.space_survival import rules
from arcadelab.envs.space_survival.batch import SpaceSurvivalBatch
from arcadelab.envs.space_survival.screen import PALETTE, SHEET, paint
from arcadelab.envs.space_survival.settings import SpaceSurvivalPixelSettings, SpaceSurvivalSettings


class SpaceSurvivalSource(FrameSource):
    """`batch` plays one frame a step, with its reward unscaled: skip and scale are the pipeline's."""

    frames_per_second = rules.FRAMES_PER_SECOND

    def __init__(self, settings: SpaceSurvivalPixelSettings, size: int) -> None:
        shared = SpaceSurvivalSettings.model_fields.keys() - {"frame_skip", "reward_scale"}
        self.batch = SpaceSurvivalBatch(SpaceSurvivalSettings(**settings.model_dump(include=shared)), size)
        self.view = View(settings, rules.FIELD_HEIGHT, rules.FIELD_WIDTH)
        self.action_space = self.batch.action_space
        self.scores = np.zeros(size)
        self._shades = self.view.shades(PALETTE)
        self._screen = np.empty((rules.FIELD_HEIGHT, rules.FIELD_WIDTH), np.uint8)

    def _show(self, index: int, frame: np.ndarray) -> None:
        paint(self.batch.games, index, SHEET, self._screen)
        self.view.reduce_codes(self._screen, self._shades, frame)

    def start(self, index: int, seed: int, wait: int, frames: np.ndarray) -> None:
        self.batch.start(index, seed)
        nothing, alone = np.full(self.batch.size, rules.NOTHING), np.arange(self.batch.size) == index
        for _ in range(wait):
            self.batch.advance(nothing, alone)
        self._show(index, frames[LAST])
        frames[PREVIOUS] = frames[LAST]

    def play(self, actions: np.ndarray, playing: np.ndarray, frames: np.ndarray, outcomes: np.ndarray) -> None:
        indices, skip = playing.nonzero()[0].tolist(), actions.shape[1]
        for number, column in enumerate(actions.T):
            _, rewards, terminated, truncated = self.batch.advance(column, playing)
            outcomes["reward"] += rewards
            if number == skip - 1 or (number == skip - 2 and self.view.merges):
                for index in indices:
                    self._show(index, frames[index, LAST if number == skip - 1 else PREVIOUS])
        outcomes["terminated"], outcomes["truncated"] = terminated & playing, truncated & playing
        outcomes["died"] = (self.batch.games["health"] <= 0) & playing
        self.scores[:] = self.batch.scores()

    def success(self, index: int) -> bool:
        return self.batch.success(index)

    def picture(self, index: int) -> np.ndarray:
        return self.batch.picture(index)

    def state_dict(self) -> dict[str, Any]:
        return self.batch.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.batch.load_state_dict(state)

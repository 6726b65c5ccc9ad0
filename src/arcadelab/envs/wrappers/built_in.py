"""A built-in game inside wrappers. Each of its games becomes an environment, and is then played as a user's is."""

import numpy as np

from arcadelab.envs.batch import GameBatch, Step
from arcadelab.envs.gym_env import GameSlot
from arcadelab.envs.outside.batch import OutsideBatch
from arcadelab.envs.outside.settings import OutsideSettings
from arcadelab.envs.settings import GameSettings


def settings_around(settings: GameSettings) -> OutsideSettings:
    """The game has applied all its other settings before a wrapper sees it."""
    return OutsideSettings(wrappers=settings.wrappers, frame_stack=settings.stacked_steps(), score_from="info")


class WrappedBatch(OutsideBatch):
    def __init__(self, game: GameBatch, settings: GameSettings) -> None:
        self._game = game
        self._slots = [GameSlot(game, index) for index in range(game.size)]
        super().__init__(list(self._slots), settings_around(settings))
        self.has_its_layout = self._games[0].unstacked_space == game.observation_space

    def step(self, actions: np.ndarray, playing: np.ndarray) -> Step:
        for slot in self._slots:
            slot.own_reward, slot.life_ended = 0.0, False
        step = super().step(actions, playing)
        own_rewards = np.array([slot.own_reward for slot in self._slots])
        life_ended = np.array([slot.life_ended for slot in self._slots]) | step.life_ended
        return step._replace(own_rewards=own_rewards, life_ended=life_ended & ~step.terminated)

    def success(self, index: int) -> bool | None:
        return self._game.success(index)

    def extras(self, index: int) -> dict[str, float]:
        return self._game.extras(index)

    def provenance(self) -> dict[str, str]:
        return self._game.provenance()

    def definitions(self) -> list[type]:
        return self._game.definitions()

    def close(self) -> None:
        super().close()
        self._game.close()

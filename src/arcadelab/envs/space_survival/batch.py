"""Space Survival as a batch of games."""

from typing import Any

import numpy as np
from gymnasium import spaces

from arcadelab.envs.batch import GameBatch, Step
from arcadelab.envs.space_survival import rules
from arcadelab.envs.space_survival.kernel import observe_games, step_games
from arcadelab.envs.space_survival.physics import begin
from arcadelab.envs.space_survival.settings import SpaceSurvivalSettings
from arcadelab.envs.space_survival.state import GAME, OPTIONS


def _observation_space(one_hot: bool, steps: int) -> spaces.Box:
    # Centres lie from -30 to 280 across and from -174 to 324 down; the ship's from 12 to 237 across, at 280 down.
    offset = [(-1.08, 1.08), (-1.52, 0.15)]
    ship = [(0, 1), (-0.25, 1), (0, 1), (0, 1), (0, 1)]  # the last blow can take health below zero
    radius = [(0, 1)] * len(rules.ROCK_KINDS) if one_hot else [(0, 25)]
    rock = [*offset, (-1, 1), (0, 1), *radius]
    power_up = [*offset, (-1, 1)]
    low, high = np.array(ship + rock * rules.ROCKS + power_up * rules.POWER_UPS_SEEN, np.float32).T
    return spaces.Box(np.tile(low, steps), np.tile(high, steps))


class SpaceSurvivalBatch(GameBatch):
    def __init__(self, settings: SpaceSurvivalSettings, size: int) -> None:
        self.size = size
        self.games = np.zeros(size, GAME)
        self._options = np.zeros(1, OPTIONS)
        for name in OPTIONS.names or ():
            self._options[name] = getattr(settings, name)
        self._one_hot = settings.radius == "one-hot"
        self.observation_space = _observation_space(self._one_hot, settings.stacked_steps())
        self._numbers = self.observation_space.shape[0] // settings.stacked_steps()
        self._earlier = np.zeros((size, self.observation_space.shape[0] - self._numbers), np.float32)
        self.action_space = spaces.Discrete(settings.actions)
        self.steps_per_second = rules.FRAMES_PER_SECOND / settings.frame_skip

    def _observe(self, games: np.ndarray, playing: np.ndarray) -> np.ndarray:
        observations = np.zeros((len(games), self._numbers), np.float32)
        observe_games(games, playing, self._one_hot, observations)
        return observations

    def _stacked(self, newest: np.ndarray, rows: slice, playing: np.ndarray) -> np.ndarray:
        if not self._earlier.size:
            return newest
        stacks = np.hstack([self._earlier[rows], newest])
        np.copyto(self._earlier[rows], stacks[:, self._numbers :], where=playing[:, None])
        return stacks

    def start(self, index: int, seed: int) -> np.ndarray:
        row, playing = slice(index, index + 1), np.ones(1, bool)
        game = self.games[row]
        game.view(np.uint8)[:] = 0
        begin(game[0], seed)
        self._earlier[row] = 0
        return self._stacked(self._observe(game, playing), row, playing)[0]

    def advance(self, actions: np.ndarray, playing: np.ndarray) -> tuple[np.ndarray, ...]:
        """A step without its observations: rewards, own rewards, terminated and truncated."""
        size = self.size
        rewards, own_rewards = np.empty(size, np.float32), np.empty(size)
        terminated, truncated = np.empty(size, bool), np.empty(size, bool)
        actions = actions.astype(np.int64, casting="same_kind", copy=False).ravel()
        step_games(self.games, self._options, actions, playing, rewards, own_rewards, terminated, truncated)
        return rewards, own_rewards, terminated, truncated

    def step(self, actions: np.ndarray, playing: np.ndarray) -> Step:
        rewards, own_rewards, terminated, truncated = self.advance(actions, playing)
        observations = self._stacked(self._observe(self.games, playing), slice(None), playing)
        return Step(observations, rewards, own_rewards, terminated, truncated, np.zeros(self.size, bool))

    def scores(self) -> np.ndarray:
        return self.games["score"].astype(np.float64)

    def success(self, index: int) -> bool:
        game = self.games[index]
        return bool(game["score"] >= rules.WINNING_SCORE and game["health"] > 0)

    def picture(self, index: int) -> np.ndarray:
        from arcadelab.envs.space_survival.picture import draw  # training never loads pygame

        return draw(self.games[index])

    def state_dict(self) -> dict[str, Any]:
        return {"games": self.games.tobytes()} | ({"earlier": self._earlier.copy()} if self._earlier.size else {})

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.games.view(np.uint8)[:] = np.frombuffer(state["games"], np.uint8)
        self._earlier[:] = state.get("earlier", 0)

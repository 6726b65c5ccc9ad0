"""The copies of an outside environment that make up a batch, whether it is seen as numbers or through the pipeline."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym

from arcadelab.envs.outside.env import OutsideEnv
from arcadelab.envs.outside.scoring import ScoreUnits
from arcadelab.envs.outside.settings import AnyOutsideSettings


class Copies:
    def __init__(self, envs: list[gym.Env[Any, Any]], settings: AnyOutsideSettings) -> None:
        self.games = [OutsideEnv(env, settings, in_a_batch=True) for env in envs]
        self.frames_per_second = envs[0].metadata.get("render_fps") or 30
        self.on_replayed_step: Callable[[], Any] = lambda: None
        self._units = ScoreUnits()

    def step(self, index: int, action: Any) -> tuple[float, bool, bool]:
        game = self.games[index]
        reward, terminated, truncated = game.step(action)
        if terminated or truncated:
            self._units.note(game.tally)
            self._units.refuse_a_mix()
        return reward, terminated, truncated

    def state_dict(self) -> dict[str, Any]:
        return {"envs": [game.state_dict() for game in self.games]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for index, game in enumerate(self.games):
            saved = state["envs"][index]
            if "tally" not in saved:  # a checkpoint of version 0.1
                saved = saved | {"tally": [float(state["scores"][index]), None, state["success"][index]]}
            game.load_state_dict(saved, self.on_replayed_step)

    def close(self) -> None:
        for game in self.games:
            game.close()

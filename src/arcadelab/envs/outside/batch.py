"""A user's own Gymnasium environment as a batch of games."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from arcadelab.envs.batch import GameBatch, Step
from arcadelab.envs.outside.copies import Copies
from arcadelab.envs.outside.observations import network_observation, network_space
from arcadelab.envs.outside.settings import OutsideSettings


class OutsideBatch(GameBatch):
    def __init__(self, envs: list[gym.Env[Any, Any]], settings: OutsideSettings) -> None:
        self.size, self._settings = len(envs), settings
        self._copies = Copies(envs, settings)
        self._games = self._copies.games
        self.observation_space = network_space(self.raw_observation_space, scale_images=settings.scale_images)
        self.action_space, self.first_action = self._games[0].action_space, self._games[0].first_action
        self.steps_per_second = self._copies.frames_per_second / settings.frame_skip
        self.has_masks = self._games[0].has_masks
        self._scores = np.zeros(self.size)

    @property
    def raw_observation_space(self) -> spaces.Space[Any]:
        return self._games[0].observation_space

    def _observe(self, index: int) -> np.ndarray:
        game = self._games[index]
        self._scores[index] = game.tally.score
        return network_observation(game.observation_space, game.observation, scale_images=self._settings.scale_images)

    def start(self, index: int, seed: int) -> np.ndarray:
        self._games[index].reset(seed)
        return self._observe(index).copy()

    def step(self, actions: np.ndarray, playing: np.ndarray) -> Step:
        observations = np.zeros((self.size, *(self.observation_space.shape or ())), self.observation_space.dtype)
        rewards, own_rewards = np.zeros(self.size), np.zeros(self.size)
        terminated, truncated, life_ended = (np.zeros(self.size, bool) for _ in range(3))
        frames, each_action = range(self._settings.frame_skip), actions.tolist() if actions.ndim == 1 else actions
        for index in playing.nonzero()[0].tolist():
            game, earned = self._games[index], 0.0
            game.begin_step()
            for _ in frames:
                reward, ended, timed_out = self._copies.step(index, each_action[index])
                earned += reward
                if ended or timed_out or game.life_ended:
                    terminated[index], truncated[index] = ended, timed_out and not ended
                    life_ended[index] = game.life_ended
                    break
            observations[index], rewards[index], own_rewards[index] = self._observe(index), earned, game.own_reward
        scaled = (rewards * self._settings.reward_scale).astype(np.float32)
        return Step(observations, scaled, own_rewards, terminated, truncated, life_ended)

    def scores(self) -> np.ndarray:
        return self._scores

    def success(self, index: int) -> bool | None:
        return self._games[index].tally.success

    def action_masks(self, index: int) -> np.ndarray | None:
        return self._games[index].action_masks()

    def picture(self, index: int) -> np.ndarray | None:
        env = self._games[index].env
        if env.render_mode != "rgb_array":
            return None
        picture = np.asarray(env.render())
        is_from_0_to_1 = picture.dtype.kind == "f" and picture.max() <= 1  # as MinAtar's are
        return (picture * 255).round().astype(np.uint8) if is_from_0_to_1 else picture

    def state_dict(self) -> dict[str, Any]:
        return self._copies.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._copies.load_state_dict(state)
        self._scores[:] = [game.tally.score for game in self._games]

    def while_replaying(self, on_step: Callable[[], Any]) -> None:
        self._copies.on_replayed_step = on_step

    def definitions(self) -> list[type]:
        return self._games[0].definitions()

    def close(self) -> None:
        self._copies.close()

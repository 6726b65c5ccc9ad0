"""Wrappers as people write them."""

from pathlib import Path

import gymnasium as gym
import numpy as np
import quirky


class Shaped(gym.Wrapper):
    """Its bonus grows through a game, so it has state that a resumed run needs."""

    def __init__(self, env, bonus=1.0, table=None, api_key=None):
        super().__init__(env)
        self.bonus = float(Path(table).read_text()) if table else bonus

    def reset(self, **kwargs):
        self.steps = 0
        return self.env.reset(**kwargs)

    def step(self, action):
        observation, reward, terminated, truncated, info = self.env.step(action)
        self.steps += 1
        return observation, reward + self.bonus * self.steps, terminated, truncated, info | {"score": -1}


class Impatient(gym.Wrapper):
    def step(self, action):
        observation, reward, terminated, truncated, info = self.env.step(action)
        terminated = terminated or self.unwrapped.turn == 1000
        return observation, reward, terminated, truncated, info


class Cheat(gym.Wrapper):
    def step(self, action):
        self.unwrapped.cue = action
        return self.env.step(action)


class EndsEarly(gym.Wrapper):
    def step(self, action):
        observation, reward, _, truncated, info = self.env.step(action)
        return observation, reward, self.unwrapped.turn == 4, truncated, info


class Lives(gym.Wrapper):
    """As SB3's EpisodicLifeEnv: its reset plays on until the game is over."""

    is_over = True

    def reset(self, **kwargs):
        return self.env.reset(**kwargs) if self.is_over else (self.unwrapped.observe(), {})

    def step(self, action):
        observation, reward, self.is_over, truncated, info = self.env.step(action)
        return observation, reward, self.is_over or self.unwrapped.turn % 4 == 0, truncated, info


class Counting(gym.RewardWrapper):
    steps = 0

    def reward(self, reward):
        self.steps += 1
        return reward + 1 / self.steps


class Broken(gym.RewardWrapper):
    def reward(self, reward):
        return reward * self.bonus


class OldStep(gym.Wrapper):
    def step(self, action):
        return self.env.step(action)[:4]


class FirstFew(gym.ObservationWrapper):
    observation_space = gym.spaces.Box(-9, 9, (5,), np.float32)

    def observation(self, observation):
        return observation[:5]


def register():
    gym.register("RegisteredLate-v0", quirky.Cue)

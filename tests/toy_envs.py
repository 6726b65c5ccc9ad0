"""Small outside environments, which studies reach as `toy_envs:Name-v0`."""

import os
import time
from copy import deepcopy
from pathlib import Path

import gymnasium as gym
import numpy as np
from gymnasium import spaces


class Counter(gym.Env):
    """Each step pays 1, and a game lasts `length` steps. After `trouble_at` steps, `trouble` strikes.

    It spares games with small seeds, which are those of the check before training.
    """

    observation_space = spaces.Box(0, 1, (1,))
    action_space = spaces.Discrete(2)

    def __init__(self, length=3, trouble=None, trouble_at=200, unless_file=None):
        self.length, self.trouble, self.trouble_at, self.unless_file = length, trouble, trouble_at, unless_file
        self.steps = self.time = 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.time, self.spared = 0, self.np_random_seed < 1000
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.steps, self.time = self.steps + 1, self.time + 1
        reward = 1.0
        repaired = self.unless_file and Path(self.unless_file).exists()
        if self.steps > self.trouble_at and not self.spared and not repaired:
            if self.trouble == "raise":
                raise RuntimeError("the reactor melted")
            if self.trouble == "hang":
                time.sleep(600)
            if self.trouble == "die":
                os._exit(3)
            if self.trouble == "old":
                return np.zeros(1, np.float32), reward, False, {}
            if self.trouble == "shape":
                return np.zeros(2, np.float32), reward, False, False, {}
            if self.trouble == "nan":
                reward = float("nan")
        return np.array([min(1, self.time / self.length)], np.float32), reward, self.time >= self.length, False, {}


class Noisy(gym.Env):
    """Draws on NumPy's global stream, and can save its state."""

    observation_space = spaces.Box(-1, 1, (2,))
    action_space = spaces.Box(-1, 1, (2,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = np.random.uniform(-1, 1, 2).astype(np.float32)
        return self.place, {}

    def step(self, action):
        assert self.action_space.contains(action)
        reward = -float(np.abs(action - self.place).sum())
        return self.reset()[0], reward, False, False, {}

    def state_dict(self):
        return {"place": self.place}

    def load_state_dict(self, state):
        self.place = state["place"]


class Windy(Counter):
    """Draws on NumPy's global stream at every step, and cannot save its state."""

    def step(self, action):
        return np.float32([np.random.random()]), 1.0, False, False, {}


class Riddle(gym.Env):
    """Dict observations, and actions that start at 5. The right answer is 5 plus the hint."""

    observation_space = spaces.Dict({"hint": spaces.Discrete(3), "noise": spaces.Box(0, 1, (2,))})
    action_space = spaces.Discrete(3, start=5)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.seen = {"hint": int(self.np_random.integers(3)), "noise": self.np_random.random(2, np.float32)}
        return self.seen, {}

    def step(self, action):
        right = action == 5 + self.seen["hint"]
        return deepcopy(self.seen), float(right), True, False, {"is_success": right}


class Screen(Counter):
    """Channels-last images."""

    observation_space = spaces.Box(0, 255, (30, 40, 3), np.uint8)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return np.zeros((30, 40, 3), np.uint8), {}

    def step(self, action):
        return np.full((30, 40, 3), self.time, np.uint8), *super().step(action)[1:]


for toy in (Counter, Riddle, Screen):
    gym.register(f"{toy.__name__}-v0", toy)
gym.register("Windy-v0", Windy, max_episode_steps=1000)
gym.register("Noisy-v0", Noisy, max_episode_steps=7)

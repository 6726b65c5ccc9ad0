"""Tiny environments whose right answers are known, and agents small enough to run on them in a moment."""

from functools import partial

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv

from arcadelab.agents import A2C, DQN, PPO, PQN, QRDQN, LambdaDQN

STATES = np.eye(3, dtype=np.float32)
IMAGE = spaces.Box(0, 255, (36, 36, 3), np.uint8)
VECTOR = spaces.Box(-1, 1, (3,))

_REPLAY = {"buffer_size": 64, "learning_starts": 8, "batch_size": 8, "train_freq": 2, "n_steps": 2}
SMALL = {
    DQN: _REPLAY | {"double": True, "dueling": True, "prioritized": True},
    QRDQN: _REPLAY | {"n_quantiles": 4},
    LambdaDQN: {"buffer_size": 64, "learning_starts": 4, "batch_size": 8, "train_freq": 4, "gradient_steps": 1}
    | {"reward_memory": True},
    PQN: {"n_steps": 4, "batch_size": 8, "n_epochs": 1},
    PPO: {"n_steps": 8, "batch_size": 8, "n_epochs": 1},
    A2C: {"n_steps": 4},
}
LEARNERS = list(SMALL)


def small(algorithm, env, policy="MlpPolicy", **options):
    return algorithm(policy, env, **{"seed": 0, "device": "cpu"} | SMALL.get(algorithm, {}) | options)


def many(make, count=4):
    return DummyVecEnv([partial(lambda index: Monitor(make(index)), index) for index in range(count)])


class KnownValues(gym.Env):
    """Episodes take turns. State 0 leads to state 1, which pays 1 per step until a time-out. State 2 pays 1 and ends.

    So the values are gamma / (1 - gamma), 1 / (1 - gamma) and 1. Stopping at a time-out, going on after a true end,
    or reading the next episode's first state each give other values.
    """

    def __init__(self, index=0):
        self.observation_space, self.action_space = spaces.Box(0, 1, (3,)), spaces.Discrete(2)
        self.limit, self.episodes = 2 + index, index

    def reset(self, *, seed=None, options=None):
        self.episodes, self.time = self.episodes + 1, 0
        self.state = 2 * (self.episodes % 2)
        return STATES[self.state], {}

    def step(self, action):
        reward, terminated = float(self.state > 0), self.state == 2
        self.state, self.time = 1, self.time + 1
        return STATES[1], reward, terminated, self.time == self.limit, {}


class Identity(gym.Env):
    """Pays 1 for naming the state on show. With continuous actions it charges for the distance from state - 1."""

    def __init__(self, index=0, continuous=False):
        self.observation_space = spaces.Box(0, 1, (3,))
        self.action_space = spaces.Box(-2, 2, (1,)) if continuous else spaces.Discrete(3)
        self.continuous = continuous

    def _show(self):
        self.state = int(self.np_random.integers(3))
        return STATES[self.state]

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.time = 0
        return self._show(), {}

    def step(self, action):
        reward = -abs(action[0] - (self.state - 1)) if self.continuous else action == self.state
        self.time += 1
        return self._show(), float(reward), False, self.time == 5, {}


class Noise(gym.Env):
    """Random observations of any space, with true ends and time-outs."""

    def __init__(self, space):
        self.observation_space, self.action_space = space, spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.observation_space.seed(int(self.np_random.integers(2**31)))
        self.time = 0
        return self.observation_space.sample(), {}

    def step(self, action):
        self.time += 1
        return self.observation_space.sample(), float(action), self.np_random.random() < 0.2, self.time == 4, {}

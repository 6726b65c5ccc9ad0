"""A user's own algorithms, networks, rules and games, which studies reach as `own_agents:Name`."""

import gymnasium as gym
import numpy as np
import stable_baselines3 as sb3
import torch
from gymnasium import spaces
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

from arcadelab.agents import DQN


class Unchanged(DQN):
    pass


class Doubled(DQN):
    def __init__(self, *args, double=True, **kwargs):
        super().__init__(*args, double=double, **kwargs)


class Drifting(sb3.DQN):
    """Its discount follows a count of its own, which a checkpoint knows nothing of."""

    def __init__(self, *args, Drift=0.01, **kwargs):
        super().__init__(*args, **kwargs)
        self.drift, self.progress = Drift, 0

    def train(self, gradient_steps, batch_size=100):
        self.progress += 1
        self.gamma = 1 / (1 + self.drift * self.progress)
        super().train(gradient_steps, batch_size)
        self.logger.record("own/gamma", self.gamma)
        self.logger.record("own/remark", "no number")
        self.logger.dump(self.num_timesteps)


class Declared(Drifting):
    checkpointed = ("progress", "gamma")


class Broken(sb3.A2C):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.rate = 1 / 0


class BreaksLater(sb3.A2C):
    def train(self):
        raise KeyError("advantage")


class Tabular(BaseAlgorithm):
    """It has no policy and no rollouts, and all that it learns is in an array."""

    def __init__(self, env, seed=None):
        super().__init__(torch.nn.Identity, env, 0.0, seed=seed)
        self.paid = np.zeros((3, 3))
        self.set_random_seed(seed)

    def _setup_model(self):
        pass

    def _get_torch_save_params(self):
        return [], []

    def learn(self, total_timesteps, callback=None):
        total_timesteps, callback = self._setup_learn(total_timesteps, callback)
        while self.num_timesteps < total_timesteps:
            action, cue = self.action_space.sample(), self._last_obs.argmax()
            self._last_obs, rewards, _, _ = self.env.step([action])
            self.paid[cue, action] = rewards[0]
            self.num_timesteps += 1
            callback.on_step()

    def predict(self, observation, state=None, episode_start=None, deterministic=False):
        return self.paid[observation.argmax(axis=-1)].argmax(axis=-1), None


class Encoder(BaseFeaturesExtractor):
    def __init__(self, observation_space, width=8, declared=None):
        super().__init__(observation_space, declared or width)
        self.layer = torch.nn.Linear(spaces.flatdim(observation_space), width)

    def forward(self, observations):
        return self.layer(observations).tanh()


class Annealed(Encoder):
    calls = 0

    def forward(self, observations):
        self.calls += self.training
        return super().forward(observations) * (1 + 1 / (1 + self.calls))


class Leans:
    def __init__(self, weight=1.0):
        self.weight = weight

    def predict(self, observation):
        return int(observation[2] + self.weight * observation[3] > 0)


class LeansInBatches:
    def predict(self, observation, state=None, episode_start=None, deterministic=False):
        return (observation[:, 2] + observation[:, 3] > 0).astype(int), None


class Remembers:
    cue = None

    def predict(self, observation):
        self.cue = observation.argmax() if self.cue is None else self.cue
        return self.cue


class ReadsParts:
    def predict(self, observation):
        assert observation["picture"].shape == (5, 5, 3) and observation["picture"].max() == 200
        return observation["cue"]


class Illegal:
    def predict(self, observation):
        return 7


class Cue(gym.Env):
    """Pays for naming the cue. With `delay`, it is shown only at first, and only the last answer counts."""

    observation_space = spaces.Box(0, 1, (3,))
    action_space = spaces.Discrete(3)

    def __init__(self, delay=0):
        self.delay = delay

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cue = int(self.np_random.integers(3))
        self.left = self.delay and self.delay + int(self.np_random.integers(2))
        return self.shown(), {}

    def shown(self):
        return np.eye(3, dtype=np.float32)[self.cue]

    def step(self, action):
        self.left -= 1
        observation = np.zeros(3, np.float32) if self.delay else self.shown()
        return observation, float(self.left < 0 and action == self.cue), self.left < 0, False, {}


class FarCue(Cue):
    observation_space = spaces.Box(0, 6000, (3,), np.int64)

    def shown(self):
        return 5000 + super().shown().astype(np.int64)


class PlanesCue(Cue):
    observation_space = spaces.Box(0, 1, (8, 8, 2), bool)

    def shown(self):
        planes = np.zeros((8, 8, 2), bool)
        planes[2 + self.cue, 3, 1] = True
        return planes


class PartsCue(Cue):
    observation_space = spaces.Dict({"cue": spaces.Discrete(3), "picture": spaces.Box(0, 255, (5, 5, 3), np.uint8)})

    def shown(self):
        picture = np.zeros((5, 5, 3), np.uint8)
        picture[self.cue, 0, 2] = 200
        return {"cue": self.cue, "picture": picture}


class Cards(gym.Env):
    """Each of five cards can be taken once, and an illegal move is an error."""

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012
    observation_space = spaces.Box(0, 1, (1,))
    action_space = spaces.Discrete(5)

    def __init__(self, render_mode=None):
        self.render_mode = render_mode

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.left = self.np_random.permutation(5) > 0
        return np.zeros(1, np.float32), {}

    def action_masks(self):
        return self.left

    def step(self, action):
        assert self.left[action], "that card is gone"
        self.left[action] = False
        return np.zeros(1, np.float32), 1.0, not self.left.any(), False, {}

    def render(self):
        return np.zeros((16, 16, 3), np.uint8)


for game in (Cue, FarCue, PlanesCue, PartsCue, Cards):
    gym.register(f"Own{game.__name__}-v0", game)

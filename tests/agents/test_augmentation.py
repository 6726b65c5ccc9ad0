"""Random shifts, and the agents that learn from them."""

from itertools import product

import gymnasium as gym
import numpy as np
import pytest
import torch
from agents.toy_tasks import KnownValues, many, small
from gymnasium import spaces
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.common.torch_layers import FlattenExtractor

from arcadelab.agents import DQN, PQN, QRDQN, LambdaDQN
from arcadelab.agents.kernels.shifts import shifted

Q_LEARNERS = [DQN, QRDQN, LambdaDQN, PQN]
CENTRE = 4


class Dot(gym.Env):
    observation_space, action_space = spaces.Box(0, 255, (1, 9, 9), np.uint8), spaces.Discrete(2)
    image = np.pad(np.full((1, 1, 1), 255, np.uint8), [(0, 0), (CENTRE, CENTRE), (CENTRE, CENTRE)])

    def reset(self, *, seed=None, options=None):
        return self.image, {}

    def step(self, action):
        return self.image, 0.0, False, False, {}


def test_a_shift_is_a_crop_of_the_image_with_its_edges_repeated():
    images = np.random.default_rng(0).integers(256, size=(3, 2, 5, 70), dtype=np.uint8)
    shifts = np.array([(down, across) for down in (-9, -1, 0, 2) for across in (-80, -3, 0, 1, 80)])
    rows = np.arange(len(shifts)) % 3
    padded = np.pad(images, [(0, 0), (0, 0), (80, 80), (80, 80)], "edge")
    crops = [padded[row, :, y : y + 5, x : x + 70] for row, (y, x) in zip(rows, shifts + 80, strict=True)]
    assert np.array_equal(shifted(images[rows], shifts), crops)


@pytest.mark.parametrize("max_shift", [0, 1])
@pytest.mark.parametrize("algorithm", Q_LEARNERS)
def test_an_agent_learns_from_every_shift_and_acts_on_the_true_image(algorithm, max_shift):
    learned_from, acted_on = set(), set()

    class Watching(FlattenExtractor):
        def forward(self, images):
            places = {tuple(each) for each in (images[:, 0].nonzero()[:, 1:] - CENTRE).tolist()}
            if torch.is_grad_enabled():
                learned_from.update(places)
            elif len(images) == 3:  # the number of games, and the size of no batch
                acted_on.update(places)
            return super().forward(images)

    options = {"max_shift": max_shift, "policy_kwargs": {"features_extractor_class": Watching, "net_arch": []}}
    small(algorithm, many(lambda _: Dot(), 3), **options).learn(240)
    assert learned_from == set(product(range(-max_shift, max_shift + 1), repeat=2))
    assert acted_on == {(0, 0)}


def test_the_replay_shifts_an_image_and_the_next_apart():
    batch = small(DQN, Dot(), max_shift=1).learn(8).replay_buffer.draw(900)
    alike = (batch.observations == batch.next_observations).all(axis=(1, 2, 3))
    assert alike.mean() == pytest.approx(1 / 9, abs=0.04)


@pytest.mark.parametrize("algorithm", Q_LEARNERS)
def test_a_shift_needs_images_and_is_not_negative(algorithm):
    with pytest.raises(ValueError, match="max_shift must be 0 or more"):
        small(algorithm, Dot(), max_shift=-1)
    with pytest.raises(ValueError, match="max_shift needs observations that are images"):
        small(algorithm, KnownValues(), max_shift=1)


def test_a_buffer_that_would_not_shift_is_refused():
    with pytest.raises(ValueError, match="need the built-in buffer"):
        small(QRDQN, Dot(), max_shift=1, replay_buffer_class=ReplayBuffer)

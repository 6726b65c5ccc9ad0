"""What an episode has paid so far, as an input of the state's value in learning.

A screen may not show which rewards are already taken. Going back to an earlier scene then seems to offer them again,
and bootstrapping teaches an agent to walk in circles. The memory tells the two visits apart. It moves all of a state's
Q-values alike, so the choice of action needs only the observation.
"""

from typing import Any

import numpy as np
import torch
from stable_baselines3.common.type_aliases import PyTorchObs
from torch import Tensor, nn

from arcadelab.agents.policies import OnlineQPolicy

FADING = np.array([1.0, 0.95], np.float32)  # a memory is the episode's sum of rewards, and that of its recent ones
_FREQUENCIES = (1.0, 2.0, 4.0, 8.0, 16.0)  # so that a small layer can tell neighbouring sums apart
_WIDTH = 64


def remembering(memories: np.ndarray, rewards: np.ndarray) -> np.ndarray:
    later: np.ndarray = memories * FADING + rewards[..., None]
    return later


class RememberingPolicy(OnlineQPolicy):
    def _build_networks(self) -> None:
        super()._build_networks()
        inputs = self.q_net.features_dim + len(FADING) + 2 * len(_FREQUENCIES)
        self.offset_net = nn.Sequential(nn.Linear(inputs, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, 1))
        # The few inputs of the memory start as strong as the many features together.
        first: Any = self.offset_net[0]
        of_memory = first.weight.data[:, self.q_net.features_dim :]
        of_memory *= (inputs / of_memory.shape[1]) ** 0.5

    def q_and_offsets(self, observations: PyTorchObs, memories: Tensor) -> tuple[Tensor, Tensor]:
        """The Q-values from the observations alone, and what the memories add to each row of them."""
        network: Any = self.q_net
        features = network.extract_features(observations, network.features_extractor)
        sizes = memories.sign() * memories.abs().log1p()
        angles = sizes[:, :1] * sizes.new_tensor(_FREQUENCIES)
        offsets = self.offset_net.forward(torch.cat([features, sizes, angles.sin(), angles.cos()], dim=1))
        return network.from_features(features), offsets

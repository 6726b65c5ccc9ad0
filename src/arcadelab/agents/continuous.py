"""SB3's and sb3-contrib's algorithms for continuous actions, made resumable and held to the step budget.

Their constructors and updates are the libraries' own.
"""

import sb3_contrib
import stable_baselines3 as sb3

from arcadelab.agents.stock import OffPolicy


class SAC(OffPolicy, sb3.SAC):
    """Haarnoja et al. (2018), "Soft Actor-Critic Algorithms and Applications"."""


class TD3(OffPolicy, sb3.TD3):
    """Fujimoto et al. (2018), "Addressing Function Approximation Error in Actor-Critic Methods"."""


class TQC(OffPolicy, sb3_contrib.TQC):
    """Kuznetsov et al. (2020), "Controlling Overestimation Bias with Truncated Mixture of ... Quantile Critics"."""


class CrossQ(OffPolicy, sb3_contrib.CrossQ):
    """Bhatt et al. (2024), "CrossQ: Batch Normalization in Deep Reinforcement Learning for Greater ... Simplicity"."""

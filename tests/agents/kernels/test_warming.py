"""What is compiled, and when."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

STUDIES = """
import gc
import gymnasium as gym
import numpy as np
from numba.core.registry import CPUDispatcher
from stable_baselines3.common.vec_env import DummyVecEnv

from arcadelab.agents import A2C, DQN, PPO, PQN, QRDQN
from arcadelab.agents.fast_path import CompiledPolicy
from arcadelab.agents.kernels.running_statistics import CompiledNormalize
from arcadelab.agents.warming import warm_up

def compiled():
    kernels = [each for each in gc.get_objects() if type(each) is CPUDispatcher]
    return {(each.__name__, kinds) for each in kernels for kinds in each.signatures}

def game(name, dtype):
    env = gym.wrappers.DtypeObservation(gym.make(name, max_episode_steps=3), dtype)
    return CompiledNormalize(DummyVecEnv([lambda: env]))

warm_up()
warm = compiled()
replay = {"learning_starts": 1, "buffer_size": 9, "batch_size": 1}
for agent in (
    DQN("MlpPolicy", game("CartPole-v1", np.float64), double=True, **replay),
    DQN("MlpPolicy", game("CartPole-v1", np.float32), dueling=True, categorical=True, noisy=True, **replay),
    QRDQN("MlpPolicy", game("CartPole-v1", np.float32), n_quantiles=1, **replay),
    PQN("MlpPolicy", game("CartPole-v1", np.float32), n_steps=3),
    A2C("MlpPolicy", game("CartPole-v1", np.float32), n_steps=1),
    PPO("MlpPolicy", game("Pendulum-v1", np.float64), n_steps=2, batch_size=2),
):
    policy = CompiledPolicy.of(agent.learn(8).policy)
    policy.act(agent.get_env().reset(), noisy=False)
assert compiled() == warm, compiled() - warm
"""


def test_no_kernel_is_compiled_after_the_warm_up():
    subprocess.run([sys.executable, "-c", STUDIES], check=True)


def test_the_width_follows_the_processor_that_numba_caches_for():
    script = "from arcadelab.agents.kernels.lanes import LANES; assert LANES == 32"
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"NUMBA_CPU_FEATURES": "+avx512f"}, check=True)

"""The compiled normalization against SB3's."""

import numpy as np
import pytest
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

from arcadelab.agents.kernels.running_statistics import CompiledNormalize


@pytest.mark.parametrize(
    "options", [{}, {"clip_obs": 1, "clip_reward": 0.2}, {"norm_obs": False}, {"norm_reward": False}]
)
def test_it_gives_sb3s_observations_rewards_and_statistics(options):
    ours, stock = (
        kind(make_vec_env("CartPole-v1", 3, seed=0), **options) for kind in (CompiledNormalize, VecNormalize)
    )
    np.testing.assert_allclose(ours.reset(), stock.reset(), atol=1e-4)
    ends = 0
    for actions in np.random.default_rng(0).integers(2, size=(60, 3)):
        (seen, rewards, dones, infos), theirs = ours.step(actions), stock.step(actions)
        np.testing.assert_allclose(seen, theirs[0], atol=1e-4)
        np.testing.assert_allclose(rewards, theirs[1], rtol=1e-5)
        for game in dones.nonzero()[0]:
            ends += 1
            np.testing.assert_allclose(*(each[game]["terminal_observation"] for each in (infos, theirs[3])), atol=1e-4)
    assert ends > 2
    assert vars(ours.ret_rms) == pytest.approx(vars(stock.ret_rms))

"""DQN's updates in NumPy against autograd's."""

import copy

import pytest
import torch
from stable_baselines3.common.env_util import make_vec_env
from torch.testing import assert_close

from arcadelab.agents.bodies import MlpBody
from arcadelab.agents.dqn import DQN
from arcadelab.agents.kernels.dense import DenseQ
from arcadelab.agents.updates import AutogradQ, dqn_update


def agent(head=(), body=None, **settings):
    body = {"net_arch": [16, 8], "scale": [1, 2, 9, 3]} | (body or {})
    policy = {"features_extractor_class": MlpBody, "features_extractor_kwargs": body, "net_arch": list(head)}
    pace = {"learning_starts": 20, "train_freq": 1, "target_update_interval": 20, "learning_rate": 0.01}
    return DQN("MlpPolicy", make_vec_env("CartPole-v1", 2), policy_kwargs=policy, seed=0, **pace, **settings)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"double": True, "n_steps": 3, "max_grad_norm": 0.1},
        {"prioritized": True, "loss": "squared", "tau": 0.5},
        {"prioritized": True, "head": [5]},
    ],
)
def test_training_matches_autograd(settings, monkeypatch):
    fast = agent(**settings).learn(100)
    assert fast._dense is not None
    monkeypatch.setattr(DenseQ, "of", lambda network: None)
    plain = agent(**settings).learn(100)
    assert plain._dense is None
    assert_close(fast.policy.state_dict(), plain.policy.state_dict(), rtol=1e-3, atol=1e-4)
    # Adam's steps hardly depend on the size of the gradients, but its moments do.
    moments = [each.policy.optimizer.state_dict()["state"] for each in (fast, plain)]
    assert_close(*moments, rtol=1e-3, atol=1e-5)
    assert fast.logger.name_to_value["train/loss"] == pytest.approx(plain.logger.name_to_value["train/loss"], 1e-3)


@pytest.mark.parametrize(
    "settings", [{"dueling": True}, {"body": {"layer_norm": True}}, {"body": {"activation": "tanh"}}]
)
def test_other_networks_are_left_to_autograd(settings):
    assert DenseQ.of(agent(**settings).q_net) is None


def test_an_update_is_the_same_on_both_back_ends_and_changes_nothing():
    trained = agent().learn(60)
    networks, batch = (trained.q_net, trained.q_net_target), trained.replay_buffer.sample(16)
    before = copy.deepcopy(trained.policy.state_dict())
    fast = dqn_update(batch, *map(DenseQ.of, networks), 0.9, True, "huber")
    plain = dqn_update(batch, *(AutogradQ(each, list(each.parameters())) for each in networks), 0.9, True, "huber")
    assert_close(fast, plain)
    assert_close(trained.policy.state_dict(), before, rtol=0, atol=0)
    assert all(parameter.grad is None for parameter in trained.policy.parameters())


def test_a_loaded_agent_trains_its_own_weights(tmp_path):
    agent().learn(40).save(tmp_path / "model.zip")
    loaded = DQN.load(tmp_path / "model.zip", make_vec_env("CartPole-v1", 2)).learn(40)
    observations = torch.randn(3, 4)
    assert_close(loaded._dense[0].forward(observations), loaded.q_net(observations).detach())

"""Each learning rule against numbers worked out by hand."""

import numpy as np
import pytest
import torch
from agents.toy_tasks import STATES, KnownValues, many
from stable_baselines3.common.logger import Logger
from torch import tensor

from arcadelab.agents import DQN
from arcadelab.agents.rules import dueling_q, importance_weights, q_lambda_returns, q_target, td_loss


def test_dueling_centres_each_rows_advantages_on_their_mean():
    q = dueling_q(tensor([[10.0], [-1.0]]), tensor([[1.0, 2.0, 6.0], [0.0, 0.0, 3.0]]))
    assert q.tolist() == [[8, 9, 13], [-2, -2, 1]]


def test_q_learning_takes_the_best_value_and_double_q_the_online_networks_choice():
    rewards, discounts = tensor([[1.0], [2.0], [3.0]]), tensor([[0.5], [0.25], [0.0]])
    online = tensor([[50.0, 70.0, 60.0], [-1.0, -3.0, -2.0], [0.0, 1.0, 2.0]])
    target = tensor([[2.0, 4.0, 100.0], [8.0, 400.0, 12.0], [99.0, 99.0, 99.0]])
    assert q_target(rewards, discounts, target, target).tolist() == [[51], [102], [3]]
    assert q_target(rewards, discounts, online, target).tolist() == [[3], [4], [3]]


@pytest.mark.parametrize(
    ("kind", "weights", "expected"),
    [
        ("huber", None, (0.125 + 2.5) / 2),
        ("squared", None, (0.25 + 9) / 2),
        ("huber", tensor([[1.0], [0.5]]), (0.125 + 1.25) / 2),
        ("squared", tensor([[1.0], [0.5]]), (0.25 + 4.5) / 2),
    ],
)
def test_losses(kind, weights, expected):
    assert td_loss(tensor([[1.5], [-1.0]]), tensor([[1.0], [2.0]]), kind, weights).item() == expected


@pytest.mark.parametrize(("beta", "expected"), [(0, [1, 1, 1]), (0.5, [0.5, 1, 0.25]), (1, [0.25, 1, 0.0625])])
def test_importance_weights(beta, expected):
    assert importance_weights(np.array([8.0, 2.0, 32.0]), beta).tolist() == expected


@pytest.mark.parametrize(
    ("q_lambda", "unbroken"), [(0.0, [5.0, 10.0, 20.0]), (0.5, [5.75, 11.0, 20.0]), (1.0, [7.0, 12.0, 20.0])]
)
def test_q_lambda_mixes_returns_and_stops_at_each_end(q_lambda, unbroken):
    # Three games: one goes on, one ends at time 0 and one times out at time 0. Rewards of 1000 must not leak back.
    rewards = np.array([[1.0, 1, 1], [2, 1000, 1000], [4, 0, 0]])
    next_values = np.array([[8.0, 0, 6], [16, 0, 0], [32, 0, 0]])
    dones = np.array([[False, True, True], [False] * 3, [False] * 3])
    returns = q_lambda_returns(rewards, next_values, dones, 0.5, q_lambda)
    assert returns.T.tolist() == [unbroken, [1, 1000, 0], [4, 1000, 0]]


def tabular_dqn(**options):
    """Its Q-values are tables, and its replay holds one step: state 0, action 1, reward 1, state 1."""
    policy = {"net_arch": [], "optimizer_class": torch.optim.SGD}
    agent = DQN("MlpPolicy", many(KnownValues, 1), 0.1, 8, gamma=0.5, policy_kwargs=policy, seed=0, **options)
    agent.set_logger(Logger(None, []))
    tables = {agent.q_net: [[50.0, 9, 0], [1, 7, 0]], agent.q_net_target: [[70.0, 4, 0], [80, 10, 0]]}
    for network, table in tables.items():
        network.q_net[0].load_state_dict({"weight": tensor(table), "bias": torch.zeros(2)})
    agent.replay_buffer.add(STATES[:1], STATES[1:2], np.array([1]), np.ones(1), np.zeros(1, bool), [{}])
    return agent


@pytest.mark.parametrize(
    ("options", "loss", "change"),
    [
        ({}, 4.5, 0.1),  # the target is 1 + 10 / 2 and Q is 1
        ({"double": True}, 1.5, 0.1),  # the online network picks action 0, so the target is 1 + 4 / 2
        ({"double": True, "loss": "squared"}, 4.0, 0.4),
        ({"loss": "squared", "max_grad_norm": None}, 25.0, 1.0),
        ({"loss": "squared", "max_grad_norm": 2**0.5}, 25.0, 0.1),  # the weight and the bias share the norm
    ],
)
def test_one_dqn_update(options, loss, change):
    agent = tabular_dqn(**options)
    agent.train(gradient_steps=1, batch_size=2)
    assert agent.logger.name_to_value["train/loss"] == pytest.approx(loss)
    assert agent.q_net.q_net[0].weight.flatten().tolist() == pytest.approx([50, 9, 0, 1 + change, 7, 0])


def test_a_prioritized_update_weighs_its_loss_and_stores_its_errors():
    agent = tabular_dqn(prioritized=True, priority_alpha=1.0, priority_beta=1.0, loss="squared")
    replay = agent.replay_buffer
    replay.add(STATES[2:], STATES[1:2], np.array([0]), np.array([2.0]), np.ones(1, bool), [{}])
    replay.update_priorities(np.array([0, 1]), np.array([2.999, 0.999]))
    agent.train(gradient_steps=1, batch_size=4)
    # Three draws with an error of 5 and a weight of 1/3, and one with an error of 2 and a weight of 1.
    assert agent.logger.name_to_value["train/loss"] == pytest.approx((25 + 4) / 4)
    _, slots, weights = replay.sample_by_priority(7, 1.0)
    assert (slots[0], slots[-1]) == (0, 1)
    assert weights[0].item() == pytest.approx(2.001 / 5.001)


def test_the_dueling_switch_adds_a_value_stream():
    agent = DQN("MlpPolicy", many(KnownValues, 1), buffer_size=8, dueling=True, device="cpu")
    states = tensor(STATES)
    torch.testing.assert_close(agent.q_net(states).mean(dim=1, keepdim=True), agent.q_net.value_net(states))

"""Distributions of returns and noisy layers, against numbers worked out by hand."""

from math import log

import gymnasium as gym
import numpy as np
import pytest
import sb3_contrib
import torch
from agents.toy_tasks import STATES, KnownValues, many, small
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn, tensor
from torch.testing import assert_close

from arcadelab.agents import DQN, QRDQN, rules
from arcadelab.agents.bodies import MlpBody
from arcadelab.agents.noisy import NoisyLinear, with_noise
from arcadelab.agents.return_range import ReturnRange
from arcadelab.agents.schedules import LearningRate

ATOMS = tensor([-2.0, 0.0, 2.0, 4.0])


@pytest.mark.parametrize(
    ("reward", "discount", "expected"),
    [
        (0, 1, [0.1, 0.2, 0.3, 0.4]),  # each lands on itself
        (1, 0.5, [0, 0.1 + 0.1, 0.1 + 0.3 + 0.2, 0.2]),  # they land on 0, 1, 2 and 3
        (-1.5, 0, [0.75, 0.25, 0, 0]),  # the episode ended
        (3, 1, [0, 0.05, 0.05 + 0.1, 0.1 + 0.3 + 0.4]),  # 1, 3, and two beyond the last
        (-9, 1, [1, 0, 0, 0]),
    ],
)
def test_the_categorical_projection(reward, discount, expected):
    target = rules.categorical_target(tensor([[reward]]), tensor([[discount]]), tensor([[0.1, 0.2, 0.3, 0.4]]), ATOMS)
    assert target[0].tolist() == pytest.approx(expected, abs=1e-6)


def test_the_divergence_is_zero_for_a_perfect_estimate():
    estimates, targets = tensor([[0.5, 0.5], [0.25, 0.75]]), tensor([[0.5, 0.5], [1.0, 0.0]])
    assert rules.divergences(estimates.log(), targets).tolist() == pytest.approx([0, log(4)])


def test_quantile_losses_weigh_each_side_by_the_level():
    # At the level 1/4, the errors are 0.5 and 3. At 3/4 they are -1.5 and 1.
    lower, upper = 0.25 * 0.125 + 0.25 * 2.5, 0.25 * 1 + 0.75 * 0.5
    assert rules.quantile_losses(tensor([[0.0, 2.0]]), tensor([[0.5, 3.0]])).tolist() == [(lower + upper) / 2]


def tabular(algorithm, online, target, **options):
    """Each network's outputs are a table by state. The replay holds one step: state 0, action 1, reward 1, state 1."""
    policy = {"net_arch": [], "optimizer_class": torch.optim.SGD}
    agent = algorithm("MlpPolicy", many(KnownValues, 1), 0.1, 8, gamma=0.5, policy_kwargs=policy, seed=0, **options)
    agent.set_logger(Logger(None, []))
    heads = [each for each in agent.policy.modules() if isinstance(each, nn.Linear)]
    for head, table in zip(heads, (online, target), strict=True):
        weight = torch.zeros_like(head.weight)
        weight[:, :2] = table.flatten(1).T
        head.load_state_dict({"weight": weight, "bias": torch.zeros(len(weight))})
    agent.replay_buffer.add(STATES[:1], STATES[1:2], np.array([1]), np.ones(1), np.zeros(1, bool), [{}])
    agent.train(gradient_steps=1, batch_size=2)
    return agent.logger.name_to_value["train/loss"], heads[0].bias.view(-1, 2)[:, 1].tolist()


# The tables are state x atom x action.
@pytest.mark.parametrize(("double", "wanted"), [(False, [0.125, 0.875]), (True, [0.375, 0.625])])
def test_one_categorical_update(double, wanted):
    # The atoms 0 and 2 move to 1 and 2. The target network prefers action 1 in state 1, and the online one action 0.
    online = tensor([[[0.5, 0.5], [0.5, 0.5]], [[0.1, 0.5], [0.9, 0.5]]]).log()
    target = tensor([[[0.5, 0.5], [0.5, 0.5]], [[0.75, 0.25], [0.25, 0.75]]]).log()
    loss, change = tabular(DQN, online, target, categorical=True, n_atoms=2, value_range=(0, 2), double=double)
    assert loss == pytest.approx(sum(share * log(share / 0.5) for share in wanted), abs=1e-6)
    assert change == pytest.approx([0.1 * (share - 0.5) for share in wanted])


@pytest.mark.parametrize(("double", "errors"), [(False, (4, 6)), (True, (2, 3))])
def test_one_quantile_update(double, errors):
    online = tensor([[[0.0, 0.0], [0.0, 0.0]], [[9.0, 1.0], [9.0, 1.0]]])
    target = tensor([[[0.0, 0.0], [0.0, 0.0]], [[2.0, 6.0], [4.0, 10.0]]])
    loss, change = tabular(QRDQN, online, target, n_quantiles=2, double=double)
    assert loss == pytest.approx(np.mean(errors) - 0.5)
    assert change == pytest.approx([0.025, 0.075])


def test_with_no_switch_the_quantile_update_is_sb3_contribs():
    class Stock(QRDQN):
        train = sb3_contrib.QRDQN.train

    trained = []
    for algorithm in (Stock, QRDQN):
        agent = algorithm("MlpPolicy", many(KnownValues), 0.01, 64, 8, n_steps=2, n_quantiles=4, seed=0)
        agent.compiles = False
        trained.append(agent.learn(80).policy.state_dict())
    assert_close(*trained, atol=1e-4, rtol=1e-4)


def test_a_dueling_head_centres_each_atom_by_itself():
    agent = QRDQN(
        "MlpPolicy", many(KnownValues, 1), 0.1, 8, n_quantiles=2, dueling=True, policy_kwargs={"net_arch": []}
    )
    network = agent.quantile_net
    for head, bias in ((network.quantile_net, [1.0, 3, 10, 20]), (network.value_net, [100.0, 200])):
        head[0].load_state_dict({"weight": torch.zeros(len(bias), 3), "bias": tensor(bias)})
    assert network(tensor(STATES[:1])).tolist() == [[[99, 101], [195, 205]]]


def test_the_range_of_returns_holds_zero_and_forgets_no_episode():
    seen = ReturnRange(2)
    assert seen.ends(1) == (-1, 1)
    seen.add(np.array([4.0, 2]), np.array([False, True]), 0.5)
    seen.add(np.array([6.0, 1]), np.array([True, False]), 0.5)
    assert seen.ends(1) == (0, 16)
    seen.add(np.array([0.0, -2.5]), np.array([False, False]), 0.5)
    assert seen.ends(2) == (-2.5, 8)


@pytest.mark.parametrize("gamma", [0.5, 0.9, 0.99, 1])
def test_the_range_holds_the_return_from_every_step(gamma):
    toll, wage, prize_first = [-1] * 20 + [30], [1] * 20 + [-30], [10] + [1] * 99
    stream = np.random.default_rng(0)
    for rewards in (toll, wage, prize_first, *stream.standard_cauchy((20, 30))):
        seen = ReturnRange(1)
        for reward in rewards:
            seen.add(np.array([reward]), np.array([False]), gamma)
        lowest, highest = seen.ends(1)
        returns = [np.polyval(rewards[start:][::-1], gamma) for start in range(len(rewards))]
        assert lowest <= min(returns) and max(returns) <= highest


@pytest.mark.parametrize(("scale", "normalize"), [(1000, False), (0.001, False), (1000, True)])
def test_categorical_values_are_right_at_any_scale_of_rewards(scale, normalize, tmp_path):
    env = many(lambda index: gym.wrappers.TransformReward(KnownValues(index), lambda reward: scale * reward))
    env = VecNormalize(env, norm_obs=False, gamma=0.75) if normalize else env
    options = {"buffer_size": 200, "batch_size": 32, "train_freq": 1, "target_update_interval": 16, "gamma": 0.75}
    options |= {"policy_kwargs": {"net_arch": []}, "learning_rate": LearningRate(0.15, hold=0.5)}
    small(DQN, env, categorical=True, **options).learn(1000).save(tmp_path / "model")
    _, values = DQN.load(tmp_path / "model").policy.act(tensor(STATES), deterministic=True)
    unit = env.ret_rms.var**0.5 if normalize else 1
    assert (values * unit / scale).tolist() == pytest.approx([3, 4, 1], abs=0.15)


def test_a_noisy_layer_adds_the_outer_product_of_two_signed_roots(monkeypatch):
    plain = nn.Linear(4, 1)
    plain.load_state_dict({"weight": torch.ones(1, 4), "bias": torch.ones(1)})
    layer, inputs = NoisyLinear(plain, 0.5), tensor([[1.0, 2, 0, 0]])
    monkeypatch.setattr(torch, "randn", lambda *_, **__: tensor([-4.0, 9, -1, 0, 0]))
    with with_noise(layer):
        assert layer(inputs).item() == 4 + 0.25 * -2 * (3 * 1 - 1 * 2 + 1)
    assert layer(inputs).item() == 4


@pytest.mark.parametrize("compiles", [False, True])
def test_noise_replaces_epsilon_is_learned_and_stays_out_of_play(compiles):
    body = {"features_extractor_class": MlpBody, "features_extractor_kwargs": {"net_arch": [8]}, "net_arch": []}
    agent = DQN("MlpPolicy", many(KnownValues), 0.01, 64, 8, noisy=True, noisy_sigma=5, policy_kwargs=body, seed=0)
    agent.compiles = compiles
    layers = [each for each in agent.q_net.modules() if isinstance(each, NoisyLinear)]
    assert agent.learn(40).exploration_rate == 0
    assert [len(each.weight_sigma.unique()) > 1 for each in layers] == [True, True]
    assert {agent._sample_action(0, n_envs=4)[0][0] for _ in range(30)} == {0, 1}
    assert len({agent.predict(STATES[0])[0].item() for _ in range(30)}) == 1


def test_loaded_weights_keep_their_atoms_while_the_returns_stay_within_them():
    agent = small(DQN, many(KnownValues), categorical=True, n_atoms=3)
    agent.q_net.atoms.copy_(tensor([-30.0, 30, 90]))
    assert agent.learn(40).q_net_target.atoms.tolist() == [-30, 30, 90]

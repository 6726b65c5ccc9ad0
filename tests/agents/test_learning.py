"""Toy tasks with known answers."""

from itertools import product

import numpy as np
import pytest
import sb3_contrib
import stable_baselines3 as sb3
import torch
from agents.toy_tasks import STATES, Identity, KnownValues, many, small

from arcadelab.agents import A2C, DQN, PPO, PQN, QRDQN, LambdaDQN
from arcadelab.agents.build import build_agent, build_without_a_game, count_parameters, precision_used
from arcadelab.agents.registry import AGENTS
from arcadelab.agents.schedules import LearningRate
from arcadelab.agents.task import Task

REPLAY = {"buffer_size": 200, "batch_size": 32, "train_freq": 1, "target_update_interval": 16}
PLAIN = {"weight_decay": 0, "reward_memory": False}
SWITCHES = [
    {"double": double, "dueling": dueling, "prioritized": prioritized, "n_steps": n_steps}
    for double, dueling, prioritized, n_steps in product([False, True], [False, True], [False, True], [1, 3])
]


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        *((DQN, REPLAY | switches) for switches in SWITCHES),
        (DQN, REPLAY | {"loss": "squared", "tau": 0.3, "target_update_interval": 4}),
        (QRDQN, REPLAY | {"n_steps": 1}),
        (QRDQN, REPLAY | {"n_steps": 3}),
        (QRDQN, REPLAY | {"double": True, "dueling": True, "prioritized": True}),
        (DQN, REPLAY | {"categorical": True}),
        (DQN, REPLAY | {"categorical": True, "double": True, "dueling": True, "prioritized": True, "n_steps": 3}),
        (LambdaDQN, {"buffer_size": 200, "batch_size": 32, "train_freq": 2, "gradient_steps": 2} | PLAIN),
        (PQN, {"q_lambda": 0.0, "n_epochs": 2}),
        (PQN, {"q_lambda": 0.9, "n_epochs": 2, "dueling": True}),
        (PPO, {"n_epochs": 2, "n_steps": 4}),
        (A2C, {"n_steps": 2}),
    ],
)
def test_values_under_time_outs_and_true_ends(algorithm, options):
    table = {"policy_kwargs": {"net_arch": []}, "learning_rate": LearningRate(0.15, hold=0.5)}
    agent = small(algorithm, many(KnownValues), gamma=0.75, **table, **options).learn(1000)
    _, values = agent.policy.act(torch.tensor(STATES), deterministic=True)
    assert values.tolist() == pytest.approx([3, 4, 1], abs=0.1)


def built(name, env, **changes):
    agent, task = AGENTS[name], Task(env.observation_space, env.action_space)
    changes = {key: value for key, value in changes.items() if key in agent.settings.model_fields}
    settings = agent.settings(**agent.switches, **changes).with_network_chosen(task)
    return build_agent(settings, task, env, seed=0), build_without_a_game(settings, task).policy


QUICK = {"net_arch": (16,), "learning_rate": 0.02, "gamma": 0.3, "batch_size": 32, "n_epochs": 2, "n_steps": 4}


@pytest.mark.parametrize("name", ["dqn", "ddqn", "dueling-ddqn", "per-ddqn", "rainbow", "qrdqn", "pqn", "ppo", "a2c"])
def test_each_agent_learns_the_identity_and_its_weights_fit_a_rebuilt_policy(name):
    agent, rebuilt = built(name, many(Identity, 8), **QUICK | {"learning_starts": 64, "target_update_interval": 64})
    assert agent.predict(STATES, deterministic=True)[0].tolist() != [0, 1, 2]
    rebuilt.load_state_dict(agent.learn(1200).policy.state_dict())
    assert agent.predict(STATES, deterministic=True)[0].tolist() == [0, 1, 2]
    assert rebuilt.predict(STATES, deterministic=True)[0].tolist() == [0, 1, 2]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ppo", "a2c"])
def test_continuous_actions_are_learned(name):
    agent, _ = built(name, many(lambda index: Identity(continuous=True), 8), **QUICK)
    actions, _ = agent.learn(3000).predict(STATES, deterministic=True)
    assert actions.flatten() == pytest.approx([-1, 0, 1], abs=0.2)


@pytest.mark.parametrize(
    ("name", "stock"), [("dqn", sb3.DQN), ("qrdqn", sb3_contrib.QRDQN), ("ppo", sb3.PPO), ("a2c", sb3.A2C)]
)
def test_stock_sb3_goes_on_training_a_run_that_does_not_clip(name, stock, tmp_path):
    agent, _ = built(name, many(Identity, 8), **QUICK, max_grad_norm=None, learning_starts=0)
    agent.learn(16).save(tmp_path / "model")
    weights = stock.load(tmp_path / "model", many(Identity, 8)).learn(64).policy.parameters_to_vector()
    assert np.isfinite(weights).all()
    assert not np.array_equal(weights, agent.policy.parameters_to_vector())


def test_the_random_agent_takes_no_steps_and_acts_uniformly():
    agent, _ = built("random", many(Identity))
    actions, _ = agent.learn(100).predict(STATES[[0] * 1500], deterministic=True)
    assert (agent.num_timesteps, count_parameters(agent.policy)) == (0, 0)
    assert np.bincount(actions) / 1500 == pytest.approx([1 / 3] * 3, abs=0.05)


@pytest.mark.parametrize(
    ("asked", "is_native", "used"),
    [("bfloat16", True, "bfloat16"), ("bfloat16", False, "float32"), ("float32", True, "float32")],
)
def test_the_precision_that_is_told_is_the_one_that_runs(asked, is_native, used, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": is_native})
    agent, _ = built("dqn", many(Identity), precision=asked)
    assert precision_used(AGENTS["dqn"].settings(precision=asked)) == used
    assert agent.q_net.features_extractor.arithmetic(agent.device) == getattr(torch, used)
    assert precision_used(AGENTS["random"].settings()) is None


@pytest.mark.parametrize(("given", "epsilon"), [({}, 0.01 / 50), ({"adam_epsilon": 1e-8}, 1e-8)])
def test_qrdqn_has_sb3_contribs_adam_epsilon_unless_given_another(given, epsilon):
    agent, _ = built("qrdqn", many(Identity), batch_size=50, **given)
    assert agent.policy.optimizer.param_groups[0]["eps"] == epsilon


def test_parameters_are_counted_without_the_target_network():
    agent, _ = built("dqn", many(Identity), net_arch=(5,))
    assert count_parameters(agent.policy) == (3 * 5 + 5) + (5 * 3 + 3)


@pytest.mark.parametrize("algorithm", [DQN, QRDQN])
@pytest.mark.parametrize(("tau", "expected"), [(1.0, [0, 0, 8, 8, 8, 8]), (0.25, [0, 0, 2, 2, 2, 3.5])])
def test_the_target_moves_by_tau_at_an_interval_counted_in_agent_steps(algorithm, tau, expected):
    agent = small(algorithm, many(Identity), tau=tau, target_update_interval=12, learning_starts=1000)
    online, target = agent.policy.children()
    online.load_from_vector(np.full_like(online.parameters_to_vector(), 8))
    target.load_from_vector(np.zeros_like(target.parameters_to_vector()))
    seen = [set(target.parameters_to_vector()) for _ in expected if agent.learn(4, reset_num_timesteps=False)]
    assert seen == [{value} for value in expected]

"""Schedules, and acting on them."""

from itertools import groupby

import numpy as np
import pytest
import torch
from agents.toy_tasks import STATES, Identity, many, small
from stable_baselines3.common.vec_env import DummyVecEnv

from arcadelab.agents import DQN, PQN, QRDQN
from arcadelab.agents.exploration import Explorer
from arcadelab.agents.schedules import Epsilon, LearningRate

EXPLORERS = [DQN, QRDQN, PQN]


@pytest.mark.parametrize(
    ("schedule", "rates"),
    [
        (LearningRate(8, "constant"), [8, 8, 8, 8, 8]),
        (LearningRate(8, "linear"), [8, 4, 2, 0, 0]),
        (LearningRate(8, "linear", hold=0.5), [8, 8, 4, 0, 0]),
        (LearningRate(8, "cosine"), [8, 4, 4 - 8**0.5, 0, 0]),
    ],
)
def test_learning_rates_never_go_below_zero(schedule, rates):
    assert [schedule(remaining) for remaining in (1, 0.5, 0.25, 0, -0.1)] == pytest.approx(rates)


@pytest.mark.parametrize(
    ("epsilon", "values"),
    [
        (Epsilon("linear", 1.0, 0.2, 0.5), [1, 0.6, 0.2, 0.2]),
        (Epsilon("linear", 0.0, 0.2, 0.5), [0, 0.1, 0.2, 0.2]),
        (Epsilon("linear", 1.0, 0.2, 0.0), [0.2, 0.2, 0.2, 0.2]),
        (Epsilon("exponential-step", 1.0, 0.04, 0.5), [1, 0.2, 0.04, 0.04]),
        (Epsilon("exponential-step", 0.8, 0.15, 0.5, decay=0.5), [0.8, 0.4, 0.2, 0.15]),
    ],
)
def test_epsilon_over_four_steps(epsilon, values):
    assert [epsilon.value(steps, steps / 4) for steps in range(4)] == pytest.approx(values)


@pytest.mark.parametrize(("decay", "after_one"), [(0.5, 0.5), (None, 0.2)])
def test_epsilon_per_episode_waits_for_an_episode_to_end(decay, after_one):
    epsilon = Epsilon("exponential-episode", 1.0, 0.04, 0.5, decay)
    assert epsilon.value(1000, 0.2) == 1
    epsilon.end_episode(0.0, 0.25)
    assert epsilon.value(9000, 0.9) == pytest.approx(after_one)


def test_adaptive_epsilon_falls_with_progress_and_rises_half_a_step_after_a_setback():
    epsilon, values = Epsilon("adaptive", 0.8, 0.02, 0.5, decay=0.25, window=2), []
    for window in ([5, 5], [0, 0], [9, -1], [0, 6], [4, 4], [5, 5], [6, 6], [0, 0]):
        for episode_return in window:
            epsilon.end_episode(episode_return, 0.0)
        values.append(epsilon.value(0, 0.0))
    assert values == pytest.approx([0.8, 0.8, 0.2, 0.4, 0.1, 0.025, 0.02, 0.04])


@pytest.mark.parametrize("algorithm", EXPLORERS)
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"epsilon_schedule": "exponential-step", "epsilon_decay": 0.99}, 0.99**20),
        ({"epsilon_schedule": "exponential-episode", "epsilon_decay": 0.5}, 0.5**4),
    ],
)
def test_schedules_count_over_all_environments_and_restart_with_training(algorithm, options, expected):
    agent = small(algorithm, many(Identity, 2), exploration_final_eps=0.01, **options)
    assert [agent.learn(20).exploration_rate for _ in range(2)] == pytest.approx([expected] * 2)


@pytest.mark.parametrize("algorithm", EXPLORERS)
def test_each_environment_explores_on_its_own_draw(algorithm):
    constant = {"exploration_initial_eps": 0.5, "exploration_final_eps": 0.5, "learning_rate": 0.0}
    no_warm_up = {} if algorithm is PQN else {"learning_starts": 0}
    agent = small(algorithm, many(Identity, 64), random_action_weights=[0, 0, 1], **constant, **no_warm_up)
    for parameter in agent.policy.parameters():
        parameter.data.zero_()  # every value ties, so the greedy action is 0
    taken = []
    agent.learn(640, lambda variables, _: taken.append(variables["actions"].copy()) or True)
    taken.append(agent.predict(STATES[[0] * 64])[0])
    explored = np.array(taken) == 2
    assert set(np.ravel(taken)) == {0, 2}
    assert np.abs(explored.mean(axis=1) - 0.5).max() < 0.25  # one draw for all would give 0 or 1
    assert len(np.unique(explored, axis=0)) == len(explored)
    assert not agent.predict(STATES[[0] * 64], deterministic=True)[0].any()


@pytest.mark.parametrize("algorithm", EXPLORERS)
def test_noisy_play_takes_one_random_action_in_a_hundred_and_tells_its_value(algorithm):
    policy, states = small(algorithm, Identity()).policy, torch.tensor(STATES[[0] * 30_000])
    stream = torch.get_rng_state()
    best_actions, best_values = policy.act(states, deterministic=True)
    assert torch.equal(torch.get_rng_state(), stream)
    actions, values = policy.act(states, deterministic=False)
    assert sorted(actions.bincount().tolist())[:2] == pytest.approx([100, 100], abs=35)
    assert torch.equal(values < best_values, actions != best_actions)


def test_random_actions_follow_their_weights():
    agent = small(DQN, Identity(), random_action_weights=np.array([1, 0, 3]))
    agent.exploration_rate = 1.0
    actions, _ = agent.predict(STATES[[0] * 4000])
    assert np.bincount(actions) / 4000 == pytest.approx([0.25, 0, 0.75], abs=0.03)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"epsilon_schedule": "quadratic"}, "epsilon_schedule"),
        ({"epsilon_schedule": "adaptive", "exploration_initial_eps": 0.0}, "exploration_initial_eps"),
        ({"random_action_weights": [1, 1, 1, 1]}, "random_action_weights"),
        ({"random_action_weights": [0, 0, 0]}, "random_action_weights"),
        ({"random_action_weights": [2, -1, 0]}, "random_action_weights"),
    ],
)
def test_bad_exploration_is_refused_by_name(options, named):
    with pytest.raises(ValueError, match=named):
        small(DQN, Identity(), **options)


def test_a_schedule_that_needs_episodes_warns_where_none_are_reported():
    with pytest.warns(UserWarning, match="Monitor"):
        small(DQN, DummyVecEnv([Identity]), epsilon_schedule="adaptive").learn(2)


@pytest.mark.parametrize("epsilon", [0.1, 0.6, 1.0])
def test_random_runs_keep_epsilon_as_the_share_of_random_steps(epsilon):
    explorer, greedy = Explorer(1000, None, 0, longest_run=3), np.full(500, -1)
    actions = np.array([explorer.explore_in_runs(greedy, epsilon) for _ in range(200)])
    assert (actions >= 0).mean() == pytest.approx(epsilon, abs=0.01)
    lengths = [len(list(run)) for game in actions.T for action, run in groupby(game) if action >= 0]
    assert np.bincount(lengths)[1:4] / len(lengths) == pytest.approx(np.array([36, 9, 4]) / 49, abs=0.015)

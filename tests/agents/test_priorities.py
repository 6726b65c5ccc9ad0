"""The sum tree and prioritized sampling."""

import numpy as np
import pytest
from agents.toy_tasks import Identity, many, small
from gymnasium import spaces
from hypothesis import given, settings
from hypothesis import strategies as st

from arcadelab.agents import DQN
from arcadelab.agents.replay.buffer import Replay
from arcadelab.agents.replay.sum_tree import SumTree


def test_the_tree_never_lands_on_an_empty_slot():
    tree = SumTree(5)
    tree.assign(np.array([1, 2, 4]), np.array([1.0, 3.0, 4.0]))
    assert tree.find(np.array([0, 0.124, 0.125, 0.499, 0.5, 1.0])).tolist() == [1, 1, 2, 2, 4, 4]


@pytest.mark.slow
@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(size=st.integers(1, 40), changes=st.lists(st.tuples(st.integers(0, 39), st.integers(1, 9)), min_size=1))
def test_the_tree_matches_a_running_total(size, changes):
    tree, plain = SumTree(size), np.zeros(size)
    for slot, priority in changes:
        tree.assign(np.array([slot % size]), np.array([float(priority)]))
        plain[slot % size] = priority
    masses = np.arange(plain.sum()) + 0.5
    assert tree.find(masses / plain.sum()).tolist() == plain.cumsum().searchsorted(masses).tolist()
    assert tree.priorities(np.arange(size)).tolist() == plain.tolist()


def add(replay, rewards):
    zeros = np.zeros((2, 1), np.float32)
    replay.add(zeros, zeros, zeros, np.array(rewards), np.zeros(2, bool), [{}, {}])


@pytest.fixture
def replay():
    """Rewards 0 to 3 with priorities 1, 2, 4 and 1: the square roots of their errors' sizes plus 0.001."""
    replay = Replay(4, spaces.Box(0, 1, (1,)), spaces.Discrete(2), n_envs=2, priority_alpha=0.5, seed=0)
    add(replay, [0, 1])
    add(replay, [2, 3])
    replay.update_priorities(np.arange(4), np.array([0.999, -3.999, 15.999, 0.999]))
    return replay


def test_draws_and_weights_follow_the_priorities(replay):
    batch, slots, weights = replay.sample_by_priority(8, beta=0.5)
    assert batch.rewards.flatten().tolist() == slots.tolist() == [0, 1, 1, 2, 2, 2, 2, 3]
    assert weights.flatten().tolist() == pytest.approx([1, 0.5**0.5, 0.5**0.5, 0.5, 0.5, 0.5, 0.5, 1])


def test_new_transitions_replace_the_oldest_at_the_highest_priority(replay):
    add(replay, [4, 5])
    batch, _, _ = replay.sample_by_priority(13, beta=1.0)
    assert batch.rewards.flatten().tolist() == [4] * 4 + [5] * 4 + [2] * 4 + [3]


def test_errors_that_are_not_finite_are_refused(replay):
    with pytest.raises(FloatingPointError):
        replay.update_priorities(np.array([0]), np.array([np.nan]))


def test_beta_rises_linearly_to_one(monkeypatch):
    agent = small(DQN, many(Identity, 2), priority_beta=0.2, learning_starts=0)
    betas, sample = [], agent.replay_buffer.draw_by_priority
    monkeypatch.setattr(
        agent.replay_buffer, "draw_by_priority", lambda size, beta, env: betas.append(beta) or sample(size, beta, env)
    )
    agent.learn(16)
    assert betas == pytest.approx([0.4, 0.6, 0.8, 1.0])

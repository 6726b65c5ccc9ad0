"""LambdaDQN's blocks, targets and batches, against numbers worked out by hand."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from agents.toy_tasks import STATES, KnownValues, many
from gymnasium import spaces
from stable_baselines3.common.logger import Logger
from torch import tensor

from arcadelab.agents import LambdaDQN
from arcadelab.agents.replay.blocks import BlockReplay
from arcadelab.agents.rules import draw_by_error
from arcadelab.agents.schedules import LearningRate

TIME_OUT = {"TimeLimit.truncated": True}


def tabular(steps, **options):
    """Its Q-values are a table. Each step is a state, an action, a reward, the next state, and how it ended."""
    options = {"q_lambda": 0.5, "action_gap": 0, "weight_decay": 0, "priority_alpha": 0, "dueling": False} | options
    table = {"net_arch": [], "optimizer_class": torch.optim.SGD}
    agent = LambdaDQN("MlpPolicy", many(KnownValues, 1), 0.1, 8, gamma=0.5, policy_kwargs=table, seed=0, **options)
    agent.set_logger(Logger(None, []))
    agent.policy.q_net.q_net[0].load_state_dict({"weight": tensor([[4.0, 8, 16], [2, 0, 32]]), "bias": torch.zeros(2)})
    for state, action, reward, following, end in steps:
        done, info = np.array([end is not None]), end or {}
        agent.replay_buffer.add(STATES[[state]], STATES[[following]], np.array([action]), reward, done, [info])
    return agent


@pytest.mark.parametrize(
    ("end", "second_action", "options", "expected"),
    [
        (None, 0, {}, [1 + (8 + 18) / 4, 18]),  # the last target is 2 + 32 / 2
        (None, 1, {"off_policy_trace": 1}, [1 + (8 + 18) / 4, 18]),
        (None, 1, {"off_policy_trace": 0.5}, [1 + (0.75 * 8 + 0.25 * 18) / 2, 18]),
        (None, 1, {"off_policy_trace": 0}, [1 + 8 / 2, 18]),
        (None, 1, {"off_policy_trace": 1, "action_gap": 0.25}, [1 + (8 + 18) / 4 - 2 / 4, 18 - 8 / 4]),
        ({}, 0, {}, [1, 18]),
        (TIME_OUT, 0, {}, [1 + 4 / 2, 18]),  # from the true last state, which is 0
    ],
)
def test_targets(end, second_action, options, expected):
    agent = tabular([(0, 1, 1, 1 if end is None else 0, end), (1, second_action, 2, 2, None)], **options)
    targets, errors = agent._targets_and_errors(agent.replay_buffer.draw_blocks(1, 2), None)
    assert targets.tolist() == expected
    assert (errors + targets).tolist() == [2, [8, 0][second_action]]


def test_an_update_descends_the_squared_error_and_then_decays_every_weight():
    agent = tabular([(0, 1, 1, 1, None)], weight_decay=0.5)
    agent.train(gradient_steps=1, batch_size=2)
    assert agent.logger.name_to_value["train/loss"] == (5 - 2) ** 2
    weights = agent.policy.q_net.q_net[0].weight.flatten().tolist()
    assert weights == pytest.approx([0.95 * each for each in (4, 8, 16, 2 + 0.6, 0, 32)])


def test_rows_are_drawn_by_their_errors_and_weighed_against_it():
    # A tenth of the mean error is added, so the priorities are 1 and 19.
    rows, weights = draw_by_error(np.array([1 / 11, -199 / 11]), 20, 1, 1, 0.5)
    assert rows.tolist() == [0] + [1] * 19
    assert weights.tolist() == pytest.approx([10] + [10 / 19] * 19)
    assert draw_by_error(np.zeros(4), 4, 0.5, 0.5, 0.999)[0].tolist() == [0, 1, 2, 3]


def counting_replay(steps, **options):
    """Of two games whose observations are their time and their number, with room for 10 steps."""
    replay = BlockReplay(20, spaces.Box(0, 99, (2,)), spaces.Discrete(2), n_envs=2, seed=0, **options)
    for time in range(steps):
        now, later = (np.array([[each, 0], [each, 1]], np.float32) for each in (time, time + 1))
        replay.add(now, later, np.zeros(2), np.full(2, time), np.zeros(2, bool), [{}, {}])
    return replay


@pytest.mark.parametrize(("steps", "length"), [(2, 2), (10, 4), (27, 4)])
def test_blocks_are_consecutive_and_reach_every_transition_that_is_kept(steps, length):
    blocks = counting_replay(steps).draw_blocks(200, 4)
    times, games = blocks.observe(np.arange(200 * length)).reshape(length, 200, 2).transpose(2, 0, 1)
    assert (np.diff(times, axis=0) == 1).all()
    assert (games == games[0]).all()
    assert (blocks.rewards == times).all()
    assert ([times[-1] + 1, games[0]] == blocks.observe(200 * length + np.arange(200)).T).all()
    assert set(times.flat) == set(range(max(steps - 10, 0), steps))


def test_blocks_lie_around_the_largest_errors():
    replay = counting_replay(27, priority_alpha=1.0)
    everything = replay.draw_blocks(200, 1)
    is_surprise = (everything.observe(np.arange(200)) == [21, 1]).all(axis=1)
    replay.update_priorities(everything.slots.ravel(), np.where(is_surprise, 1e6, 0))
    blocks = replay.draw_blocks(50, 3)
    assert (blocks.observe(np.arange(150)) == [21, 1]).all(axis=1).reshape(3, 50).sum(axis=0).tolist() == [1] * 50
    assert set(blocks.rewards[0]) == {19, 20, 21}


def test_a_memory_holds_the_episodes_rewards_before_each_step():
    steps = [(0, 0, 2, 1, None), (1, 0, 4, 1, TIME_OUT), (0, 0, 8, 1, None), (1, 0, 1, 1, None)]
    blocks = tabular(steps).replay_buffer.draw_blocks(1, 4)
    assert blocks.memories[:4].tolist() == [[0, 0], [2, 2], [0, 0], [8, 8]]
    assert blocks.memories[4:].flatten().tolist() == pytest.approx([6, 5.9, 9, 8.6])


class Coin(gym.Env):
    """From state 0, action 1 leads to state 1 and pays 1 the first time. There, 0 goes back and 1 ends for 0.4."""

    observation_space, action_space = spaces.Box(0, 1, (3,)), spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.state, self.coin = 0, 1.0
        return STATES[0], {}

    def step(self, action):
        if self.state == 1 and action == 1:
            return STATES[2], 0.4, True, False, {}
        self.state = int(action)
        reward = self.coin * self.state
        self.coin -= reward
        return STATES[self.state], reward, False, False, {}


@pytest.mark.parametrize(("reward_memory", "last_action"), [(False, 0), (True, 1)])
def test_with_a_memory_the_agent_does_not_go_back_for_a_reward_that_it_has_taken(reward_memory, last_action):
    options = {"learning_starts": 0, "train_freq": 4, "gradient_steps": 2, "exploration_final_eps": 1, "gamma": 0.7}
    options |= {"q_lambda": 0, "policy_kwargs": {"net_arch": [16]}, "learning_rate": LearningRate(0.02), "seed": 0}
    agent = LambdaDQN("MlpPolicy", many(lambda _: Coin()), reward_memory=reward_memory, **options).learn(2400)
    assert agent.predict(STATES[:2], deterministic=True)[0].tolist() == [1, last_action]


def test_a_policy_that_has_no_memory_is_refused_one():
    with pytest.raises(ValueError, match="reward_memory needs"):
        LambdaDQN(LambdaDQN.policy_aliases["MlpPolicy"], Coin(), reward_memory=True)


def test_blocks_of_stacked_images_come_back_exactly_with_the_true_last_ones():
    frames = np.random.default_rng(0).integers(256, size=(8, 36, 36), dtype=np.uint8)
    stacks = [frames[first : first + 2] for first in (0, 1, 4, 5, 2, 6)]  # a time-out, and a game from frame 4
    replay = BlockReplay(4, spaces.Box(0, 255, (2, 36, 36), np.uint8), spaces.Discrete(2))
    for now, later, info in ((0, 1, {}), (1, 4, TIME_OUT), (2, 3, {}), (3, 5, {})):
        replay.add(stacks[now][None], stacks[later][None], np.zeros(1), np.zeros(1), np.array([bool(info)]), [info])
    assert np.array_equal(replay.draw_blocks(1, 4).observe(np.arange(6)), stacks)

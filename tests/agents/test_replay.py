"""The replay against a plain buffer that keeps every transition whole."""

import copy
import pickle
from collections import deque
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import pytest
import torch
from agents.toy_tasks import STATES, Identity, many
from gymnasium import spaces
from hypothesis import given, settings
from hypothesis import strategies as st
from stable_baselines3.common.vec_env import VecNormalize

from arcadelab.agents.replay import frames
from arcadelab.agents.replay.buffer import Replay

GAMMA = 0.5  # with whole rewards every sum is exact
STACK = spaces.Box(0, 255, (4, 5, 5), np.uint8)
SPACES = {
    "vector": spaces.Box(0, 2, (2,)),
    "discrete": spaces.Discrete(3),
    "frames": STACK,
    "dict": spaces.Dict({"image": STACK, "vector": spaces.Box(0, 2, (2,))}),
}


def small_pages():
    return mock.patch.object(frames, "_PAGE_BYTES", 256)


class Transition(NamedTuple):
    observation: Any
    action: int
    reward: float
    following: Any
    end: str | None  # "terminal" or "time-out"


class PlainReplay:
    def __init__(self, rows, n_envs, n_steps):
        self.games, self.n_steps = [deque(maxlen=rows) for _ in range(n_envs)], n_steps

    def everything(self):
        """What a sample must hold, by the action, which these tests never repeat."""
        expected = {}
        for game in map(list, self.games):
            for start, first in enumerate(game):
                total, discount = 0.0, 1.0
                for last in game[start : start + self.n_steps]:
                    total, discount = total + discount * last.reward, discount * GAMMA
                    if last.end:
                        break
                expected[first.action] = (first.observation, last.following, total, discount, last.end == "terminal")
        return expected


def draw(space, rng, previous=None):
    """Values often repeat. An image mostly shifts in one new frame, and is sometimes wholly new or frozen."""
    if isinstance(space, spaces.Dict):
        return {key: draw(part, rng, previous and previous[key]) for key, part in space.items()}
    if space is not STACK:
        return rng.integers(3, size=space.shape).astype(space.dtype)
    fresh = rng.integers(rng.choice([1, 256, 256]), size=space.shape, dtype=np.uint8)
    if previous is None:
        return fresh if rng.random() < 0.5 else fresh[[0, 0, 0, 0]]
    shifted = np.concatenate([previous[1:], fresh[:1]])
    return [shifted, shifted, shifted, fresh, previous][rng.integers(5)]


def stacked(observations):
    if isinstance(observations[0], dict):
        return {key: np.stack([each[key] for each in observations]) for key in observations[0]}
    return np.stack(observations)


def add(replay, transitions):
    observations, actions, rewards, following, ends = zip(*transitions, strict=True)
    infos = [{"TimeLimit.truncated": end == "time-out"} for end in ends]
    dones = np.array([end is not None for end in ends])
    replay.add(stacked(observations), stacked(following), np.array(actions), np.array(rewards), dones, infos)


def assert_same_observations(actual, expected):
    if isinstance(expected, dict):
        assert actual.keys() == expected.keys()
        for key in expected:
            assert_same_observations(actual[key], expected[key])
    else:
        np.testing.assert_array_equal(actual.numpy(), expected.reshape(len(expected), *actual.shape[1:]), strict=True)


def assert_matches(batch, plain):
    expected, actions = plain.everything(), batch.actions.flatten().tolist()
    assert set(actions) == set(expected)
    observations, following, *numbers = zip(*(expected[action] for action in actions), strict=True)
    assert_same_observations(batch.observations, stacked(observations))
    assert_same_observations(batch.next_observations, stacked(following))
    assert torch.cat([batch.rewards, batch.discounts, batch.dones], dim=1).T.tolist() == list(map(list, numbers))


@pytest.mark.slow
@pytest.mark.parametrize("kind", SPACES)
@settings(derandomize=True, database=None, deadline=None, max_examples=30)
@given(
    rows=st.integers(1, 9),
    n_envs=st.integers(1, 3),
    n_steps=st.integers(1, 4),
    steps=st.integers(1, 45),
    channels=st.sampled_from([1, 2, 4]),
    alpha=st.sampled_from([None, 0.6]),
    seed=st.integers(0, 2**16),
)
def test_it_returns_what_a_plain_buffer_returns(kind, rows, n_envs, n_steps, steps, channels, alpha, seed):
    space, rng, plain = SPACES[kind], np.random.default_rng(seed), PlainReplay(rows, n_envs, n_steps)
    options = {"n_steps": n_steps, "gamma": GAMMA, "channels_per_frame": channels, "priority_alpha": alpha}

    def new_replay():
        with small_pages():
            return Replay(rows * n_envs, space, spaces.Discrete(1000), n_envs=n_envs, seed=seed, **options)

    def sample(replay):
        size = 15 * replay.size() * n_envs
        return replay.sample(size) if alpha is None else replay.sample_by_priority(size, 1.0)[0]

    replay, current = new_replay(), [draw(space, rng) for _ in range(n_envs)]
    for time in range(steps):
        for env, game in enumerate(plain.games):
            following, end = draw(space, rng, current[env]), [None, None, None, "terminal", "time-out"][rng.integers(5)]
            game.append(Transition(current[env], time * n_envs + env, float(rng.integers(-9, 9)), following, end))
            current[env] = draw(space, rng) if end else following
        add(replay, [game[-1] for game in plain.games])
        event = rng.integers(10)
        if event == 0:  # a checkpoint
            restored = new_replay()
            restored.load_state_dict(copy.deepcopy(replay.state_dict()))
            assert torch.equal(sample(restored).actions, sample(replay).actions)
            replay = restored
        elif event == 1:  # SB3's save_replay_buffer
            replay = pickle.loads(pickle.dumps(replay))
        elif event == 2:  # a new call to learn
            replay.cut_episodes()
            current = [draw(space, rng) for _ in range(n_envs)]
            for game in plain.games:
                game[-1] = game[-1]._replace(end=game[-1].end or "time-out")
        if event < 4 or time == steps - 1:
            assert_matches(sample(replay), plain)


def play_frames(steps, rows, frozen_game=False):
    rng, n_envs = np.random.default_rng(0), 1 + frozen_game
    with small_pages():
        replay = Replay(rows * n_envs, STACK, spaces.Discrete(1000), n_envs=n_envs, gamma=GAMMA, seed=0)
    plain, film = PlainReplay(rows, n_envs, 1), rng.integers(256, size=(steps + 4, 5, 5), dtype=np.uint8)
    for time in range(steps):
        plain.games[0].append(Transition(film[time : time + 4], 2 * time, 0.0, film[time + 1 : time + 5], None))
        if frozen_game:
            plain.games[1].append(Transition(film[:4], 2 * time + 1, 0.0, film[:4], None))
        add(replay, [game[-1] for game in plain.games])
    return replay, plain


def test_each_frame_is_compressed_once():
    with mock.patch.object(frames, "compress", wraps=frames.compress) as compress:
        play_frames(steps=100, rows=20)
    assert compress.call_count == 104


@pytest.mark.parametrize("frozen_game", [False, True])
def test_old_pages_are_dropped_even_beside_a_frame_that_never_changes(frozen_game):
    (early, _), (late, plain) = (play_frames(steps, 20, frozen_game) for steps in (60, 400))
    assert late.store.nbytes < 1.5 * early.store.nbytes
    assert_matches(late.sample(1000), plain)


def test_frames_must_divide_the_stack():
    with pytest.raises(ValueError, match="channels_per_frame"):
        Replay(4, STACK, spaces.Discrete(2), channels_per_frame=3)


def test_time_outs_can_count_as_ends():
    replay = Replay(1, spaces.Box(0, 1, (3,)), spaces.Discrete(2), handle_timeout_termination=False)
    add(replay, [Transition(STATES[0], 0, 0.0, STATES[1], "time-out")])
    assert replay.sample(1).dones.item() == 1


def test_vec_normalize_scales_observations_and_clips_each_reward():
    env = VecNormalize(many(Identity, 1), clip_reward=3.0)
    env.ret_rms.var, env.obs_rms.var = 4.0, np.full(3, 0.25)
    replay = Replay(4, env.observation_space, env.action_space, n_steps=2, gamma=GAMMA, seed=0)
    for action, reward in enumerate([100.0, 4.0, 2.0]):
        add(replay, [Transition(STATES[action], action, reward, STATES[0], "terminal" if action == 1 else None)])
    batch = replay.sample(20, env)
    actions = batch.actions.flatten().numpy()
    assert batch.rewards.flatten().numpy() == pytest.approx(np.array([3 + 2 / 2, 2, 1])[actions])
    assert batch.observations.numpy() == pytest.approx(2 * STATES[actions])

"""Whole games, from numbers and from pixels."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env as gymnasium_check
from stable_baselines3.common.env_checker import check_env as sb3_check

from arcadelab.envs.registry import make_batch, settings_class
from arcadelab.envs.space_survival import rules
from arcadelab.envs.vec_env import make_vec_env

NUMBERS, PIXELS = "space-survival", "space-survival-pixels"
BOTH = [(NUMBERS, {"frame_skip": 8}), (PIXELS, {"frame_skip": 30, "sticky_actions": 0.25, "random_wait": 30})]


def started(seeds, game=NUMBERS, **settings):
    batch = make_batch(game, settings_class(game)(**settings), len(seeds))
    for index, seed in enumerate(seeds):
        batch.start(index, seed)
    return batch


@pytest.mark.slow
@pytest.mark.parametrize(
    ("choices", "means", "deviations"),  # of score, frames and reward, over 5,000 games of the original
    [
        ([rules.NOTHING], (0, 493.0, -336.8), (0, 163.0, 44.7)),
        ([0, 1, 2, 3], (419.4, 877.8, -199.8), (218.7, 377.1, 79.6)),
        ([rules.FIRE], (716.3, 1320.2, -122.6), (463.2, 708.8, 138.4)),
    ],
)
def test_simple_policies_do_as_in_the_original(choices, means, deviations):
    games, chance = 3000, np.random.default_rng(0)
    batch = started(chance.integers(2**63, size=games).tolist())
    playing, returns = np.ones(games, bool), np.zeros(games)
    while playing.any():
        _, rewards, terminated, truncated = batch.advance(chance.choice(choices, games), playing)
        returns += rewards
        playing &= ~(terminated | truncated)
    ours = np.array([batch.scores(), batch.games["frame"], returns])
    standard_errors = np.array(deviations) * np.sqrt(1 / games + 1 / 5000)
    assert (np.abs(ours.mean(axis=1) - means) <= 3 * standard_errors).all(), ours.mean(axis=1)
    np.testing.assert_allclose(ours.std(axis=1), deviations, rtol=0.1)


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    ("name", "settings", "shape"),
    [
        ("SpaceSurvival", {}, (51,)),
        ("SpaceSurvival", {"radius": "one-hot", "actions": 6, "frame_skip": 2}, (83,)),
        ("SpaceSurvivalPixels", {}, (4, 84, 84)),
    ],
)
def test_the_checkers_have_no_complaint(name, settings, shape):
    env = gym.make(f"arcadelab/{name}-v0", render_mode="rgb_array", **settings)
    assert env.observation_space.shape == shape
    gymnasium_check(env.unwrapped)
    sb3_check(env)


@pytest.mark.slow
@pytest.mark.parametrize("radius", ["number", "one-hot"])
def test_observations_stay_within_bounds_that_they_nearly_reach(radius):
    env, chance = make_vec_env(NUMBERS, 256, seed=0, radius=radius, actions=6), np.random.default_rng(0)
    seen = [env.reset()]
    for actions in chance.integers(6, size=(75, 256)).repeat(20, axis=0):  # held long enough to reach the walls
        observations, _, dones, infos = env.step(actions)
        last = [infos[index]["terminal_observation"] for index in dones.nonzero()[0]]
        seen.append([observations.min(axis=0), observations.max(axis=0), *last])
    seen, space = np.concatenate(seen), env.observation_space
    assert (seen >= space.low).all()
    assert (seen <= space.high).all()
    assert seen[:, 1].min() < -0.2  # health
    assert seen[seen < 0].min() < -1.5  # a new rock's dy


@pytest.mark.parametrize(("game", "settings"), BOTH)
def test_a_game_depends_on_neither_its_place_nor_its_neighbours(game, settings):
    alone, crowd = started([7], game, **settings), started([1, 2, 3], game, **settings)
    chance = np.random.default_rng(0)
    crowd.step(np.full(3, rules.FIRE), np.ones(3, bool))  # leave traces of an earlier game
    crowd.start(1, 7)
    while True:
        actions, playing = chance.integers(4, size=3), chance.random(3) < 0.7
        among = crowd.step(actions, playing)
        if playing[1]:
            single = alone.step(actions[1:2], np.ones(1, bool))
            np.testing.assert_equal([part[1] for part in among], [part[0] for part in single])
            if single.terminated[0]:
                break
    assert crowd.scores()[1] == alone.scores()[0] > 0
    assert len(set(crowd.scores())) > 1  # other seeds give other games


@pytest.mark.parametrize(("game", "settings"), BOTH)
def test_restored_games_continue_exactly(game, settings):
    first, second = (make_vec_env(game, 3, seed, **settings) for seed in (1, 2))
    actions = np.random.default_rng(0).integers(4, size=(200, 3))
    first.reset()
    for row in actions[:20]:
        first.step(row)
    state = first.state_dict()
    expected = [first.step(row) for row in actions[20:]]
    assert second.load_state_dict(state)
    np.testing.assert_equal([second.step(row) for row in actions[20:]], expected)
    assert any(dones.any() for _, _, dones, _ in expected)


def test_an_ended_game_stays_as_it_ended():
    batch, fire, playing = started([0], frame_skip=1000), np.array([rules.FIRE]), np.ones(1, bool)
    while not batch.step(fire, playing).terminated[0]:
        pass
    state = batch.state_dict()
    step = batch.step(fire, playing)
    assert (step.terminated[0], step.rewards[0], batch.state_dict()) == (True, 0, state)

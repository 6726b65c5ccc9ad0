import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3.common.atari_wrappers import AtariWrapper, NoopResetEnv
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack

from arcadelab.envs.atari import consoles
from arcadelab.envs.atari.settings import AleSettings, AtariSettings, FroggerSettings
from arcadelab.envs.pixels.view import View
from arcadelab.envs.registry import make_batch
from arcadelab.errors import InputError

pytestmark = pytest.mark.slow

UP = 1
FROG = (110, 156, 66)
# Found by search: the steps on which to hop up, after a wait of one frame, to bring the first frog home.
HOPS_HOME = {11, 26, 29, 37, 41, 43, 55, 69, 81, 96, 109, 124}


def frogger(**settings):
    batch = make_batch("frogger", FroggerSettings(**{"sticky_actions": 0, "random_wait": 0, **settings}), 1)
    batch.start(0, 0)
    return batch


def step(batch, action):
    return batch.step(np.full(batch.size, action), np.ones(batch.size, bool))


def test_the_first_step_counts_and_only_a_tapped_stick_hops_again():
    for stick, hops in ("held", [1, 0]), ("tapped", [1, 1]):
        batch = frogger(stick=stick)
        assert [step(batch, UP).own_rewards[0] for _ in hops] == hops


def test_a_frog_home_is_counted_once_and_is_a_success():
    batch = frogger()
    batch.source.advance(0, 0)
    for number in range(140):
        assert batch.success(0) == (number > max(HOPS_HOME))
        step(batch, UP if number in HOPS_HOME or number == 130 else 0)
        if number < max(HOPS_HOME):  # the frog is always in the picture, although it is drawn on alternate frames
            assert (batch.picture(0) == FROG).all(axis=2).any()
    assert (batch.extras(0), batch.scores()[0]) == ({"frogs_home": 1}, 61)
    batch.start(0, 0)
    assert (batch.extras(0), batch.success(0)) == ({"frogs_home": 0}, False)


def test_a_fly_in_a_bay_is_no_frog_home():
    batch = frogger()
    for _ in range(260):
        step(batch, 0)
    assert batch.source.consoles.of(0).getRAM()[99] == 0b100000
    assert step(batch, UP).own_rewards[0] == 1
    assert (batch.extras(0), batch.success(0)) == ({"frogs_home": 0}, False)


@pytest.mark.parametrize(("actions", "up", "down"), [("minimal", 1, 4), ("full", 2, 5)])
def test_a_retreat_costs_reward_and_no_score(actions, up, down):
    batch = frogger(actions=actions, retreat_penalty=1.5, reward_scale=2)
    assert [step(batch, action).rewards[0] for action in (up, down, 0, up)] == [2, -3, 0, 0]
    assert batch.scores()[0] == 1


def test_each_of_five_frogs_is_a_death_and_the_last_ends_the_game():
    batch = frogger(episode_per_life=True, death_penalty=100)
    steps = [step(batch, UP)]
    while not steps[-1].terminated:
        steps.append(step(batch, UP))
    assert sum(each.rewards[0] < -40 for each in steps) == 5
    assert sum(each.life_ended[0] for each in steps) == 4


@pytest.mark.parametrize("game", ["ALE/Frogger-v5", "ALE/Pong-v5", "ALE/Seaquest-v5"])
def test_frames_and_rewards_are_those_of_ale_played_plainly(game):
    settings = AtariSettings(sticky_actions=0, random_wait=0, colour="rgb", merge="last", frame_stack=1)
    batch = make_batch(game, settings, 1)
    batch.start(0, 0)
    plain = gym.make(game, frameskip=1, repeat_action_probability=0.0)
    plain.reset()
    plain.step(0), plain.step(0)
    view = View(settings, *plain.observation_space.shape[:2])
    frame = np.empty(view.shape, np.uint8)
    for action in np.random.default_rng(0).integers(plain.action_space.n, size=150):
        ours, theirs = step(batch, action), [plain.step(action) for _ in range(4)]
        view.reduce(theirs[-1][0], frame)
        assert np.array_equal(ours.observations[0], frame)
        assert ours.own_rewards[0] == sum(each[1] for each in theirs)


def test_moving_to_an_emulator_of_its_own_does_not_change_a_game(monkeypatch):
    def course():
        batch = make_batch("frogger", FroggerSettings(), 2)
        batch.start(0, 1), batch.start(1, 2)
        return [step(batch, action % 5) for action in range(30)], len(batch.source.consoles._own)

    shared, none = course()
    monkeypatch.setattr(consoles, "SWAPS_PER_LOAD", 10)
    own, some = course()
    assert none == 0 < some
    np.testing.assert_equal(own, shared)


def test_an_unknown_game_gets_a_suggestion():
    with pytest.raises(InputError, match="ALE/Breakout-v5"):
        make_batch("ALE/Brekout-v5", AtariSettings(), 1)


@pytest.mark.parametrize("name", ["TicTacToe3D", "Qbert", "Assault"])
def test_a_game_that_ale_cannot_save_or_reset_whole_is_the_same_in_any_batch_and_after_a_resume(name):
    def course(batch, actions):
        steps = [batch.step(row[: batch.size], np.ones(batch.size, bool)) for row in actions]
        return [(each.observations[0], each.own_rewards[0]) for each in steps]

    alone, pair = (make_batch(f"ALE/{name}-v5", AtariSettings(), size) for size in (1, 2))
    actions = np.random.default_rng(0).integers(alone.action_space.n, size=(90, 2))
    first = alone.start(0, 1)
    expected = course(alone, actions)
    pair.start(0, 2), pair.start(1, 3)
    course(pair, actions[-20:])
    np.testing.assert_equal(pair.start(0, 1), first)
    np.testing.assert_equal(course(pair, actions[:50]), expected[:50])
    state = pair.state_dict()
    course(pair, actions[:10])
    pair.load_state_dict(state)
    np.testing.assert_equal(course(pair, actions[50:]), expected[50:])


def test_a_checkpoint_of_version_0_1_goes_on_and_can_be_saved_again():
    first, second = (make_batch("ALE/Pong-v5", AtariSettings(), 1) for _ in range(2))
    first.start(0, 1)
    state = first.state_dict()
    del state["source"]["inputs"]
    second.load_state_dict(state)
    np.testing.assert_equal(step(second, 2), step(first, 2))
    second.load_state_dict(second.state_dict())
    np.testing.assert_equal(step(second, 3), step(first, 3))


def test_a_hole_of_golf_scores_its_strokes_over_par_beside_another_game_and_after_a_resume():
    batch = make_batch("ALE/MiniatureGolf-v5", AtariSettings(), 2)
    batch.start(0, 1), batch.start(1, 1)
    actions = np.random.default_rng(11).integers(18, size=120).repeat(8)[:402]  # found by search: these sink the ball
    for number, action in enumerate(actions):
        if number == 100:
            batch.load_state_dict(batch.state_dict())
        step(batch, action)
    assert batch.scores().tolist() == [-2, -2]


@pytest.mark.parametrize(("game", "lives_lost"), [("Breakout", 4), ("MsPacman", 0)])  # with FIRE, and without
def test_the_sb3_protocol_is_sb3s_atari_wrapper_frame_by_frame(game, lives_lost):
    monitor = Monitor(gym.make(f"ale_py:{game}NoFrameskip-v4"))
    waiting = wrapper = AtariWrapper(monitor)
    while not isinstance(waiting, NoopResetEnv):
        waiting = waiting.env
    waiting.override_num_noops = 8
    theirs = VecFrameStack(DummyVecEnv([lambda: wrapper]), 4)
    ours = make_batch(f"ALE/{game}-v5", AleSettings(protocol="sb3"), 1)
    np.testing.assert_equal(ours.start(0, 7), theirs.reset()[0].transpose(2, 0, 1))
    lives = 0
    for action in np.random.default_rng(1).integers(ours.action_space.n, size=250):
        our_step, (observations, rewards, dones, infos) = step(ours, action), theirs.step([action])
        assert our_step.rewards == rewards and (our_step.life_ended | our_step.terminated) == dones
        if our_step.terminated:
            assert ours.scores() == infos[0]["episode"]["r"]
            break
        np.testing.assert_equal(our_step.observations, observations.transpose(0, 3, 1, 2))
        assert ours.scores() == sum(monitor.rewards)
        lives += our_step.life_ended[0]
    assert lives >= lives_lost and ours.scores() > 0


def test_the_sb3_protocol_resumes_exactly():
    first, second = (make_batch("ALE/Breakout-v5", AleSettings(protocol="sb3"), 1) for _ in range(2))
    first.start(0, 3)
    for _ in range(15):
        step(first, 3)
    second.load_state_dict(first.state_dict())
    np.testing.assert_equal(*([step(batch, 2) for _ in range(15)] for batch in (first, second)))


def test_a_protocol_gives_way_to_other_keys_and_is_stored_only_when_set():
    machado = AleSettings(protocol="Machado", reward_transform="sqrt")
    assert (machado.sticky_actions, machado.random_wait, machado.reward_transform) == (0.25, 0, "sqrt")
    assert AleSettings().as_stored() == AtariSettings().as_stored()

"""A study's wrappers change what the agent meets, and never what is scored."""

import re
from contextlib import closing

import gymnasium as gym
import numpy as np
import pytest
from helpers import finish, log_of, one_job
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack

from arcadelab import load_policy
from arcadelab.envs.registry import make_batch, settings_class
from arcadelab.envs.vec_env import make_vec_env
from arcadelab.errors import InputError
from arcadelab.results.identity import identity_of
from arcadelab.results.privacy import shareable
from arcadelab.results.reading import read_results
from arcadelab.results.record import read_record, write_record
from arcadelab.study.plan import make_plan
from arcadelab.training.stored_runs import StoredRun

CUE, SHAPED = "quirky:Cue-v0", "own_wrappers:Shaped"
PICTURES = {"pixels": True, "size": 8, "frame_skip": 1}
ONE = np.ones(1, bool)


def opened(game, **settings):
    return make_batch(game, settings_class(game, pixels="pixels" in settings)(**settings), 1)


def course(batch, steps, seed=2**40):
    batch.start(0, seed)
    return [batch.step(np.array([step % 2]), ONE) for step in range(steps)]


def planned(agent="random", **game):
    return make_plan({"games": [{"game": CUE} | game], "agents": [agent], "seeds": 1}).jobs[0]


@pytest.mark.parametrize(
    ("game", "settings"), [(CUE, {}), ("space-survival", {}), ("flappy-bird", {}), ("toy_envs:Screen-v0", PICTURES)]
)
def test_the_same_games_earn_the_same_score_beneath_a_reward_wrapper(game, settings):
    plain, shaped = opened(game, **settings), opened(game, wrappers=[SHAPED], **settings)
    for ours, theirs in zip(course(plain, 2), course(shaped, 2), strict=True):
        np.testing.assert_equal(ours._replace(rewards=0), theirs._replace(rewards=0))
        assert theirs.rewards[0] >= ours.rewards[0] + 0.99
    assert plain.scores() == shaped.scores() and plain.extras(0) == shaped.extras(0)
    np.testing.assert_equal(plain.picture(0), shaped.picture(0))


@pytest.mark.parametrize("game", [CUE, "space-survival"])
def test_a_wrapped_game_resumes_with_the_state_of_its_wrappers(game):
    first, second = (opened(game, wrappers=[SHAPED], frame_stack=3) for _ in range(2))
    course(first, 5)
    second.load_state_dict(first.state_dict())
    np.testing.assert_equal(first.step(np.array([1]), ONE), second.step(np.array([1]), ONE))


def test_a_wrapper_that_ends_lives_leaves_whole_games_and_one_that_ends_games_does_so():
    lives = opened(CUE, wrappers=["own_wrappers:Lives"])
    course(lives, 5)  # it is left in mid-game, where its reset would play on
    steps = course(lives, 10)
    assert [number for number, step in enumerate(steps, 1) if step.life_ended] == [4, 8]
    assert [number for number, step in enumerate(steps, 1) if step.terminated] == [10]
    assert lives.scores() == sum(step.rewards for step in course(opened(CUE), 10))
    early = opened(CUE, wrappers=["own_wrappers:EndsEarly"])
    assert (
        course(early, 4)[-1].terminated and early.scores() == sum(step.rewards for step in course(opened(CUE), 4)) > 0
    )


@pytest.mark.slow
def test_the_lives_of_a_built_in_game_pass_through_its_wrappers():
    plain, shaped = (opened("frogger", episode_per_life=True, wrappers=each) for each in ([], [SHAPED]))
    lives = [[bool(step.life_ended[0]) for step in course(batch, 60)] for batch in (plain, shaped)]
    assert lives[0] == lives[1] and any(lives[0])


def test_a_stack_of_vectors_is_that_of_sb3():
    theirs = VecFrameStack(DummyVecEnv([lambda: gym.make("CartPole-v1")]), 3)
    theirs.seed(5)
    ours = opened("CartPole-v1", frame_stack=3)
    np.testing.assert_equal(ours.start(0, 5), theirs.reset()[0])
    for action in np.array([[0], [1], [1], [0]]):
        np.testing.assert_equal(ours.step(action, ONE).observations, theirs.step(action)[0])


def test_a_stack_holds_steps_and_not_the_frames_that_they_skip():
    plain = course(opened("CartPole-v1", frame_skip=2), 3)
    stacked = course(opened("CartPole-v1", frame_skip=2, frame_stack=2), 3)
    np.testing.assert_equal(stacked[2].observations, np.hstack([plain[1].observations, plain[2].observations]))


def test_space_survival_stacks_by_itself_as_it_does_inside_wrappers():
    first, second = (opened("space-survival", frame_stack=3) for _ in range(2))
    wrapped = opened("space-survival", frame_stack=3, wrappers=[{"wrapper": SHAPED, "kwargs": {"bonus": 0}}])
    course(first, 2, seed=1)  # a new game must forget it
    np.testing.assert_equal(course(first, 4), course(wrapped, 4))
    second.load_state_dict(first.state_dict())
    np.testing.assert_equal(second.step(np.array([1]), ONE), wrapped.step(np.array([1]), ONE))
    assert first.observation_space == wrapped.observation_space


def test_the_layout_of_a_stack_points_at_its_newest_objects():
    with closing(make_vec_env("space-survival", 1, seed=0, frame_stack=2)) as env:
        (stack,) = env.reset()
    layout, plain = (settings_class("space-survival")(frame_stack=count).layout() for count in (2, 1))
    assert (
        len(layout["scale"]) == len(stack) and layout["objects"]["start"] == len(stack) // 2 + plain["objects"]["start"]
    )
    assert stack[layout["context"][0]] > 0 == stack[plain["context"][0]]


@pytest.mark.parametrize(
    ("wrapper", "message"),
    [
        ("gymnasium.wrappers:NormalizeObservation", "NormalizeObservation carries state.*'normalize: true'"),
        ("own_wrappers:Counting", "Counting carries state"),
        ("own_wrappers:Broken", r"AttributeError.*own_wrappers.py, line \d+: `return reward \* self.bonus`"),
        ("own_wrappers:OldStep", r"must return 5 values.*own_wrappers.py, line \d+"),
        ("own_wrappers:Shapde", "Did you mean 'Shaped'"),
        ("own_wrappers.Shaped", "such as own_wrappers:Shaped"),
        ("absent:Shaped", "no module 'absent'"),
        ("pathlib:Path", "is no gymnasium.Wrapper"),
        ({"wrapper": SHAPED, "kwargs": {"bonsu": 1}}, r"own_wrappers.py, line \d+.*Did you mean 'bonus'"),
        ({"wrapper": SHAPED, "kwargs": {"table": "absent"}}, r"FileNotFoundError.*own_wrappers.py, line \d+"),
        ("gymnasium.wrappers:TimeLimit", "missing a required argument: 'max_episode_steps'"),
        ({SHAPED: {"bonus": 1}}, "write {wrapper: own_wrappers:Shaped, kwargs"),
    ],
)
def test_a_faulty_wrapper_is_refused_before_training(wrapper, message):
    with pytest.raises(InputError, match=f"game 1: .*{message}"):
        planned(wrappers=[wrapper])


@pytest.mark.slow
def test_the_wrappers_of_a_built_in_game_are_checked_too():
    with pytest.raises(InputError, match="Counting carries state"):
        planned(game="space-survival", wrappers=["own_wrappers:Counting"])


@pytest.mark.parametrize(
    ("wrapper", "is_aid"),
    [
        (SHAPED, True),
        ({"wrapper": "gymnasium.wrappers:FrameStackObservation", "kwargs": {"stack_size": 2}}, True),
        ("own_wrappers:Impatient", False),
        ("own_wrappers:Cheat", False),
        ({"wrapper": "gymnasium.wrappers:TimeLimit", "kwargs": {"max_episode_steps": 1000}}, False),
    ],
)
def test_only_wrappers_that_leave_the_game_as_it_is_are_training_aids(wrapper, is_aid):
    assert ("wrappers" in planned(wrappers=[wrapper]).context.training_aids) == is_aid


@pytest.mark.slow
def test_a_wrapped_game_keeps_its_recipe():
    plain = planned("dqn", game="space-survival")
    assert planned("dqn", game="space-survival", wrappers=[SHAPED]).agent == plain.agent
    reshaped = planned("dqn", game="space-survival", wrappers=["own_wrappers:FirstFew"]).agent.settings
    assert (reshaped.network, reshaped.batch_size) == ("mlp", plain.agent.settings.batch_size)
    assert not {"wrappers", "imports", "frame_stack"} & set(plain.game.record.settings)


def test_imports_register_a_game_before_its_name_is_looked_up():
    with pytest.raises(InputError, match=r"unknown.*imports"):
        planned(game="RegisteredLate-v0")
    assert "own_wrappers" in planned(game="RegisteredLate-v0", imports=["own_wrappers:register"]).game.sources.code


@pytest.mark.slow
@pytest.mark.parametrize("names", [{"Imports": ["planted"]}, {"wrappers": [{"wrapper": "planted:Shaped"}]}])
def test_a_stored_run_imports_nothing_without_trust(tmp_path, monkeypatch, names):
    folder = finish(one_job(tmp_path, "CartPole-v1", "random"))
    assert StoredRun(folder).evaluate(1)
    (tmp_path / "planted.py").write_text("raise SystemExit('it ran')")
    monkeypatch.syspath_prepend(tmp_path)
    record = read_record(folder)
    write_record(folder, record.model_copy(update={"game": record.game.model_copy(update=names)}))
    load_policy(folder)
    with pytest.raises(InputError, match=r"planted.*--trust"):
        StoredRun(folder).evaluate()


@pytest.mark.slow
def test_a_wrapped_run_is_ranked_with_the_plain_game_and_shared_without_its_secrets(tmp_path):
    table = tmp_path / "bonus.txt"
    table.write_text("2")
    wrappers = [{"wrapper": SHAPED, "kwargs": {"table": str(table), "api_key": "hunter22"}}]
    agent = {"agent": "a2c", "n_envs": 2, "net_arch": [8]}
    games = [{"name": "plain", "game": CUE}, {"name": "shaped", "game": CUE, "wrappers": wrappers, "frame_stack": 2}]
    _, folder = (finish(one_job(tmp_path / "out", game, agent, steps=40)) for game in games)
    plain, shaped = read_results([tmp_path / "out"]).each
    assert plain.rules == shaped.rules and "own_wrappers" in shaped.record.sources.code
    assert log_of(folder, "monitor.csv")["r"].max() <= 10
    assert load_policy(folder).predict(np.zeros(4, np.float32))[0] in (0, 1)

    shared = shareable(shaped.record)
    assert not re.search(f"hunter22|{tmp_path.name}", shared.to_json().decode())
    assert identity_of(shared) == identity_of(shaped.record)
    write_record(folder, shared)
    run = StoredRun(folder)
    with pytest.raises(InputError, match=r"--set wrappers\.0\.kwargs\.api_key=VALUE"):
        run.game(trust=True)
    supplied = [f"wrappers.0.kwargs.table={table}", "wrappers.0.kwargs.api_key=hunter22"]
    rows = run.evaluate(game=run.game(trust=True, supplied=supplied))
    assert [row["score"] for row in rows] == shaped.test_games["score"].tolist()
    table.write_text("30")
    with pytest.raises(InputError, match=r"the data in game\.wrappers\.0\.kwargs\.table has changed"):
        run.game(trust=True, supplied=supplied)

"""Environments as people write them: each works, or is refused before training with the cause and the fix."""

import importlib
import random
import sys
import tracemalloc
from contextlib import closing
from itertools import count
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
import quirky
from gymnasium import spaces
from gymnasium.wrappers import FrameStackObservation, NormalizeReward
from helpers import finish, log_of, one_job
from quirky import Cue

from arcadelab import load_policy
from arcadelab.envs.outside import history
from arcadelab.envs.outside.checking import checked
from arcadelab.envs.registry import make_batch, settings_class
from arcadelab.envs.vec_env import GameVecEnv
from arcadelab.errors import InputError
from arcadelab.results.checkpoints import Checkpoints
from arcadelab.results.migrations import migrated
from arcadelab.study.plan import make_plan
from arcadelab.training.stored_spaces import space_to_json

_NUMBERS = count()


def registered(make):
    name = f"Outside{next(_NUMBERS)}-v0"
    gym.register(name, make)
    return name


def opened(game, copies=1, **settings):
    game = game if isinstance(game, str) else registered(game)
    model = settings_class(game, pixels="pixels" in settings)
    return make_batch(game, checked(game, model(**settings)), copies)


def whole_game(batch, seed):
    """The observations of a game in which the action is always 0."""
    seen = [batch.start(0, seed).tolist()]
    while not (step := batch.step(np.zeros(1, int), np.ones(1, bool))).terminated[0]:
        seen.append(step.observations[0].tolist())
    return seen


class Picture(Cue):
    observation_space = spaces.Box(0, 255, (8, 8, 3), np.uint8)

    def observe(self):
        return np.full((8, 8, 3), 100 * self.cue + self.turn, np.uint8)


class FloatPicture(Picture):
    def observe(self):
        return (super().observe() + 1) / 255


class TurnedPicture(Picture):
    def observe(self):
        return super().observe().T


class FractionsInAPart(Cue):
    observation_space = spaces.Dict({"cue": quirky.FractionsInIntegers.observation_space})

    def observe(self):
        return {"cue": 0.9 * super().observe()}


class BelowItsRange(Cue):
    observation_space = spaces.Discrete(2)

    def observe(self):
        return self.cue - 1


class Unseeded(Cue):
    def __init__(self):
        self.dice = random.Random()

    def draw(self):
        return self.dice.randrange(2)


class GoesRoundItsLevels(Cue):
    draws = 0

    def draw(self):
        self.draws += 1
        return self.draws // 11 % 2


class GrowingReward(gym.RewardWrapper):
    steps = 0

    def reward(self, reward):
        self.steps += 1
        return reward + self.steps


class Mission(spaces.Space):
    pass


class WithAMission(Cue):
    observation_space = spaces.Dict({"cue": Cue.observation_space, "mission": Mission()})


class Broken(Cue):
    def pay(self, action):
        return {}["price"]


class TwoRewards(Cue):
    def pay(self, action):
        return np.ones(2)


class SaysLossesOnly(Cue):
    def info(self):
        return {"score": -5} if self.turn == 10 and self.right > 5 else {}


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ("quirky:OwnGenerator-v0", r"test games may be alike.*quirky.py, line \d+: `self.generator = .*self.np_random"),
        (Unseeded, r"test_outside.py, line \d+: `self.dice = .*repeatable: false"),
        (GoesRoundItsLevels, r"whatever the seed.*`def reset"),
        ("quirky:Normalized-v0", "wrapper NormalizeObservation.*normalize: true"),
        (lambda: NormalizeReward(Cue()), "wrapper NormalizeReward.*reward_scale"),
        (lambda: FrameStackObservation(GrowingReward(Cue()), 2), "wrapper GrowingReward"),
        ("quirky:FractionsInIntegers-v0", "0.9.*int32.*float32"),
        (FractionsInAPart, "0.9.*int32"),
        (BelowItsRange, r"-1 is outside Discrete\(2\)"),
        (FloatPicture, "uint8.*0 to 255"),
        (TurnedPicture, r"\(3, 8, 8\), not \(8, 8, 3\)"),
        ("quirky:OldReset-v0", r"reset must take seed.*quirky.py, line \d+: `def reset\(self\)"),
        ("quirky:OldStep-v0", r"step must return 5.*quirky.py, line \d+: `def step"),
        (lambda: gym.wrappers.TimeLimit(quirky.OldStep(), 5), "step must return 5"),
        (WithAMission, r"\['mission'\] is a Mission.*FilterObservation"),
        (Broken, r"KeyError\('price'\) in test_outside.py, line"),
        (TwoRewards, "as a reward. Give one number"),
        (SaysLossesOnly, "score_from: info"),
    ],
)
def test_an_unfit_environment_is_refused_by_the_plan(game, message):
    with pytest.raises(InputError, match=message):
        make_plan({"games": [game if isinstance(game, str) else registered(game)], "agents": ["random"]})


def test_only_a_game_that_no_seed_repeats_can_be_declared_so():
    batch = opened(Unseeded, repeatable=False)
    assert len({str(whole_game(batch, 0)) for _ in range(5)}) > 1
    with pytest.raises(InputError, match="test games may be alike"):
        opened("quirky:OwnGenerator-v0", repeatable=False)


class Fixed(Cue):
    def draw(self):
        return self.turn % 2 if hasattr(self, "turn") and self.turn < 9 else 0

    def reset(self, *, seed=None, options=None):
        self.turn = 0
        return super().reset(seed=seed)


class GlobalStreams(Cue):
    def draw(self):
        return random.randrange(2) ^ np.random.randint(2)


class ForgetsTheSeed(Cue):
    def reset(self, *, seed=None, options=None):
        return super().reset()


class SamplesItsSpace(Cue):
    def draw(self):
        return int(self.action_space.sample())


@pytest.mark.slow
def test_a_game_with_no_randomness_or_with_the_global_streams_passes_and_leaves_them_alone():
    before = str(history.global_streams())
    fixed, drawing = opened(Fixed), opened(GlobalStreams)
    assert str(history.global_streams()) == before
    assert whole_game(fixed, 1) == whole_game(fixed, 2)
    assert len({str(whole_game(drawing, seed)) for seed in range(5)}) > 1


@pytest.mark.parametrize("game", [ForgetsTheSeed, SamplesItsSpace])
def test_the_seed_reaches_every_stream_that_gymnasium_gives_an_environment(game):
    batch = opened(game)
    assert whole_game(batch, 1) == whole_game(batch, 1) != whole_game(batch, 2)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["Blackjack-v1", "FrozenLake-v1", "Pendulum-v1"])
def test_gymnasiums_own_games_pass(game):
    assert checked(game, settings_class(game)()) == settings_class(game)()


def test_a_physics_engine_may_change_a_course_between_games():
    class OnBox2D(Cue):
        def __init__(self):
            self.world, self.steps = type("b2World", (), {"__module__": "Box2D.Box2D"})(), count()

        def pay(self, action):
            return 1 + 1e-6 * next(self.steps)

    assert len(whole_game(opened(OnBox2D), 0)) == 10


class LateFractions(quirky.FractionsInIntegers):
    def observe(self):
        return super().observe() if self.np_random_seed > 1000 else Cue.observe(self)


class LateFloatPicture(Picture):
    def observe(self):
        return super().observe() + 0.5 * (self.np_random_seed > 1000)


@pytest.mark.parametrize(("game", "settings"), [(LateFractions, {}), (LateFloatPicture, {"pixels": True})])
def test_fractions_that_the_check_missed_are_refused_when_they_come(game, settings):
    batch = opened(game, **settings)
    whole_game(batch, 1)
    with pytest.raises(InputError, match="dtype"):
        whole_game(batch, 2000)


class SaysPoints(quirky.SaysScoreOnce):
    def info(self):
        return {"score": 3} if self.turn == 10 and self.right > 5 else {}


class SaysPointsLate(SaysPoints):
    def info(self):
        return super().info() if self.np_random_seed > 1000 else {}


def scores_of(batch, seeds):
    scores = set()
    for seed in seeds:
        whole_game(batch, seed)
        scores.add(batch.scores()[0])
    return scores


@pytest.mark.slow
def test_a_reported_score_holds_and_is_never_mixed_with_rewards():
    assert scores_of(opened("quirky:SaysScoreOnce-v0", frame_skip=3), range(3)) == {1}
    assert scores_of(opened("quirky:SaysScoreOnce-v0", score_from="rewards"), range(3)) == {-10}
    assert scores_of(opened(SaysPoints), range(20)) == {0, 3}
    with pytest.raises(InputError, match="score_from: info"):
        scores_of(opened(SaysPointsLate), range(2000, 2020))


@pytest.mark.slow
def test_a_plan_carries_what_the_check_settled(tmp_path):
    folder = finish(one_job(tmp_path, registered(SaysPoints), "random", evaluation={"test_episodes": 30}))
    assert set(log_of(folder, "evaluations.csv")["score"]) == {0, 3}


@pytest.mark.slow
def test_a_reward_in_an_array_is_its_number():
    assert scores_of(opened("quirky:ArrayReward-v0"), range(9)) == scores_of(opened("quirky:Cue-v0"), range(9))


@pytest.mark.slow
def test_training_games_that_do_not_say_they_won_have_lost():
    env, generator = GameVecEnv(opened("quirky:SaysOnlyWins-v0", 20), seed=0), np.random.default_rng(0)
    env.reset()
    infos = [info for _ in range(300) for info in env.step(generator.integers(2, size=20))[3]]
    games = [info["episode"] for info in infos if "episode" in info][20:]
    assert [game["success"] for game in games] == [game["score"] >= 7 for game in games]


def test_a_success_inside_a_skip_counts():
    class WinsEarly(Cue):
        def info(self):
            return {"is_success": True} if self.turn == 1 else {}

    batch = opened(WinsEarly, frame_skip=4)
    whole_game(batch, 0)
    assert batch.success(0)


@pytest.mark.parametrize(
    ("shape", "dtype", "seen"),
    [
        ((20, 24), np.uint8, np.full((1, 20, 24), 51, np.uint8)),
        ((5, 5), np.uint8, np.full((5, 5), 0.2, np.float32)),
        ((5, 5, 3), np.float64, np.full((5, 5, 3), 0.2, np.float32)),
    ],
)
def test_an_image_without_channels_or_of_floats_is_scaled_in_new_runs_only(shape, dtype, seen):
    space, image = spaces.Box(0, 255, shape, dtype), np.full(shape, 51, dtype)
    game = registered(lambda: gym.wrappers.TransformObservation(Cue(), lambda _: image, space))
    batch = opened(game)
    np.testing.assert_array_equal(batch.start(0, 0), seen, strict=True)
    assert seen in batch.observation_space
    np.testing.assert_array_equal(opened(game, scale_images=False).start(0, 0), image, strict=True)
    policy = {"observation_space": space_to_json(space)}
    old = {"format": 1, "game": {"game": game, "kwargs": {}}, "agent": {"agent": "ppo"}, "policy": policy}
    assert migrated(old)["game"]["scale_images"] is False


@pytest.mark.slow
def test_an_image_does_not_drown_the_numbers_beside_it(tmp_path):
    folder = finish(one_job(tmp_path, "quirky:ImageAndVector-v0", "dqn", steps=6000))
    tests = log_of(folder, "evaluations.csv").query("phase == 'test'")
    assert set(tests["score"]) == {10}
    policy, env = load_policy(folder), quirky.ImageAndVector()
    for seed in range(6):
        assert policy.predict(env.reset(seed=seed)[0], deterministic=True)[0] == env.cue
    assert opened("quirky:ImageAndVector-v0", scale_images=False).start(0, 0).max() == 120


class SecretAtReset(Cue):
    def reset(self, *, seed=None, options=None):
        self.secret = np.random.random()
        return super().reset(seed=seed)

    def pay(self, action):
        return self.secret if self.turn == 9 else 0


class Saves(GlobalStreams):
    def state_dict(self):
        return {"turn": self.turn, "right": int(self.right), "cue": int(self.cue)}

    def load_state_dict(self, state):
        vars(self).update(state)


class SeedsTheGlobalStreams(GlobalStreams):
    def reset(self, *, seed=None, options=None):
        random.seed(seed), np.random.seed(seed)
        return super().reset()


@pytest.mark.slow
@pytest.mark.parametrize("game", [GlobalStreams, SeedsTheGlobalStreams])
def test_a_game_that_draws_from_the_global_streams_is_the_same_in_any_batch(game):
    before, batch = str(history.global_streams()), opened(game, 2)
    seen = [batch.start(0, 1).tolist()]
    batch.start(1, 2)
    seen += [batch.step(np.zeros(2, int), np.ones(2, bool)).observations[0].tolist() for _ in range(9)]
    assert seen == whole_game(opened(game), 1) != whole_game(opened(game), 2)
    assert str(history.global_streams()) == before


def carried_over(tmp_path, game, steps, **settings):
    """An environment in mid-game, one restored from its checkpoint, and whether that was exact."""
    first, second = (GameVecEnv(opened(game, 2, **settings), seed=seed) for seed in (0, 1))
    first.reset()
    first.action_space.seed(0)
    for _ in range(steps):
        first.step(np.array([first.action_space.sample() for _ in range(2)]))
    Checkpoints(tmp_path).save(first.state_dict())
    return first, second, second.load_state_dict(Checkpoints(tmp_path).load())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("Pendulum-v1", {"frame_skip": 2}),
        (Picture, {"pixels": True, "frame_skip": 1, "size": 8, "sticky_actions": 0.25, "random_wait": 2}),
        (lambda: FrameStackObservation(Cue(), 3), {}),
        (SecretAtReset, {}),
        (Saves, {}),
        (SeedsTheGlobalStreams, {}),
    ],
)
def test_a_game_goes_on_exactly_from_a_checkpoint(tmp_path, game, settings):
    first, second, is_exact = carried_over(tmp_path, game, 13, **settings)
    assert is_exact
    actions, courses = [np.array([first.action_space.sample()] * 2) for _ in range(15)], []
    for env in (first, second):
        random.seed(0), np.random.seed(0)
        courses.append([env.step(row) for row in actions])
    np.testing.assert_equal(*courses)


class SecretInSteps(Cue):
    def info(self):
        self.secret = np.random.random()
        return {}


@pytest.mark.slow
@pytest.mark.parametrize(("game", "settings"), [(SecretInSteps, {}), (Unseeded, {"repeatable": False})])
def test_a_replay_that_goes_another_way_is_not_called_exact(tmp_path, game, settings):
    assert not all(carried_over(tmp_path, game, 9, **settings)[2] for _ in range(6))


@pytest.mark.slow
def test_a_checkpoint_of_version_0_1_goes_on():
    batch = opened(Saves)
    own = {"turn": 9, "right": 7, "cue": 0}
    batch.load_state_dict({"envs": [{"own": own, "elapsed": []}], "scores": np.array([7.0]), "success": [None]})
    assert batch.step(np.zeros(1, int), np.ones(1, bool)).terminated[0]
    assert batch.scores()[0] == 8


def test_an_endless_game_takes_bounded_memory(tmp_path, monkeypatch):
    class Endless(Cue):
        action_space = spaces.Box(0, 1, (10_000,))

        def step(self, action):
            return self.observe(), 0.0, False, False, {}

    monkeypatch.setattr(history, "MOST_BYTES", 100_000)
    with closing(make_batch(registered(Endless), settings_class("Any-v0")(), 1)) as batch:
        batch.start(0, 0)
        tracemalloc.start()
        for _ in range(100):
            batch.step(np.zeros((1, 10_000)), np.ones(1, bool))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 500_000


@pytest.mark.slow
def test_a_game_is_checked_once_until_its_code_changes(tmp_path, monkeypatch):
    code = """
import gymnasium, quirky
class Mine(quirky.{}):
    steps = 0
    def info(self):
        Mine.steps += 1
        return {{}}
gymnasium.registry.pop("Edited-v0", None)
gymnasium.register("Edited-v0", Mine)
"""
    (tmp_path / "edited.py").write_text(code.format("Cue"))
    monkeypatch.syspath_prepend(tmp_path)
    opened("edited:Edited-v0")
    module = sys.modules["edited"]
    module.Mine.steps = 0
    opened("edited:Edited-v0", reward_scale=2)
    assert module.Mine.steps == 10
    (tmp_path / "edited.py").write_text(code.format("OwnGenerator"))
    importlib.reload(module)
    with pytest.raises(InputError, match="generator"):
        opened("edited:Edited-v0")


class LikeMinAtar(Cue):
    """It repeats the last action now and then, also across a reset, and draws in floats."""

    __module__ = "minatar.gym"
    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(self, render_mode="rgb_array"):
        self.game, self.render_mode = SimpleNamespace(last_action=0), render_mode

    def step(self, action):
        if self.np_random.random() < 0.5:
            self.game.last_action = action
        return super().step(self.game.last_action)

    def render(self):
        return np.full((10, 10, 3), 0.2)


def test_minatar_passes_the_check_and_can_be_filmed():
    batch = opened(LikeMinAtar)
    batch.start(0, 0)
    np.testing.assert_array_equal(batch.picture(0), np.full((10, 10, 3), 51, np.uint8), strict=True)


class SeedsItself(Cue):
    def reset(self, *, seed=None, options=None):
        return super().reset(seed=42)


class RemakesItsGenerator(quirky.OwnGenerator):
    def reset(self, *, seed=None, options=None):
        self.generator = np.random.default_rng(42)
        return super().reset(seed=seed)


class SharesItsCue(Cue):
    shared = SimpleNamespace(cue=0)
    cue = property(lambda self: self.shared.cue, lambda self, cue: setattr(self.shared, "cue", cue))


@pytest.mark.parametrize(
    ("game", "cause"),
    [(SeedsItself, "alike in every game"), (RemakesItsGenerator, "alike in every game"), (SharesItsCue, "disturb")],
)
def test_a_fixed_seed_and_state_that_copies_share_are_refused(game, cause):
    with pytest.raises(InputError, match=cause):
        opened(game)

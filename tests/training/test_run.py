from contextlib import closing

import gymnasium as gym
import numpy as np
import pytest
import torch
from helpers import finish, log_of, one_job, record_of, weights_of
from stable_baselines3.common.monitor import load_results
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import arcadelab
from arcadelab.agents.players import Actor
from arcadelab.envs.outside.settings import OutsideSettings
from arcadelab.envs.registry import make_batch
from arcadelab.envs.space_survival.settings import SpaceSurvivalSettings
from arcadelab.study.job import Game
from arcadelab.study.schema import Evaluation
from arcadelab.training import evaluation
from arcadelab.training.evaluation import Evaluator
from arcadelab.training.run import carry_out
from arcadelab.training.seeds import game_seeds
from arcadelab.training.stored_runs import StoredRun
from arcadelab.training.testing import play_test

pytestmark = pytest.mark.slow

DDQN = {"agent": "ddqn", "learning_starts": 100, "batch_size": 16, "net_arch": [16]}
PPO = {"agent": "ppo", "n_steps": 16, "batch_size": 32, "n_epochs": 1, "net_arch": [16]}


class Steady:
    """Always takes one action, and expects 2."""

    device = "cpu"

    def __init__(self, action_space, action=0):
        self.action_space, self.action = action_space, action

    def act(self, observations, deterministic):
        return torch.full((len(observations),), self.action), torch.full((len(observations),), 2.0)

    def set_training_mode(self, mode):
        pass


def play(kind, game, seeds, action=0, **protocol):
    policy = Steady(make_batch(kind, game, 1).action_space, action)
    with closing(Evaluator(Game(kind, kind, game), Evaluation(**protocol), gamma=0.5)) as evaluator:
        return [game.row for game in evaluator.play(Actor(policy), seeds)]


def test_a_games_row_matches_numbers_worked_out_by_hand():
    game = OutsideSettings(reward_scale=10, success_score=3)
    (whole,) = play("toy_envs:Counter-v0", game, [0])
    # Three rewards of 10 at a discount of a half: returns of 17.5, 15 and 10.
    assert whole == {
        **{"episode": 0, "score": 3, "reward": 3, "length": 3, "success": True, "truncated": False},
        **{"predicted_value": 2, "discounted_return": pytest.approx(42.5 / 3)},
    }
    (cut,) = play("toy_envs:Counter-v0", game, [0], max_steps=2)
    # The value of 2 stands in for the rest: 10 + 5 + 0.5, and 10 + 1.
    assert (cut["score"], cut["truncated"], cut["success"], cut["discounted_return"]) == (2, True, False, 13.25)


def test_a_batch_that_refills_its_places_equals_one_game_at_a_time(monkeypatch):
    game, seeds = SpaceSurvivalSettings(frame_skip=20), game_seeds(0, "test", 7)
    alone = [play("space-survival", game, [seed], 3)[0] | {"episode": number} for number, seed in enumerate(seeds)]
    monkeypatch.setattr(evaluation, "_GAMES_AT_ONCE", 3)
    assert play("space-survival", game, seeds, 3) == alone
    assert len({row["length"] for row in alone}) > 1


def test_seed_streams_never_meet_and_more_games_only_add():
    seeds = [
        seed for run in range(5) for phase in ("training", "validation", "test") for seed in game_seeds(run, phase, 50)
    ]
    assert len(set(seeds)) == 750
    assert game_seeds(1, "test", 50)[:3] == game_seeds(1, "test", 3)


@pytest.mark.parametrize(("game", "agent"), [("CartPole-v1", DDQN), ("toy_envs:Noisy-v0", PPO)])
def test_evaluating_changes_no_weight_and_another_seed_does(tmp_path, game, agent):
    often = {"every": 100, "episodes": 3, "test_episodes": 1, "deterministic": False}
    rare, frequent, other = (
        finish(one_job(tmp_path / name, game, agent, steps=1000, **study))
        for name, study in {
            "a": {"evaluation": {"every": 10**6}},
            "b": {"evaluation": often},
            "c": {"seeds": [1]},
        }.items()
    )
    assert weights_of(rare) == weights_of(frequent) != weights_of(other)
    assert log_of(rare, "monitor.csv").equals(log_of(frequent, "monitor.csv"))


def test_a_run_folder_holds_what_the_format_promises(tmp_path):
    evaluations = {"every": 400, "episodes": 2, "test_episodes": 3}
    plain = DDQN | {"recipe": False}
    folder = finish(one_job(tmp_path, "CartPole-v1", plain, steps=1000, evaluation=evaluations, video_seconds=0.1))
    record, games = record_of(folder), log_of(folder, "evaluations.csv")
    assert (record["format"], record["status"], record["steps"], record["game"]["frame_skip"]) == (
        2,
        "finished",
        1000,
        1,
    )
    assert record["parameters"] == (4 * 16 + 16) + (16 * 2 + 2)
    assert min(record["cpu_seconds"], record["evaluation_cpu_seconds"], record["peak_rss_mb"]) > 0
    assert games.groupby(["phase", "step"]).size().to_dict() == {
        ("test", 1000): 3,
        ("noisy-validation", 1000): 2,
        **{("validation", step): 2 for step in (0, 400, 800, 1000)},
    }
    test_scores = games[games.phase == "test"].score
    assert record["video"]["score"] == test_scores.median()
    assert (folder / "video.mp4").stat().st_size > 0
    monitor = load_results(str(folder))
    assert len(monitor) == record["episodes"] > 0
    assert monitor.r.equals(monitor.l)
    assert log_of(folder, "progress.csv")["rollout/exploration_rate"].iloc[-1] == 0.02
    board = EventAccumulator(str(folder / "tensorboard")).Reload()
    assert board.Scalars("test/score")[0].value == pytest.approx(test_scores.mean())
    assert not (folder / "checkpoints").exists()


@pytest.mark.parametrize("agent", [DDQN, PPO, {"agent": "pqn"}])
def test_a_budget_in_episodes_ends_there_and_drives_the_schedules(tmp_path, agent):
    folder = finish(one_job(tmp_path, "toy_envs:Counter-v0", agent | {"n_envs": 2}, episodes=200))
    assert (record_of(folder)["episodes"], record_of(folder)["steps"]) == (200, 600)
    rates = log_of(folder, "progress.csv")["train/learning_rate"].dropna()
    assert np.all(np.diff(rates) <= 0)
    assert rates.iloc[-1] < 0.2 * rates.iloc[0]


def test_the_random_agent_is_tested_and_not_trained(tmp_path):
    folder = finish(one_job(tmp_path, "toy_envs:Riddle-v0", "random", evaluation={"test_episodes": 300}))
    games = log_of(folder, "evaluations.csv")
    assert (record_of(folder)["steps"], set(games.phase)) == (0, {"test"})
    assert games.success.mean() == pytest.approx(1 / 3, abs=0.09)


@pytest.mark.parametrize(
    ("trouble", "message"),
    [("nan", "score is NaN or infinite"), ("old", "step must return 5 values"), ("shape", "has the shape (2,)")],
)
def test_a_faulty_game_fails_its_run_with_the_cause(tmp_path, trouble, message):
    kwargs = {"trouble": trouble, "trouble_at": 1, "length": 10, "disable_env_checker": True}
    outcome = carry_out(one_job(tmp_path, {"game": "toy_envs:Counter-v0", "kwargs": kwargs}, "random"))
    assert outcome.status == "failed"
    assert message in outcome.message


def test_keep_replay_keeps_the_last_checkpoint(tmp_path):
    folder = finish(one_job(tmp_path, "CartPole-v1", DDQN, steps=200, keep_replay=True))
    assert [path.name for path in (folder / "checkpoints").iterdir()] == ["000001.zip"]


class Stubborn(Steady):
    """Its best action is 0, and with noise it takes 1."""

    def act(self, observations, deterministic):
        self.action = int(not deterministic)
        return super().act(observations, deterministic)


class Pays(gym.Env):
    """A game of one step, which pays for action 1 if its seed is among `seeds`, and otherwise for action 0."""

    observation_space, action_space = gym.spaces.Box(0, 1, (1,)), gym.spaces.Discrete(2)

    def __init__(self, seeds):
        self.seeds = seeds

    def reset(self, *, seed=None, options=None):
        self.wanted = int(seed in self.seeds)
        return np.zeros(1, np.float32), {}

    def step(self, action):
        return np.zeros(1, np.float32), float(action == self.wanted), True, False, {}


@pytest.mark.parametrize(
    ("noise_pays_in", "deterministic", "acting", "score"),
    [
        ("validation", None, "noisy", 0),
        ("test", None, "greedy", 0),
        ("test", False, "noisy", 1),
        ("validation", True, "greedy", 1),
    ],
)
def test_how_an_agent_acts_is_chosen_on_validation_games_alone(tmp_path, noise_pays_in, deterministic, acting, score):
    job = one_job(tmp_path, "CartPole-v1", "ppo", evaluation={"test_episodes": 3, "deterministic": deterministic})
    seeds = [seed % 2**32 for seed in game_seeds(0, noise_pays_in, 10)]
    gym.registry.pop("Pays-v0", None)
    gym.register("Pays-v0", lambda: Pays(seeds))
    evaluator = Evaluator(Game("pays", "Pays-v0", OutsideSettings()), job.evaluation, 1.0)
    test = play_test(job, evaluator, Actor(Stubborn(Pays.action_space)))
    assert (test.acting, [game.row["score"] for game in test.games]) == (acting, [score] * 3)


def test_evaluate_acts_as_the_run_did(tmp_path):
    evaluations = {"test_episodes": 5, "deterministic": False}
    folder = finish(one_job(tmp_path, "CartPole-v1", PPO, steps=32, evaluation=evaluations))
    scores = log_of(folder, "evaluations.csv").query("phase == 'test'").score.tolist()
    assert [row["score"] for row in StoredRun(folder).evaluate()] == scores


def test_a_game_that_says_only_its_wins_has_the_same_rate_everywhere(tmp_path):
    folder = finish(one_job(tmp_path, "quirky:SaysOnlyWins-v0", "random", evaluation={"test_episodes": 400}))
    run, games = StoredRun(folder), log_of(folder, "evaluations.csv")
    rate = (games.score >= 7).mean()
    assert rate == pytest.approx(176 / 1024, abs=0.05)
    assert np.mean([row["success"] for row in run.evaluate(game=run.game(trust=True))]) == rate
    for table, column in (("summary", "success_rate"), ("runs", "success_rate"), ("evaluations", "success")):
        assert arcadelab.load_results(tmp_path, table)[column].mean() == pytest.approx(rate)

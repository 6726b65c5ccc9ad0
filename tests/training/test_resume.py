"""A run that is stopped, paused or cut off ends exactly as one that was not."""

from dataclasses import replace
from itertools import count, product

import pytest
from helpers import assert_same_run, finish, log_of, one_job, record_of
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from arcadelab.training.run import carry_out

pytestmark = pytest.mark.slow

REPLAY = {"n_envs": 2, "learning_starts": 20, "batch_size": 4, "buffer_size": 90, "target_update_interval": 14}
REPLAY |= {"train_freq": 4}
ROLLOUT = {"n_envs": 2, "n_steps": 8}
AGENTS = {
    **dict.fromkeys(("dqn", "ddqn", "dueling-ddqn", "per-ddqn", "rainbow", "qrdqn"), REPLAY),
    **dict.fromkeys(("pqn", "ppo"), ROLLOUT | {"batch_size": 8, "n_epochs": 1}),
    "a2c": ROLLOUT,
    "lambda-dqn": {key: REPLAY[key] for key in REPLAY.keys() - {"target_update_interval"}} | {"gradient_steps": 2},
}
# Long skips, so that games end within a short run.
GAMES = {
    "space-survival": {"frame_skip": 60},
    "flappy-bird": {"size": 24},
    "frogger": {"size": 24, "frame_skip": 8},
    "frogger-plain": {"size": 24, "frame_skip": 8},
    "mario": {"size": 24},
}
EVALUATION = {"every": 80, "episodes": 1, "test_episodes": 2, "max_steps": 4}


class Crash(BaseException):
    pass


def after(calls, crash=False):
    counter = count()

    def should_stop():
        if (due := next(counter) >= calls) and crash:
            raise Crash
        return due

    return should_stop


def twins(tmp_path, game, agent, steps=160, **study):
    study = {"steps": steps, "evaluation": EVALUATION} | study
    return finish(one_job(tmp_path / "whole", game, agent, **study)), one_job(tmp_path / "cut", game, agent, **study)


EMULATED = [("frogger", "per-ddqn"), ("frogger", "ppo"), ("mario", "qrdqn"), ("mario", "pqn")]
EMULATED += [("frogger-plain", "lambda-dqn")]


@pytest.mark.parametrize(("game", "agent"), [*product(("space-survival", "flappy-bird"), AGENTS), *EMULATED])
def test_every_agent_and_every_game_resumes_bit_for_bit(tmp_path, game, agent):
    whole, job = twins(tmp_path, {"game": game, **GAMES[game]}, {"agent": agent, "net_arch": [16], **AGENTS[agent]})
    assert carry_out(job, after(30)).status == "stopped"
    spent = record_of(job.folder)["cpu_seconds"]
    assert carry_out(replace(job, pause_at=80)).status == "paused"
    assert_same_run(finish(job), whole)
    record = record_of(job.folder)
    assert 0 < record["resumed_at"][0] < record["resumed_at"][1] == 80
    assert record["resumed_exactly"]
    assert record["cpu_seconds"] > spent > 0


SPACE = {"game": "space-survival", "frame_skip": 60}
DDQN = {"agent": "per-ddqn", "net_arch": [16], "epsilon_schedule": "adaptive", "epsilon_window": 1, **REPLAY}
DDQN |= {"longest_random_run": 9, "normalize": True}


def test_a_stop_at_any_moment_loses_nothing(tmp_path):
    whole, job = twins(tmp_path, SPACE, DDQN)
    pieces = 1
    while carry_out(job, after(3 + pieces % 12)).status == "stopped":  # also inside validations and the test
        pieces += 1
    assert pieces > 10
    assert_same_run(job.folder, whole)


def test_an_episode_budget_resumes(tmp_path):
    whole, job = twins(tmp_path, SPACE, DDQN, steps=None, episodes=6)
    assert carry_out(job, after(40)).status == "stopped"
    assert_same_run(finish(job), whole)


@pytest.mark.parametrize("damage", [None, "checkpoint", "log"])
def test_a_crash_goes_back_to_the_last_whole_checkpoint(tmp_path, damage):
    whole, job = twins(tmp_path, SPACE, DDQN)
    for calls in (25, 25):
        carry_out(job, after(calls))
    newest = record_of(job.folder)["steps"]
    with pytest.raises(Crash):
        carry_out(job, after(30, crash=True))
    if damage:
        path = job.folder / {"checkpoint": "checkpoints/000002.zip", "log": "progress.csv"}[damage]
        path.write_bytes(path.read_bytes()[:300])
    assert_same_run(finish(job), whole)
    resumed_at = record_of(job.folder)["resumed_at"]
    assert len(resumed_at) == {None: 2, "checkpoint": 1, "log": 0}[damage]
    assert (newest in resumed_at) == (damage is None)
    steps = [
        event.step for event in EventAccumulator(str(job.folder / "tensorboard")).Reload().Scalars("time/episodes")
    ]
    assert steps == log_of(whole, "progress.csv")["time/total_timesteps"].tolist()


def test_an_outside_game_that_saves_its_state_resumes_exactly(tmp_path):
    whole, job = twins(tmp_path, "toy_envs:Noisy-v0", {"agent": "a2c", **ROLLOUT})
    assert carry_out(job, after(30)).status == "stopped"
    assert_same_run(finish(job), whole)


@pytest.mark.parametrize(("game", "agent"), [("CartPole-v1", "ddqn"), ("Pendulum-v1", "ppo")])
def test_a_seeded_outside_game_resumes_exactly_with_no_state_of_its_own(tmp_path, game, agent):
    whole, job = twins(tmp_path, game, {"agent": agent, **AGENTS[agent]})
    assert carry_out(job, after(30)).status == "stopped"
    assert_same_run(finish(job), whole)
    assert record_of(job.folder)["resumed_exactly"]


def test_an_outside_game_that_cannot_resumes_at_fresh_episodes_and_says_so(tmp_path):
    job = one_job(tmp_path, "toy_envs:Windy-v0", {"agent": "ddqn", **REPLAY}, steps=160, evaluation=EVALUATION)
    assert carry_out(job, after(30)).status == "stopped"
    record = record_of(finish(job))
    assert (record["steps"], len(record["resumed_at"]), record["resumed_exactly"]) == (160, 1, False)

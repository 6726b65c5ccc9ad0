"""SB3's other algorithms, a user's classes and rules, `normalize` and `start_from`, from study to stored run."""

import re
import shutil
import sys
from itertools import count

import numpy as np
import pytest
import stable_baselines3 as sb3
from helpers import assert_same_run, finish, log_of, one_job, record_of, weights_of
from projects import Project

import arcadelab
from arcadelab.agents.build import build_agent
from arcadelab.cli.playing import open_run, watch_run
from arcadelab.envs.vec_env import GameVecEnv
from arcadelab.errors import InputError
from arcadelab.exporting import export_runs
from arcadelab.study.probe import task_of
from arcadelab.training.run import carry_out
from arcadelab.training.stored_runs import StoredRun

pytestmark = pytest.mark.slow

SMALL = {"net_arch": [8]}
REPLAY = SMALL | {"learning_starts": 20, "batch_size": 4, "buffer_size": 30, "train_freq": 4}
ROLLOUT = SMALL | {"n_envs": 2, "n_steps": 8, "batch_size": 8}
STOCK_DQN = {"learning_starts": 20, "batch_size": 4, "buffer_size": 1e2, "policy_kwargs": {"net_arch": [8]}}
PENDULUM = {"game": "Pendulum-v1", "kwargs": {"max_episode_steps": 7}}
CARDS, CUE = "own_agents:OwnCards-v0", "own_agents:OwnCue-v0"
QUICK_PPO = {"agent": "ppo", "net_arch": [16], "learning_rate": 0.02, "n_steps": 8, "n_epochs": 4, "gamma": 0.9}
QUICK_PPO |= {"batch_size": 64}
MANY_GAMES = {"every": 10**6, "episodes": 2, "test_episodes": 20, "max_steps": 20}


def scores(folder):
    return log_of(folder, "evaluations.csv").query("phase == 'test'").score.tolist()


def played_again(folder):
    run = StoredRun(folder, trust=True)
    return [row["score"] for row in run.evaluate(game=run.game(trust=True))]


@pytest.mark.parametrize(
    ("game", "agent", "resumes"),
    [
        (PENDULUM, {"agent": "sac", "normalize": True, "kwargs": {"use_sde": True}, **REPLAY}, True),
        (PENDULUM, {"agent": "td3", "noise_type": "ornstein-uhlenbeck", "n_steps": 2, **REPLAY}, True),
        (PENDULUM, {"agent": "tqc", **REPLAY}, True),
        (PENDULUM, {"agent": "crossq", **REPLAY}, True),
        (PENDULUM, {"agent": "trpo", "n_critic_updates": 1, "cg_max_steps": 2, **ROLLOUT}, True),
        (PENDULUM, {"agent": "ppo", "n_epochs": 1, "normalize": True, "kwargs": {"use_sde": True}, **ROLLOUT}, True),
        ("CartPole-v1", {"agent": "recurrent-ppo", "n_epochs": 1, "lstm_hidden_size": 4, **ROLLOUT}, True),
        (CARDS, {"agent": "maskable-ppo", "n_epochs": 1, **ROLLOUT}, True),
        (
            "CartPole-v1",
            {"agent": "dqn", "normalize": True, "network": "own_agents:Encoder", "n_envs": 2, **REPLAY},
            True,
        ),
        ("CartPole-v1", {"agent": "stable_baselines3:DQN", "kwargs": STOCK_DQN}, True),
        ("CartPole-v1", {"agent": "own_agents:Declared", "kwargs": STOCK_DQN}, True),
        ("CartPole-v1", {"agent": "own_agents:Drifting", "kwargs": STOCK_DQN}, False),
        ("CartPole-v1", {"agent": "dqn", "network": "own_agents:Annealed", "n_envs": 2, **REPLAY}, False),
    ],
    ids=lambda value: value.get("network", value.get("agent", "")) if isinstance(value, dict) else "",
)
def test_a_stopped_run_ends_as_an_unbroken_one_and_plays_alike_when_stored(tmp_path, game, agent, resumes):
    study = {"steps": 70, "evaluation": {"every": 32, "episodes": 1, "test_episodes": 2, "max_steps": 4}}
    whole = finish(one_job(tmp_path / "whole", game, agent, **study))
    job, calls = one_job(tmp_path / "cut", game, agent, **study), count()
    assert carry_out(job, lambda: next(calls) > 70 / job.agent.settings.n_envs).status == "stopped"
    assert_same_run(finish(job), whole)
    assert (bool(record_of(job.folder)["resumed_at"]), record_of(whole)["steps"]) == (resumes, 70)
    assert played_again(whole) == pytest.approx(scores(whole))


def test_a_subclass_of_ours_differs_from_its_baseline_only_by_its_change(tmp_path):
    def trained(agent):
        entry = {"agent": agent, "net_arch": [8], "learning_starts": 16, "learning_rate": 0.03}
        return weights_of(finish(one_job(tmp_path, "CartPole-v1", entry, steps=400, evaluation=MANY_GAMES)))

    assert trained("own_agents:Unchanged") == trained("dqn") != trained("own_agents:Doubled") == trained("ddqn")


def test_what_a_class_logs_reaches_the_progress_file_and_the_report(tmp_path, monkeypatch):
    project = Project(tmp_path / "project", monkeypatch)
    project.run(games=["CartPole-v1"], agents=[{"agent": "own_agents:Drifting", "kwargs": STOCK_DQN | {"Drift": 1}}])
    progress = arcadelab.load_results("results/study", "progress")
    assert progress["own/gamma"].dropna().tolist() == pytest.approx([1 / 2, 1 / 3, 1 / 4, 1 / 5, 1 / 6])
    assert "own/gamma" in (project.folder / "results/study/report/index.html").read_text()


def test_a_class_with_a_loop_and_a_predict_of_its_own_is_played_by_that_predict(tmp_path):
    folder = finish(
        one_job(tmp_path / "study", CUE, "own_agents:Tabular", steps=60, evaluation=MANY_GAMES | {"every": 20})
    )
    assert set(log_of(folder, "evaluations.csv").query("phase == 'validation'").step) == {1, 20, 40, 60}
    export_runs(tmp_path / "study", tmp_path / "shared", with_models=True)
    (shared,) = (tmp_path / "shared").glob("runs/*/*/seed-0")
    assert scores(folder) == played_again(folder) == played_again(shared) == [1] * 20
    assert arcadelab.load_policy(shared, trust=True).predict(np.eye(3))[0].tolist() == [0, 1, 2]


def test_an_algorithm_with_neither_of_sb3s_loops_trains(tmp_path):
    agent = {"agent": "sb3_contrib:ARS", "normalize": True, "kwargs": {"n_delta": 1}}
    folder = finish(one_job(tmp_path, PENDULUM, agent, episodes=4))
    assert len(log_of(folder, "monitor.csv")) == 4
    assert played_again(folder) == pytest.approx(scores(folder))


def test_each_game_has_its_own_memory(tmp_path):
    agent = QUICK_PPO | {"agent": "recurrent-ppo", "lstm_hidden_size": 16}
    evaluation = MANY_GAMES | {"test_episodes": 130}  # more than a batch, so that places are used again
    folder = finish(one_job(tmp_path, {"game": CUE, "kwargs": {"delay": 1}}, agent, steps=1600, evaluation=evaluation))
    assert scores(folder) == [1] * 130
    policy = arcadelab.load_policy(folder)
    _, state = policy.predict(np.eye(3, dtype=np.float32), deterministic=True)
    assert policy.predict(np.zeros((3, 3), np.float32), state, deterministic=True)[0].tolist() == [0, 1, 2]


@pytest.mark.parametrize("agent", ["random", {"agent": "maskable-ppo", **ROLLOUT}], ids=["random", "maskable-ppo"])
def test_only_legal_moves_are_played(tmp_path, capsys, agent):
    folder = finish(one_job(tmp_path, CARDS, agent, steps=16, video_seconds=1))
    assert scores(folder) == [4] * 3 and (folder / "video.mp4").exists()
    watch_run(*open_run(folder, True, (), False), tmp_path / "game.gif", 0, None, False)
    assert "Score 4" in capsys.readouterr().out
    if agent != "random":
        actions, _ = arcadelab.load_policy(folder).predict(np.zeros((5, 1)), action_masks=np.eye(5, dtype=bool))
        assert actions.tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("game", "rule", "score"),
    [
        ("CartPole-v1", "Leans", 20),
        ("CartPole-v1", "LeansInBatches", 20),
        ({"game": CUE, "kwargs": {"delay": 2}}, "Remembers", 1),
        ("own_agents:OwnPartsCue-v0", "ReadsParts", 1),
    ],
)
def test_a_rule_is_evaluated_like_any_agent(tmp_path, game, rule, score):
    folder = finish(one_job(tmp_path, game, f"own_agents:{rule}", evaluation=MANY_GAMES | {"test_episodes": 110}))
    assert scores(folder) == played_again(folder) == [score] * 110
    assert (record_of(folder)["steps"], record_of(folder)["agent"]["name"]) == (0, rule)


@pytest.mark.parametrize(("game", "network"), [("OwnPlanesCue", "grid-cnn"), ("OwnPartsCue", "parts")])
def test_planes_and_parts_get_convolutions_and_are_learned(tmp_path, game, network):
    agent = QUICK_PPO | {"learning_rate": 0.005, "n_steps": 4, "batch_size": 32}
    folder = finish(one_job(tmp_path, f"own_agents:{game}-v0", agent, steps=480, evaluation=MANY_GAMES))
    assert record_of(folder)["agent"]["network"] == network and any(
        "convolutions" in name for name in weights_of(folder)
    )
    assert scores(folder) == played_again(folder) == [1] * 20
    assert set(log_of(folder, "evaluations.csv").query("step == 0").predicted_value) == {0}


def test_the_statistics_of_normalize_are_inside_the_model(tmp_path):
    agent = QUICK_PPO | {"normalize": True}
    folder = finish(one_job(tmp_path / "study", "own_agents:OwnFarCue-v0", agent, steps=512, evaluation=MANY_GAMES))
    assert scores(folder) == [1] * 20
    export_runs(tmp_path / "study", tmp_path / "shared", with_models=True)
    (shared,) = (tmp_path / "shared").glob("runs/*/*/seed-0")
    for policy in (arcadelab.load_policy(folder), arcadelab.load_policy(shared), sb3.PPO.load(folder / "model.zip")):
        assert policy.predict(5000 + np.eye(3, dtype=int), deterministic=True)[0].tolist() == [0, 1, 2]
    seen = np.frombuffer(weights_of(folder)["normalizer.observations_count"]).item()
    assert round(seen) == 512 + 16  # those of training alone, with the first of each game
    with pytest.warns(UserWarning, match="name its run in start_from"):
        sb3.PPO.load(folder / "model.zip").policy.set_training_mode(True)


def test_a_sample_of_the_replay_is_normalized_as_the_agents_inputs_are(tmp_path):
    job = one_job(tmp_path, "own_agents:OwnFarCue-v0", {"agent": "dqn", **SMALL}, steps=32)
    batch = job.game.make_batch(2)
    agent = build_agent(job.agent.settings, task_of(batch, job.game.settings), GameVecEnv(batch), 0).learn(32)
    assert agent.replay_buffer.sample(8).observations.abs().max() <= 10


def test_a_fault_in_training_names_the_users_line(tmp_path):
    outcome = carry_out(one_job(tmp_path, "CartPole-v1", "own_agents:BreaksLater", steps=10))
    assert re.search(r"KeyError: 'advantage', in own_agents.py, line \d+: `raise KeyError", outcome.message)


NETWORK = """\
import own_agents

class Net(own_agents.Encoder):
    def forward(self, observations):
        return 1.0 * super().forward(observations)
"""


def test_an_agents_code_needs_trust_and_is_part_of_its_identity_but_not_of_its_game(tmp_path, monkeypatch):
    project = Project(tmp_path / "project", monkeypatch)
    project.write("my_net.py", NETWORK)
    study = {"games": ["CartPole-v1"], "agents": ["random", {"agent": "a2c", "network": "my_net:Net"}]}
    project.run(**study)
    assert len(arcadelab.load_results("results/study").game.unique()) == 1
    monkeypatch.delitem(sys.modules, "my_net")
    run = "results/study/runs/CartPole-v1/a2c/seed-0"
    with pytest.raises(InputError, match=r"imports 'my_net:Net'.*--trust"):
        arcadelab.load_policy(run)
    assert "my_net" not in sys.modules
    project.edit("my_net.py", "import own_agents", "import own_agents  # a comment")
    project.run(**study)
    assert project.trained == [] and "score" in project.command("evaluate", run, "--trust")
    project.edit("my_net.py", "1.0", "2.0")
    for command in (["run", "study.yaml"], ["evaluate", run, "--trust"]):
        with pytest.raises(InputError, match="the code of my_net has changed"):
            project.command(*command)
    project.run("--retrain", **study)
    assert project.trained == ["CartPole-v1 / a2c / seed 0"]


def test_a_run_goes_on_from_the_same_seed_and_the_report_counts_both(tmp_path, monkeypatch):
    project = Project(tmp_path / "project", monkeypatch)
    study = {"games": [{"game": CUE, "name": "cue"}], "seeds": 2, "evaluation": MANY_GAMES}
    project.run(name="first", agents=[QUICK_PPO], steps=384, **study)
    warm = QUICK_PPO | {"name": "warm", "learning_rate": 1e-30, "start_from": "results/first/runs/cue/ppo"}
    study |= {"agents": [warm, QUICK_PPO], "steps": 16}
    project.run(**study)
    for seed in ("seed-0", "seed-1"):
        before, after = (
            project.folder / f"results/{each}/{seed}" for each in ("first/runs/cue/ppo", "study/runs/cue/warm")
        )
        assert weights_of(after)["action_net.weight"] == weights_of(before)["action_net.weight"]
        assert "results/first" not in (after / "run.json").read_text()
    summary = arcadelab.load_results("results/study").set_index("agent")
    assert (summary.seeds.tolist(), summary.steps["warm"], summary.steps["ppo"]) == ([2, 2], 400, 16)
    assert "384 steps of earlier training for warm" in (project.folder / "results/study/report/index.html").read_text()

    shutil.move("results/first", "moved")
    warm["start_from"] = "moved/runs/cue/ppo"
    project.run(**study)
    assert project.trained == []
    for change, message in [
        ({"start_from": "moved/runs/cue/ppo/seed-0"}, "the weights that it starts from have changed"),
        ({"net_arch": [4]}, r"agent 1: start_from: .*of the shape \(4, 3\).*Use its network settings"),
        ({"normalize": False}, "only one of the two normalizes"),
        ({"start_from": "moved"}, "start_from: moved: holds no run"),
    ]:
        with pytest.raises(InputError, match=message):
            project.run(**study | {"agents": [warm | change]})
    with pytest.raises(InputError, match="has no seed 2 to start from"):
        project.run(**study | {"seeds": 3})


def test_another_algorithm_or_set_of_actions_keeps_the_body(tmp_path):
    first = finish(one_job(tmp_path, CUE, QUICK_PPO, steps=16))
    agent = {"agent": "td3", "normalize": True, "start_from": str(first)}
    with pytest.raises(InputError, match="differ in their first layer"):
        one_job(tmp_path, "Pendulum-v1", agent)
    agent = {"agent": "dqn", "net_arch": [16], "learning_starts": 100, "start_from": str(first)}
    weights = weights_of(finish(one_job(tmp_path, CUE, agent, steps=8)))
    for network in ("q_net", "q_net_target"):
        assert (
            weights[f"{network}.features_extractor.dense.0.weight"]
            == weights_of(first)["pi_features_extractor.dense.0.weight"]
        )


@pytest.mark.parametrize("switch", [{"agent": "dqn", "noisy": True}, {"agent": "lambda-dqn", "reward_memory": True}])
@pytest.mark.parametrize("is_added", [False, True])
def test_a_switch_that_serves_only_learning_may_differ_from_the_earlier_run(tmp_path, switch, is_added):
    plain = {"agent": switch["agent"], "net_arch": [16], "learning_starts": 100}
    earlier, later = (plain, plain | switch) if is_added else (plain | switch, plain)
    first = finish(one_job(tmp_path / "first", CUE, earlier, steps=8))
    second = finish(one_job(tmp_path / "second", CUE, later | {"start_from": str(first)}, steps=8, seeds=[7]))
    for name in ("q_net.features_extractor.dense.0.weight", "q_net.q_net.0.weight"):
        assert weights_of(second)[name] == weights_of(first)[name]

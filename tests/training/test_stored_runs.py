import io
import json
import shutil
import zipfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium import spaces
from helpers import TESTS, finish, log_of, one_job

import arcadelab
from arcadelab.agents import DQN
from arcadelab.errors import InputError
from arcadelab.report.build import build_report
from arcadelab.results.reading import read_results
from arcadelab.training.stored_runs import StoredRun
from arcadelab.training.stored_spaces import space_from_json, space_to_json

RELEASED = sorted((TESTS / "data").glob("format-?"))
RUN = "runs/space-survival/ddqn/seed-0"


@pytest.fixture
def run(tmp_path):
    return Path(shutil.copytree(TESTS / "data/format-1" / RUN, tmp_path / "moved elsewhere"))


def play(folder, **permissions):
    run = StoredRun(folder)
    return run.evaluate(1, run.game(**permissions))


def edit_record(folder, edit):
    record = json.loads((folder / "run.json").read_text())
    edit(record)
    (folder / "run.json").write_text(json.dumps(record))


def replace_member(folder, name, data):
    with zipfile.ZipFile(folder / "model.zip") as archive:
        members = {each: archive.read(each) for each in archive.namelist()} | {name: data}
    with zipfile.ZipFile(folder / "model.zip", "w") as archive:
        for each, content in members.items():
            archive.writestr(each, content)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.slow
@pytest.mark.parametrize("study", RELEASED, ids=lambda path: path.name)
def test_a_stored_run_of_every_format_opens_evaluates_and_reports(study, tmp_path):
    games = log_of(study / RUN, "evaluations.csv").query("phase == 'test'")
    assert [row["score"] for row in StoredRun(study / RUN).evaluate()] == games.score.tolist()
    assert arcadelab.load_results(study)["mean"].tolist() == [pytest.approx(games.score.mean())]
    for table in ("runs", "evaluations", "training", "progress"):
        assert len(arcadelab.load_results(study, table)) > 0
    results = read_results([study])
    assert "ddqn" in build_report(results, tmp_path)[0]
    assert not results.problems


@pytest.mark.slow
def test_load_policy_predicts_as_the_sb3_model_does_on_raw_observations(tmp_path):
    agent = {"agent": "dueling-ddqn", "n_envs": 4, "learning_starts": 0, "batch_size": 8}
    folder = finish(one_job(tmp_path, "space-survival", agent, steps=200))
    env = gym.make("arcadelab/SpaceSurvival-v0")
    observations = np.stack([env.reset(seed=seed)[0] for seed in range(50)])
    observations += np.random.default_rng(0).normal(size=observations.shape)
    policy, expected = (
        arcadelab.load_policy(folder),
        DQN.load(folder / "model.zip").predict(observations, deterministic=True)[0],
    )
    assert len(set(expected)) > 1
    np.testing.assert_array_equal(policy.predict(observations, deterministic=True)[0], expected)
    assert policy.predict(observations[0], deterministic=True)[0].shape == ()


@pytest.mark.slow
def test_a_policy_takes_dict_observations_and_gives_the_games_own_actions(tmp_path):
    folder = finish(one_job(tmp_path, "toy_envs:Riddle-v0", {"agent": "pqn", "n_steps": 4}, steps=2000))
    policy = arcadelab.load_policy(folder)
    assert policy.predict({"hint": 2, "noise": np.zeros(2)}, deterministic=True)[0] == 7
    assert policy.predict({"hint": np.arange(3), "noise": np.zeros((3, 2))}, deterministic=True)[0].tolist() == [
        5,
        6,
        7,
    ]


@pytest.mark.slow
def test_a_policy_takes_channels_last_images(tmp_path):
    folder = finish(one_job(tmp_path, "toy_envs:Screen-v0", {"agent": "pqn", "n_envs": 2}, steps=20))
    assert arcadelab.load_policy(folder).predict(np.zeros((5, 30, 40, 3), np.uint8))[0].shape == (5,)


@pytest.mark.parametrize(
    "space",
    [
        spaces.Box(np.array([-np.inf, 0.1], np.float32), np.array([np.inf, 0.7], np.float32)),
        spaces.Box(0, 255, (4, 84, 84), np.uint8),
        spaces.Box(-(2**63), 2**63 - 1, (2,), np.int64),
        spaces.Box(0, 1, (3,), bool),
        spaces.Tuple([spaces.Discrete(3, start=-1), spaces.MultiBinary(4), spaces.MultiDiscrete([2, 3])]),
        spaces.Dict([("z", spaces.Discrete(2)), ("a", spaces.MultiBinary([2, 2]))]),
    ],
)
def test_spaces_survive_json(space):
    restored = space_from_json(json.loads(json.dumps(space_to_json(space), allow_nan=False)))
    assert restored == space
    assert spaces.flatten_space(restored) == spaces.flatten_space(space)


def test_nothing_in_a_shared_run_is_unpickled(run, tmp_path):
    import base64
    import pickle

    sprung = tmp_path / "sprung"
    pickled = base64.b64encode(pickle.dumps(Trap(sprung))).decode()
    replace_member(run, "data", json.dumps({"policy_class": {":type:": "x", ":serialized:": pickled}}))
    assert StoredRun(run).evaluate(1)
    weights = io.BytesIO()
    torch.save({"q_net.weight": Trap(sprung)}, weights)
    replace_member(run, "policy.pth", weights.getvalue())
    with pytest.raises(InputError, match="holds no plain weights"):
        arcadelab.load_policy(run)
    assert not sprung.exists()


def test_a_module_that_a_run_names_is_imported_only_when_trusted(tmp_path, monkeypatch):
    folder = finish(one_job(tmp_path, "toy_envs:Counter-v0", "random"))
    (tmp_path / "strangers.py").write_text("import toy_envs\nopen('sprung', 'w').close()")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    edit_record(folder, lambda record: record["game"].update(game="strangers:Counter-v0"))
    arcadelab.load_policy(folder)
    with pytest.raises(InputError, match=r"imports the module 'strangers'.*--trust"):
        StoredRun(folder).evaluate()
    assert not (tmp_path / "sprung").exists()
    assert play(folder, trust=True)[0]["score"] == 3
    assert (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    "naming",
    [
        {"agent": "strangers.Agent"},
        {"Agent_Class": "strangers"},
        {"NETWORK": "strangers:Net"},
        {"kwargs": {"policy_kwargs": {"activation_fn": "strangers:Layer"}}},
    ],
)
def test_code_that_an_agent_names_needs_trust_however_it_is_written(run, naming):
    edit_record(run, lambda record: record["agent"].update(naming))
    with pytest.raises(InputError, match=r"imports 'strangers.*--trust"):
        arcadelab.load_policy(run)


def test_kwargs_that_a_run_names_are_passed_only_when_trusted(tmp_path):
    folder = finish(one_job(tmp_path, {"game": "CartPole-v1", "kwargs": {"max_episode_steps": 2}}, "random"))
    with pytest.raises(InputError, match=r"passes its kwargs.*--trust"):
        StoredRun(folder).evaluate()
    assert play(folder, trust=True)[0]["length"] == 2


def test_a_newer_format_is_refused_by_name(run):
    edit_record(run, lambda record: record.update(format=99))
    for open_it in (arcadelab.load_policy, arcadelab.load_results):
        with pytest.raises(InputError, match="format 99 is newer than this arcadelab's format 2"):
            open_it(run)


@pytest.mark.parametrize(("name", "message"), [("model.zip", "model.zip: is damaged"), ("run.json", "cannot be read")])
def test_a_truncated_file_is_named(run, name, message):
    (run / name).write_bytes((run / name).read_bytes()[:500])
    with pytest.raises(InputError, match=message):
        arcadelab.load_policy(run)


@pytest.mark.parametrize(
    ("game", "agent"),
    [
        ({"colour": "luma"}, {"agent": "lambda-dqn", "gradient_steps": 1, "train_freq": 4}),
        ({"colour": "luma", "frame_stack": 3}, {"agent": "rainbow", "batch_size": 4, "train_freq": 4}),
        ({"colour": "rgb"}, {"agent": "qrdqn", "dueling": True, "batch_size": 4, "train_freq": 4}),
    ],
)
def test_a_stored_run_on_images_repeats_its_test_games_and_their_values(tmp_path, game, agent):
    evaluation = {"every": 99, "episodes": 1, "test_episodes": 2, "max_steps": 20}
    game, agent = {"game": "flappy-bird-plain", "size": 24} | game, {"n_envs": 2, "learning_starts": 8} | agent
    folder = finish(one_job(tmp_path, game, agent, steps=24, evaluation=evaluation))
    recorded, again = log_of(folder, "evaluations.csv").query("phase == 'test'"), StoredRun(folder).evaluate()
    for column in ("length", "predicted_value", "discounted_return"):
        assert [row[column] for row in again] == pytest.approx(recorded[column].tolist(), rel=1e-4)

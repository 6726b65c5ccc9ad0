"""Each class by itself, used as any Stable-Baselines3 algorithm is."""

import copy
import inspect
import tempfile

import numpy as np
import pytest
import sb3_contrib
import stable_baselines3 as sb3
import torch
from agents.toy_tasks import IMAGE, LEARNERS, STATES, VECTOR, Identity, KnownValues, Noise, many, small
from gymnasium import spaces
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.common.callbacks import BaseCallback, CheckpointCallback, EvalCallback
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize
from torch.testing import assert_close

from arcadelab.agents import A2C, DQN, PPO, PQN, QRDQN, LambdaDQN, RandomAgent
from arcadelab.agents.bodies import CnnBody, MlpBody
from arcadelab.agents.schedules import LearningRate

STOCK = {DQN: sb3.DQN, QRDQN: sb3_contrib.QRDQN, PPO: sb3.PPO, A2C: sb3.A2C}
each_learner = pytest.mark.parametrize("algorithm", LEARNERS)


def weights(agent):
    return agent.policy.parameters_to_vector()


def assert_learning_moves_the_weights(agent, steps=24, **options):
    before = weights(agent)
    after = weights(agent.learn(steps, **options))
    assert np.isfinite(after).all()
    assert not np.array_equal(after, before)


@each_learner
@pytest.mark.parametrize(
    ("policy", "space"),
    [
        ("MlpPolicy", VECTOR),
        ("MlpPolicy", spaces.Discrete(5)),
        ("MlpPolicy", spaces.MultiDiscrete([2, 3])),
        ("CnnPolicy", IMAGE),
        ("MultiInputPolicy", spaces.Dict({"image": IMAGE, "vector": VECTOR, "state": spaces.Discrete(2)})),
    ],
    ids=["vector", "discrete", "multi-discrete", "image", "dict"],
)
def test_learn_predict_save_load_and_go_on(algorithm, policy, space, tmp_path):
    env = many(lambda index: Noise(copy.deepcopy(space)), 2)
    agent = small(algorithm, env, policy)
    assert_learning_moves_the_weights(agent)
    agent.save(tmp_path / "model")
    loaded = algorithm.load(tmp_path / "model", env, device="cpu")
    assert_close(loaded.get_parameters()["policy"], agent.get_parameters()["policy"], rtol=0, atol=0)
    batch = env.reset()
    assert loaded.predict(batch, deterministic=True)[0].tolist() == agent.predict(batch, deterministic=True)[0].tolist()
    action, _ = loaded.predict(space.sample())
    assert action.shape == () and action in env.action_space
    assert_learning_moves_the_weights(loaded, reset_num_timesteps=False)
    assert loaded.num_timesteps == 48


@pytest.mark.parametrize("algorithm", STOCK)
def test_stock_sb3_loads_our_archives_and_we_load_its(algorithm, tmp_path):
    stock = STOCK[algorithm]
    for saved, loader in (
        (small(algorithm, "CartPole-v1").learn(24), stock),
        (stock("MlpPolicy", "CartPole-v1"), algorithm),
    ):
        saved.save(tmp_path / "model")
        loaded = loader.load(tmp_path / "model", make_vec_env("CartPole-v1"), device="cpu", learning_starts=0)
        assert type(loaded) is loader
        np.testing.assert_array_equal(weights(loaded), weights(saved))
        assert_learning_moves_the_weights(loaded, steps=8)


@pytest.mark.parametrize("algorithm", [DQN, QRDQN])
def test_a_constructor_begins_with_the_stock_arguments_and_their_defaults(algorithm):
    ours, stock = (
        [(each.name, each.default) for each in inspect.signature(kind).parameters.values()]
        for kind in (algorithm, STOCK[algorithm])
    )
    assert ours[: len(stock)] == stock


@pytest.mark.parametrize("algorithm", [DQN, QRDQN, PQN])
def test_a_loaded_agent_keeps_its_epsilons_history_under_new_settings(algorithm, tmp_path):
    schedule = {"epsilon_schedule": "exponential-episode", "epsilon_decay": 0.9}
    small(algorithm, many(Identity, 2), **schedule).learn(20).save(tmp_path / "model")
    loaded = algorithm.load(tmp_path / "model", many(Identity, 2), epsilon_decay=0.8)
    assert loaded.learn(2, reset_num_timesteps=False).exploration_rate == pytest.approx(0.8**4)


@each_learner
def test_a_seed_fixes_the_run(algorithm):
    first, again, other = (weights(small(algorithm, many(Identity), seed=seed).learn(48)) for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@each_learner
def test_vec_normalize(algorithm):
    env = VecNormalize(make_vec_env("CartPole-v1", 2, env_kwargs={"max_episode_steps": 5}))
    assert_learning_moves_the_weights(small(algorithm, env))
    assert env.obs_rms.count == pytest.approx(26, abs=0.01)


class Diary(BaseCallback):
    def __init__(self, stop_at=None):
        super().__init__()
        self.events, self.stop_at = "", stop_at

    def _on_training_start(self):
        self.logger.record("started", True)
        self.events += "<"

    def _on_rollout_start(self):
        self.events += "("

    def _on_step(self):
        assert {"actions", "new_obs", "rewards", "dones", "infos"} <= self.locals.keys()
        self.events += "."
        return self.num_timesteps != self.stop_at

    def _on_rollout_end(self):
        self.events += ")"

    def _on_training_end(self):
        self.events += ">"


def in_rollouts_of_four(algorithm, n_envs, **options):
    length = {"train_freq": 4, "learning_starts": 0} if algorithm in (DQN, QRDQN, LambdaDQN) else {"n_steps": 4}
    batch = {"batch_size": 4} if algorithm is PPO else {}
    return small(algorithm, many(Identity, n_envs), **length, **batch, **options)


@each_learner
@pytest.mark.parametrize(
    ("n_envs", "budget", "stop_at", "events"),
    [
        (2, 12, None, "<(....)(..)>"),
        (2, 9, None, "<(....)(.)>"),  # a vector step is never split
        (1, 5, None, "<(....)(.)>"),
        (2, 100, 12, "<(....)(..>"),
    ],
)
def test_the_budget_is_kept_and_callbacks_can_stop(algorithm, n_envs, budget, stop_at, events):
    agent = in_rollouts_of_four(algorithm, n_envs, **{"normalize_advantage": True} if algorithm is A2C else {})
    assert_learning_moves_the_weights(agent, budget, callback=(diary := Diary(stop_at)))
    assert (diary.events, agent.num_timesteps) == (events, n_envs * events.count("."))


@pytest.mark.parametrize("algorithm", [PQN, PPO, A2C])
def test_a_falling_rate_is_that_of_the_rollouts_start_also_when_training_goes_on(algorithm):
    agent = in_rollouts_of_four(algorithm, 2, learning_rate=LearningRate(0.01))
    for expected in (0.01, 0.005):
        agent.learn(8, reset_num_timesteps=False)
        assert agent.policy.optimizer.param_groups[0]["lr"] == pytest.approx(expected)


@each_learner
def test_sb3s_own_callbacks(algorithm, tmp_path):
    evaluation = EvalCallback(many(Identity, 1), n_eval_episodes=2, eval_freq=4, log_path=tmp_path, verbose=0)
    small(algorithm, many(Identity, 2)).learn(16, [evaluation, CheckpointCallback(4, tmp_path)])
    assert evaluation.evaluations_timesteps == [8, 16]
    assert algorithm.load(tmp_path / "rl_model_8_steps.zip", device="cpu").num_timesteps == 8


@each_learner
def test_quiet_training_leaves_no_temporary_folder_and_verbose_training_logs(algorithm, tmp_path, monkeypatch, capsys):
    quiet, verbose = (small(algorithm, Identity(), verbose=level) for level in (0, 1))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    quiet.learn(8)
    assert not list(tmp_path.iterdir())
    verbose.learn(24, log_interval=1)
    assert "ep_rew_mean" in capsys.readouterr().out


@each_learner
def test_state_dict_restores_the_learner(algorithm):
    first, second = (small(algorithm, many(KnownValues), seed=seed) for seed in (0, 1))
    first.learn(64)
    second.load_state_dict(copy.deepcopy(first.state_dict()))
    second.env = copy.deepcopy(first.env)
    for agent in (first, second):
        sb3.common.utils.set_random_seed(5)
        agent.learn(64, reset_num_timesteps=False)
    np.testing.assert_array_equal(weights(second), weights(first))
    assert second.episodes_finished == first.episodes_finished > 0


@each_learner
@pytest.mark.parametrize("policy", ["MlpPolicy", "CnnPolicy"])
def test_our_bodies_get_raw_pixels_under_any_policy_name(algorithm, policy, monkeypatch):
    seen, encode = set(), CnnBody.encode
    monkeypatch.setattr(
        CnnBody, "encode", lambda body, images, dtype: seen.add(images.dtype) or encode(body, images, dtype)
    )
    small(algorithm, Noise(IMAGE), policy, policy_kwargs={"features_extractor_class": CnnBody}).learn(10)
    assert seen == {torch.uint8}


@pytest.mark.parametrize("normalize_images", [True, False])
def test_a_stock_policy_does_not_scale_the_cnn_bodys_pixels_twice(normalize_images):
    body = {"features_extractor_class": CnnBody, "normalize_images": normalize_images}
    network = sb3.DQN("CnnPolicy", Noise(IMAGE), buffer_size=1, policy_kwargs=body, device="cpu").q_net
    images = torch.randint(256, (2, 3, 36, 36), dtype=torch.uint8)
    assert_close(network.extract_features(images, network.features_extractor), network.features_extractor(images))


def test_the_mlp_body_gets_discrete_observations_one_hot():
    body = {"features_extractor_class": MlpBody}
    assert_learning_moves_the_weights(small(DQN, Noise(spaces.Discrete(5)), policy_kwargs=body))


@pytest.mark.parametrize("algorithm", [DQN, QRDQN, PQN])
def test_the_callers_policy_kwargs_stay_as_they_were(algorithm):
    policy_kwargs = {"net_arch": [4]}
    small(algorithm, Identity(), policy_kwargs=policy_kwargs)
    assert policy_kwargs == {"net_arch": [4]}


@pytest.mark.parametrize("algorithm", [DQN, PQN])
def test_a_policy_and_its_network_save_alone(algorithm, tmp_path):
    policy = small(algorithm, Identity(), dueling=True).policy
    for part in (policy, policy.q_net):
        part.save(tmp_path / "part")
        assert_close(type(part).load(tmp_path / "part", "cpu").state_dict(), part.state_dict())


def test_the_replay_saves_and_loads(tmp_path):
    first, second = small(DQN, many(Identity)).learn(24), small(DQN, many(Identity))
    first.save_replay_buffer(tmp_path / "replay")
    second.load_replay_buffer(tmp_path / "replay")
    assert_close(second.replay_buffer.sample(8), first.replay_buffer.sample(8))


@pytest.mark.parametrize(
    "options",
    [
        {"replay_buffer_class": ReplayBuffer, "prioritized": False, "n_steps": 1},
        {"optimize_memory_usage": True},
        {"train_freq": (1, "episode"), "gradient_steps": -1},
    ],
)
def test_dqn_takes_sb3s_other_arguments(options):
    agent = small(DQN, Identity(), **options)
    for _ in range(2):
        assert_learning_moves_the_weights(agent)


def test_a_second_learn_does_not_join_two_episodes():
    agent = small(DQN, many(Identity, 1), n_steps=3, gamma=0.5).learn(1).learn(1)
    assert agent.replay_buffer.sample(20).discounts.unique().tolist() == [0.5]


@pytest.mark.parametrize("options", [{"loss": "absolute"}, {"replay_buffer_class": ReplayBuffer}])
def test_dqn_refuses_what_it_cannot_do(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        small(DQN, Identity(), **options)


def test_the_random_agent_calls_back_saves_and_loads(tmp_path):
    agent = RandomAgent("MlpPolicy", Identity(continuous=True), seed=0).learn(10, diary := Diary())
    agent.save(tmp_path / "model")
    actions, _ = RandomAgent.load(tmp_path / "model").predict(STATES)
    assert diary.events == "<>"
    assert actions.shape == (3, 1) and len(np.unique(actions)) == 3

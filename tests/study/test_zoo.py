"""`zoo`: RL Zoo's files, in small ones of the same shape."""

import pytest
import stable_baselines3 as sb3
import torch
from helpers import finish, one_job

from arcadelab.agents.build import build_without_a_game
from arcadelab.errors import InputError
from arcadelab.study.plan import make_plan
from arcadelab.study.probe import task_of
from arcadelab.training.stored_runs import StoredRun

FILE = """\
default:
  n_timesteps: !!float 1e6
  policy: 'MlpPolicy'
atari:
  env_wrapper:
    - stable_baselines3.common.atari_wrappers.AtariWrapper
  frame_stack: 2
  policy: 'CnnPolicy'
  n_timesteps: !!float 1e7
Acrobot-v1: &small
  normalize: "{'norm_obs': True, 'norm_reward': False}"
  n_envs: 2
  n_timesteps: !!float 3.2e1
  policy: 'MlpPolicy'
  n_steps: 8
  batch_size: 16
  gamma: 0.9
  learning_rate: lin_1e-3
  policy_kwargs: "dict(log_std_init=-2,
                       activation_fn=nn.ReLU,
                       net_arch=dict(pi=[4], vf=[6])
                       )"
CartPole-v1:
  <<: *small
  clip_range: lin_0.4
  frame_stack: 3
  env_wrapper:
    - gymnasium.wrappers.ClipReward:
        max_reward: 0.5
Pendulum-v1:
  n_timesteps: 100
  policy: 'MlpPolicy'
  buffer_size: !!float 1e3
  train_freq: [1, "episode"]
  noise_type: 'ornstein-uhlenbeck'
  noise_std: 0.5
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hyperparams").mkdir()
    (tmp_path / "hyperparams/zoo.yml").write_text(FILE)


ZOO = {"agent": "ppo", "zoo": "hyperparams/zoo.yml"}


def jobs(game, *agents, sets=(), **study):
    return make_plan({"games": [game], "agents": list(agents), "seeds": 1, **study}, None, sets).jobs


@pytest.mark.slow
def test_the_stock_class_is_trained_with_the_games_entry(tmp_path):
    folder = finish(one_job(tmp_path, "CartPole-v1", ZOO))
    model = sb3.PPO.load(folder / "model.zip")
    assert (model.num_timesteps, model.n_envs, model.n_steps, model.n_epochs) == (32, 2, 8, 10)
    assert (model.lr_schedule(0.5), model.clip_range(0.25), model.observation_space.shape) == (5e-4, 0.1, (12,))
    assert model.policy.mlp_extractor.value_net[0].out_features == 6 and model.policy.activation_fn is torch.nn.ReLU
    statistics = StoredRun(folder).agent.get_vec_normalize_env()  # it needs no trust
    assert (statistics.gamma, statistics.norm_reward, round(statistics.obs_rms.count)) == (0.9, False, 34)
    assert "hyperparams" not in (folder / "run.json").read_text()


@pytest.mark.slow
def test_its_wrappers_and_budget_are_its_own_unless_the_study_gives_a_budget():
    ours, zoo = jobs("CartPole-v1", "ppo", ZOO | {"name": "zoo", "kwargs": {"n_epochs": 2}})
    assert (ours.game.name, ours.game.settings.wrappers, ours.budget.steps) == ("CartPole-v1", (), 150_000)
    assert (zoo.game.name, zoo.game.settings.wrappers[0].kwargs, zoo.budget.steps) == (
        "CartPole-v1-zoo",
        {"max_reward": 0.5},
        32,
    )
    assert (zoo.agent.settings.kwargs["n_epochs"], zoo.agent.settings.kwargs["n_steps"]) == (2, 8)
    random, alone = jobs("CartPole-v1", "random", ZOO)
    assert random.game == alone.game and (alone.game.name, alone.game.settings.frame_stack) == ("CartPole-v1", 3)
    (job,) = jobs("MountainCar-v0", "ppo", sets=["zoo=hyperparams/zoo.yml"], steps=500)
    assert (job.agent.settings.agent_class, job.agent.settings.kwargs, job.budget.steps) == (
        "stable_baselines3:PPO",
        {},
        500,
    )


def test_noise_and_updates_by_the_episode():
    (job,) = jobs("Pendulum-v1", ZOO | {"agent": "td3"})
    agent = build_without_a_game(job.agent.settings, task_of(job.game.make_batch(1), job.game.settings))
    assert (agent.train_freq.unit.value, agent.buffer_size) == ("episode", 1000)
    assert repr(agent.action_noise) == "OrnsteinUhlenbeckActionNoise(mu=[0.], sigma=[0.5])"


@pytest.mark.slow
def test_the_atari_entry_goes_through_our_pipeline():
    (job,) = jobs("PongNoFrameskip-v4", ZOO)
    game = job.game.settings
    assert (game.protocol, game.wrappers, game.frame_stack, job.agent.settings.policy) == ("sb3", (), 2, "CnnPolicy")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("policy_kwargs: \"dict(a=open('sprung', 'w'))\"", "policy_kwargs: `open.* would have to be run"),
        ('policy_kwargs: "dict(a="', "policy_kwargs: is no Python expression"),
        ("env_wrapper: not_installed.wrappers.History", "there is no module 'not_installed'"),
        ("callback: a.B", "callback: callbacks are not supported"),
        ("buffer_size: 5", "kwargs.buffer_size: PPO takes no such argument"),
    ],
)
def test_an_entry_is_refused_by_what_it_lacks(tmp_path, line, message):
    (tmp_path / "hyperparams/zoo.yml").write_text(f"default:\n  n_timesteps: 10\n  {line}\n")
    with pytest.raises(InputError, match=rf"zoo\.yml: default: .*{message}"):
        jobs("CartPole-v1", ZOO)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"n_timesteps": 5}, "Did you mean 'steps'.* or take the whole entry with zoo"),
        ({"learning_rate": "lin_3e-4"}, "learning_rate_schedule: linear, or take"),
        ({"use_sde": True}, "Move it under kwargs, or take"),
        (ZOO | {"agent": "pqn"}, "zoo: trains a stock class, and pqn is none"),
        ({"zoo": "ppo.yml"}, "zoo: there is no file ppo.yml"),
    ],
)
def test_our_own_entries_name_our_key_or_point_to_zoo(keys, message):
    with pytest.raises(InputError, match=message):
        jobs("CartPole-v1", {"agent": "ppo"} | keys)

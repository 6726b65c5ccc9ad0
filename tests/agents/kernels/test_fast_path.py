"""The compiled networks, losses and optimizers against torch's, and SB3's own loops."""

import copy

import gymnasium as gym
import numpy as np
import pytest
import stable_baselines3 as sb3
import torch
from gymnasium import spaces
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.distributions import SquashedDiagGaussianDistribution
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn
from torch.testing import assert_close

from arcadelab.agents import A2C, DQN, PPO, PQN, QRDQN, LambdaDQN
from arcadelab.agents.bodies import MlpBody, SetBody
from arcadelab.agents.fast_path import CompiledPolicy
from arcadelab.agents.kernels import passes
from arcadelab.agents.kernels.lanes import LANES
from arcadelab.agents.kernels.tiles import from_tiles, to_tiles
from arcadelab.agents.players import player_of
from arcadelab.agents.registry import AGENTS
from arcadelab.agents.rollout_settings import PPOSettings

INPUTS = 9
DISCRETE, SEVERAL, BOX = spaces.Discrete(3), spaces.MultiDiscrete([2, 4]), spaces.Box(-1, 1, (2,))
ADAMW = {
    "optimizer_class": torch.optim.Adam,
    "optimizer_kwargs": {"weight_decay": 5, "decoupled_weight_decay": True},
}
SETS = {"objects": {"start": 1, "count": 3, "width": 2}, "context": [0, 8], "nearest": 1}


class Noise(gym.Env):
    """Random observations, and games that end or are cut off, whatever is played."""

    observation_space = spaces.Box(-9, 9, (INPUTS,))

    def __init__(self, action_space):
        self.action_space = action_space

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.np_random.normal(size=INPUTS).astype(np.float32), {}

    def step(self, action):
        end = self.np_random.random()
        return self.reset()[0], 2 * self.np_random.normal() + np.sum(action), end < 0.1, end > 0.9, {}


def body(kind=MlpBody, **arguments):
    arguments = {"net_arch": [37, 8], "scale": np.linspace(0.5, 2, INPUTS).tolist()} | arguments
    return {"features_extractor_class": kind, "features_extractor_kwargs": arguments, "net_arch": []}


def agent(algorithm=DQN, policy=None, actions=DISCRETE, normalize=False, **settings):
    env = make_vec_env(lambda: Noise(actions), 3)
    pace = {
        DQN: {"learning_starts": 20, "train_freq": 2, "target_update_interval": 20, "batch_size": 35},
        QRDQN: {"learning_starts": 20, "train_freq": 2, "target_update_interval": 20, "n_quantiles": 5},
        LambdaDQN: {"learning_starts": 20, "train_freq": 8, "gradient_steps": 2, "block_steps": 5, "batch_size": 20},
        PQN: {"n_steps": 8, "batch_size": 20, "n_epochs": 2},
        PPO: {"n_steps": 16, "batch_size": 24, "n_epochs": 3, "ent_coef": 0.1, "clip_range": 0.02},
        A2C: {"n_steps": 16, "ent_coef": 0.1},
    }[algorithm]
    policy = copy.deepcopy(body() if policy is None else policy)
    env = VecNormalize(env) if normalize else env
    return algorithm("MlpPolicy", env, policy_kwargs=policy, seed=0, learning_rate=1e-3, **pace | settings)


def assert_trained_alike(fast, plain):
    assert fast.fast_path() is not None
    assert_close(fast.policy.state_dict(), plain.policy.state_dict(), rtol=1e-3, atol=1e-4)
    # The steps hardly depend on the size of the gradients, but the moments do.
    moments = [each.policy.optimizer.state_dict()["state"] for each in (fast, plain)]
    assert_close(*moments, rtol=1e-3, atol=1e-6)
    logs = [
        {key: value for key, value in each.logger.name_to_value.items() if "train/" in key} for each in (fast, plain)
    ]
    assert logs[0] == pytest.approx(logs[1], rel=1e-3, abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [
        (DQN, {}),
        (DQN, {"double": True, "n_steps": 3, "max_grad_norm": 0.1, "normalize": True}),
        (DQN, {"prioritized": True, "loss": "squared", "tau": 0.5, "max_grad_norm": None}),
        (DQN, {"dueling": True, "policy": body(SetBody, **SETS, layer_norm=True)}),
        (DQN, {"dueling": True, "policy": {"net_arch": [64, 5], "activation_fn": nn.Tanh}}),
        (DQN, {"categorical": True, "n_atoms": 7, "value_range": (-2, 3)}),
        (DQN, {"noisy": True, "policy": {"net_arch": [20]}}),
        (DQN, AGENTS["rainbow"].switches | {"n_steps": 3, "normalize": True, "policy": body(layer_norm=True)}),
        (QRDQN, {"n_steps": 2}),
        (QRDQN, {"double": True, "dueling": True, "prioritized": True}),
        (QRDQN, {"policy": body(SetBody, **SETS), "max_grad_norm": 0.1}),
        (LambdaDQN, {"policy": body(layer_norm=True), "normalize": True}),
        (PQN, {"policy": {"net_arch": [16]}}),
        (PQN, {"policy": body() | ADAMW}),
        (PQN, {"dueling": True, "policy": body(layer_norm=True, activation="tanh", scale=0.5)}),
    ],
)
def test_a_q_learner_trains_as_with_autograd(algorithm, settings):
    plain = agent(algorithm, **settings)
    plain.compiles = False
    plain.learn(90)  # before the other is built, which seeds the stream that noisy layers draw from
    assert_trained_alike(agent(algorithm, **settings).learn(90), plain)
    assert plain.fast_path() is None


class Replayed(BaseCallback):
    """Keeps a rollout's actions, and the global stream from which its batches are then drawn."""

    def __init__(self):
        super().__init__()
        self.actions = []

    def _on_step(self):
        self.actions.append(torch.tensor(self.locals["actions"]))
        return True

    def _on_rollout_end(self):
        np.random.seed(len(self.actions))


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [
        (PPO, {"policy": {}}),
        (PPO, {"policy": body(activation="tanh") | {"share_features_extractor": False}, "actions": BOX}),
        (PPO, {"policy": body(SetBody, **SETS), "actions": SEVERAL, "normalize_advantage": False}),
        (A2C, {"policy": body(layer_norm=True), "normalize_advantage": True}),
        (A2C, {"policy": {}, "actions": BOX, "use_rms_prop": False, "normalize": True}),
    ],
)
def test_an_actor_critic_trains_as_sb3_does_on_the_same_actions(algorithm, settings, monkeypatch):
    played, plain = Replayed(), agent(algorithm, **settings)
    fast = agent(algorithm, **settings).learn(96, played)
    actions, plain.compiles = iter(played.actions), False
    monkeypatch.setattr(type(plain.policy.action_dist), "sample", lambda _: next(actions))
    assert_trained_alike(fast, plain.learn(96, Replayed()))


@pytest.mark.parametrize("actions", [DISCRETE, SEVERAL, BOX])
def test_actions_are_drawn_as_the_policy_would(actions):
    policy = agent(PPO, actions=actions).policy
    nn.init.normal_(policy.action_net.bias)
    if actions is BOX:
        nn.init.normal_(policy.log_std)
    observations = np.ones((20_000, INPUTS), np.float32)
    with torch.no_grad():
        drawn, greedy = (policy.act(torch.tensor(observations), is_greedy) for is_greedy in (False, True))
    ours, _ = CompiledPolicy.of(policy).act(observations, noisy=True)
    assert ours.mean(axis=0) == pytest.approx(drawn[0].numpy().mean(axis=0), abs=0.05 * float(ours.std(axis=0).max()))
    assert ours.std(axis=0) == pytest.approx(drawn[0].numpy().std(axis=0), rel=0.05)
    assert_close(tuple(map(torch.tensor, CompiledPolicy.of(policy).act(observations, noisy=False))), greedy)


@pytest.mark.parametrize("count", [1, LANES - 1, LANES, 2 * LANES + 1])
def test_a_samples_outputs_do_not_depend_on_the_rest_of_its_batch(count):
    network = CompiledPolicy.of(agent(policy=body(SetBody, **SETS, layer_norm=True), dueling=True).policy).network
    observations = np.random.default_rng(0).normal(size=(99, INPUTS))
    assert (network.forward(observations[-count:]) == network.forward(observations)[-count:]).all()


def test_tanh_is_right_to_the_last_digits_and_keeps_a_nan():
    x = np.concatenate([np.linspace(-12, 12, 100_001), [1e-20, 1e30, -np.inf, np.nan]], dtype=np.float32)[:, None]
    np.testing.assert_allclose(from_tiles(passes.tanh(to_tiles(x)), len(x)), np.tanh(x), rtol=1e-6)


class OwnBody(MlpBody):
    def forward(self, observations):
        return -super().forward(observations)


def hooked(learner):
    learner.q_net.q_net[0].register_forward_hook(lambda *_: None)


def tied(learner):
    for network in (learner.q_net, learner.q_net_target):
        network.q_net[2].weight = network.q_net[4].weight


@pytest.mark.parametrize(
    ("policy", "change"),
    [
        (body(OwnBody), None),
        ({"activation_fn": nn.ELU}, None),
        ({"net_arch": [1024, 1024]}, None),
        ({"optimizer_class": torch.optim.AdamW}, None),
        ({"optimizer_kwargs": {"amsgrad": True}}, None),
        ({}, hooked),
        ({"net_arch": [8, 8, 8]}, tied),
        ({}, lambda learner: learner.q_net.q_net[0].requires_grad_(False)),
    ],
)
def test_what_is_not_covered_is_left_to_torch(policy, change):
    learner = agent(policy=policy)
    if change:
        change(learner)
    before = learner.q_net.q_net[-1].bias.clone()
    assert learner.learn(30).fast_path() is None
    assert not torch.equal(learner.q_net.q_net[-1].bias, before)


@pytest.mark.parametrize("change", ["freeze", "move", "load", "hook", "layer", "decay", "target", "alias"])
def test_a_change_to_the_policy_in_training_is_followed(change):
    class Meddle(BaseCallback):
        def _on_step(self):
            policy = self.model.policy
            if self.num_timesteps == 45 and change == "freeze":
                policy.q_net.features_extractor.requires_grad_(False)
            if self.num_timesteps == 45 and change == "move":
                policy.q_net.load_from_vector(policy.q_net.parameters_to_vector() / 2)
            if self.num_timesteps == 45 and change == "load":
                policy.optimizer.load_state_dict(copy.deepcopy(policy.optimizer.state_dict()))
            if self.num_timesteps == 45 and change == "hook":
                policy.q_net.q_net[0].register_forward_hook(lambda _, inputs, outputs: -outputs)
            if self.num_timesteps == 45 and change == "layer":
                policy.q_net.features_extractor.dense[1] = nn.Tanh()
            if self.num_timesteps == 45 and change == "decay":
                policy.optimizer.param_groups[0]["weight_decay"] = 10
            if self.num_timesteps == 45 and change in ("target", "alias"):
                self.model.q_net_target = copy.deepcopy(policy.q_net)
                nn.init.constant_(self.model.q_net_target.q_net[0].bias, -9)
            if self.num_timesteps == 45 and change == "target":
                policy.q_net_target = self.model.q_net_target
            return True

    fast, plain = agent(), agent()
    plain.compiles = False
    assert_close(*(each.learn(90, Meddle()).policy.state_dict() for each in (fast, plain)), rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("change", ["distribution", "method", "extra head", "shared layers"])
def test_an_actor_critic_that_a_subclass_has_changed_is_left_to_torch(change):
    learner = agent(PPO, {}, BOX)
    policy = learner.policy
    if change == "distribution":
        policy.action_dist = SquashedDiagGaussianDistribution(2)
    if change == "method":
        policy.predict_values = lambda observations: torch.zeros(len(observations), 1)
    if change == "extra head":
        policy.auxiliary = nn.Linear(2, 2)
    if change == "shared layers":
        policy.mlp_extractor.value_net = policy.mlp_extractor.policy_net
    policy.optimizer = torch.optim.Adam(policy.parameters())
    assert learner.learn(6).fast_path() is None


def test_a_subclass_gets_its_own_update():
    class Idle(DQN):
        def _update(self, batch, weights):
            return super()._update(batch, weights)._replace(loss=torch.tensor(7.0))

    learner = Idle("MlpPolicy", Noise(DISCRETE), learning_starts=0).learn(4)
    assert learner.logger.name_to_value["train/loss"] == 7


def test_a_class_that_does_not_compile_plays_through_torch_too(monkeypatch):
    learner = agent(PPO)
    learner.compiles = False
    monkeypatch.delattr(CompiledPolicy, "act")
    player_of(learner, PPOSettings()).choose(np.zeros((1, INPUTS), np.float32), [0], None, False)


def test_a_body_that_reads_beyond_the_observation_is_left_to_torch():
    assert CompiledPolicy.of(agent(policy=body(SetBody, **SETS | {"nearest": 5})).policy) is None


@pytest.mark.parametrize("actions", [DISCRETE, BOX])
def test_a_subclass_may_read_the_rollout_before_the_update(actions):
    class Peek(BaseCallback):
        def _on_step(self):
            return True

        def _on_rollout_end(self):
            stream = np.random.get_state()
            next(self.model.rollout_buffer.get())
            np.random.set_state(stream)

    weights = [agent(PPO, actions=actions).learn(48, callback).policy.state_dict() for callback in (Peek(), None)]
    assert_close(*weights, rtol=0, atol=0)


@pytest.mark.parametrize("actions", [DISCRETE, SEVERAL, spaces.Box(-1, 1, (2, 2))])
def test_callbacks_find_sb3s_locals(actions):
    class Look(BaseCallback):
        def _on_step(self):
            names = ("obs_tensor", "actions", "clipped_actions", "values", "log_probs", "new_obs", "rewards", "dones")
            self.found = {name: (self.locals[name].dtype, self.locals[name].shape) for name in names}
            return False

    plain, looks = agent(PPO, actions=actions), (Look(), Look())
    plain.compiles = False
    plain.learn(3, looks[0])
    assert agent(PPO, actions=actions).learn(3, looks[1]).fast_path()
    assert looks[0].found == looks[1].found


def test_stock_sb3_goes_on_from_a_compiled_agents_weights_and_moments(tmp_path):
    trained = agent(PPO, {}).learn(48)
    trained.save(tmp_path / "model.zip")
    stock = sb3.PPO.load(tmp_path / "model.zip", trained.get_env())
    assert_close(stock.policy.state_dict(), trained.policy.state_dict(), rtol=0, atol=0)
    assert_close(*(each.policy.optimizer.state_dict()["state"] for each in (stock, trained)), rtol=0, atol=0)
    assert {float(state["step"]) for state in stock.learn(48).policy.optimizer.state.values()} == {12}

"""Planning with classes that a study names: what reaches their kwargs, and what is refused."""

import pytest

from arcadelab.errors import InputError
from arcadelab.study.plan import make_plan
from arcadelab.tuning.defaults import default_space
from arcadelab.tuning.plan import plan_search
from arcadelab.tuning.space import read_dimension

DRIFTING = {"agent": "own_agents:Drifting", "kwargs": {"tau": 0.5, "policy_kwargs": {"net_arch": [4]}}}
CUE = {"game": "own_agents:OwnCue-v0", "kwargs": {"delay": 1}}


def jobs(agents, games=("CartPole-v1",), sets=()):
    return make_plan({"games": list(games), "agents": agents, "seeds": 1}, None, sets).jobs


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        ("nowhere:Agent", "agent: there is no module nowhere"),
        ("own_agents:Driftin", "own_agents has no Driftin. Did you mean 'Drifting'"),
        ("own_agents:Cue", r"Cue \(own_agents.py, line \d+\) is no SB3 algorithm, and has no predict"),
        ("own_agents:Broken", r"ZeroDivisionError: division by zero, in own_agents.py, line \d+: `self.rate = 1 / 0`"),
        ("own_agents:Illegal", r"Illegal \(own_agents.py, line \d+\): predict returned 7"),
        (DRIFTING | {"kwargs": {"gama": 1}}, r"kwargs.gama: Drifting \(own_agents.py, line \d+\).*mean 'gamma'"),
        (DRIFTING | {"kwargs": {"policy_kwargs": {"arch": 1}}}, "kwargs.policy_kwargs.arch: DQNPolicy takes no such"),
        (DRIFTING | {"gamma": 0.5}, "gamma: is an argument of Drifting. Move it under kwargs"),
        (DRIFTING | {"layer_norm": True}, "layer_norm: would be ignored. It needs a network of ours"),
        ({"agent": "dqn", "tau": 0.1, "kwargs": {"tau": 0.2}}, "tau: would be ignored. It needs kwargs without tau"),
        ({"agent": "own_agents:Leans", "steps": 5}, "steps: Leans would ignore it"),
        ("stable_baselines3:SAC", r"SAC takes Box actions, and this game's are Discrete\(2\)"),
        (DRIFTING | {"kwargs": {"seed": 1}}, "kwargs: each run gives the algorithm its own seed"),
        ({"agent": "own_agents:Tabular", "normalize": True}, "no SB3 policy in which to keep the statistics"),
        ("sac", "needs continuous actions"),
        ("maskable-ppo", "needs a game with action masks"),
        ("sb3_contrib:MaskablePPO", "needs a game with action masks"),
        ({"agent": "ppo", "network": "own_agents:Leans"}, r"network: Leans \(own_agents.py.* is no features extractor"),
        ({"agent": "ppo", "network": "grid-cnn"}, "needs planes of 3x3 or more. Use mlp"),
        ({"agent": "ppo", "network": "own_agents:Encoder", "network_kwargs": {"widht": 3}}, "Did you mean 'width'"),
        ({"agent": "pqn", "network": "own_agents:Encoder", "network_kwargs": {"declared": 3}}, "features_dim is 3"),
    ],
)
def test_bad_input_is_refused_before_training(agent, message):
    with pytest.raises(InputError, match=f"the study: agent 1: .*{message}"):
        jobs([agent])


def test_vary_and_set_change_one_argument_and_keep_the_others():
    agents = [DRIFTING | {"vary": {"kwargs.Drift": [0.1, 0.2]}}, "ppo"]
    first, second, ppo = jobs(agents, [CUE], ["kwargs.gamma=0.9", "drifting.kwargs.policy_kwargs.net_arch=[2]"])
    assert second.agent.settings.kwargs == {"tau": 0.5, "policy_kwargs": {"net_arch": [2]}, "Drift": 0.2, "gamma": 0.9}
    assert (first.agent.name, first.game.settings.kwargs) == ("Drifting-kwargs.Drift=0.1", {"delay": 1})
    assert "kwargs" not in ppo.record.agent.settings


@pytest.mark.slow
def test_a_games_kwargs_are_reached_too():
    varied = jobs(["ppo"], [CUE | {"vary": {"kwargs.max_episode_steps": [5, 6]}}], ["kwargs.delay=2"])
    assert [job.game.settings.kwargs for job in varied] == [{"delay": 2, "max_episode_steps": n} for n in (5, 6)]
    (job,) = jobs(["ppo"], sets=["kwargs={max_episode_steps: 3}", "game.kwargs.sutton_barto_reward=true"])
    assert (len(job.game.settings.kwargs), job.agent.settings.kwargs) == (2, {})
    with pytest.raises(InputError, match=r"write game\.kwargs\.g or agent\.kwargs\.g"):
        jobs(["ppo"], sets=["kwargs.g=3"])


@pytest.mark.slow
def test_a_search_reaches_into_kwargs():
    space = {
        "kwargs.Drift": {"low": 0, "high": 1},
        "kwargs.batch_size": {"low": 2, "high": 8},
        "kwargs.tau": [0.5, 1],
    }
    plan = plan_search({"game": CUE, "agent": DRIFTING, "space": space, "steps": 500})
    (agent,) = plan.agents
    assert [each.whole for each in agent.space] == [False, True, False] and agent.recipe_point == {"kwargs.tau": 0.5}
    job = plan.jobs(agent, 1, {"kwargs.Drift": 0.3, "kwargs.tau": 1})[0]
    assert job.agent.settings.kwargs == DRIFTING["kwargs"] | {"Drift": 0.3, "tau": 1}


@pytest.mark.slow
def test_every_kind_of_agent_has_a_default_space_of_six_settings():
    agents = ["sac", "td3", "tqc", "crossq", "trpo", "stable_baselines3:PPO"]
    for job in jobs(agents, ["Pendulum-v1"]):
        space = [read_dimension(name, raw, job, "") for name, raw in default_space(job.agent.settings).items()]
        assert len(space) == 6 and {each.side for each in space} == {"agent"}


@pytest.mark.parametrize("game", ["CartPole-v1", "Pendulum-v1"])
def test_the_general_recipe_leaves_an_own_network_its_inputs_and_layers(game):
    own = {"agent": "ppo", "network": "own_agents:Encoder"}
    agents = [own, own | {"name": "asked", "normalize": True, "net_arch": [4]}, "a2c"]
    plain, asked, by_set = (job.agent.settings for job in jobs(agents, [game], ["a2c.network=own_agents:Encoder"]))
    for each in (plain, by_set):
        assert (each.net_arch, each.normalize.norm_obs, each.normalize.norm_reward) == ((), False, True)
    assert (asked.net_arch, asked.normalize.norm_obs) == ((4,), True)


@pytest.mark.parametrize(
    ("given", "message"),
    [({"norm_ob": False}, "norm_ob: unknown key. Did you mean 'norm_obs'?"), ({"clip_obs": 0}, "clip_obs: should be")],
)
def test_a_fault_within_normalize_is_one_line_with_its_key(given, message):
    with pytest.raises(InputError) as refusal:
        jobs([{"agent": "ppo", "normalize": given}])
    (line,) = str(refusal.value).splitlines()
    assert line.startswith(f"the study: agent 1: normalize.{message}")

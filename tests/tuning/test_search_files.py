"""What a search file may hold, and what is refused before any training."""

import pytest

from arcadelab.agents.registry import AGENTS
from arcadelab.agents.settings import LearnerSettings
from arcadelab.errors import InputError
from arcadelab.study.library import BUILT_IN, SEARCHES
from arcadelab.tuning.defaults import default_space
from arcadelab.tuning.plan import plan_search

REFUSED = [
    ({"trails": 3}, "trails: unknown key. Did you mean 'trials'"),
    ({"sampler": "bayes"}, "sampler: should be 'tpe', 'random' or 'grid'"),
    ({"space": {"learning_rat": [0.1]}}, "space: learning_rat: .* Did you mean 'learning_rate'"),
    ({"space": {"clip_range": [0.1, 0.2]}}, "clip_range: ddqn would ignore it.*belongs to ppo"),
    ({"agent": ["ppo", "a2c"], "space": {"clip_range": [0.1, 0.2]}}, "a2c would ignore it"),
    ({"space": {"priority_alpha": [0.1, 0.2]}}, "no effect on ddqn. It needs prioritized: true"),
    ({"space": {"gamma": 0.9}}, "gamma: should be a list of choices"),
    ({"space": {"gamma": []}}, "gamma: should be a list of choices"),
    ({"space": {"gamma": [0.9, 1.5]}}, "space: gamma: should be less than or equal to 1"),
    ({"space": {"gamma": {"low": 0.9, "high": 0.5}}}, "gamma: low should be below high"),
    ({"space": {"gamma": {"low": 0, "high": 0.5, "log": True}}}, "needs a low above 0"),
    ({"space": {"gamma": {"low": 0, "high": 0.5, "step": 0.3}}}, "whole steps"),
    ({"space": {"gamma": {"low": 0, "hihg": 0.5}}}, "hihg: unknown key. Did you mean 'high'"),
    ({"space": {"gamma": [0.9], "agent.gamma": [0.8]}}, "gamma: is repeated"),
    ({"space": {"batch_size": [100, 1e2]}}, "a value is repeated"),
    ({"space": {"batch_size": {"low": 1.5, "high": 8}}}, "batch_size: should be a valid integer"),
    ({"space": {"double": {"low": 0, "high": 1}}}, "double: is no number"),
    ({"space": {"network": ["mlp", "nature-cnn"]}}, "space: .*network: "),
    ({"agent": {"agent": "ppo", "space": {"gamma": [0.9]}}, "space": {"tau": [1]}}, "space: would be ignored"),
    ({"space": {}}, "nothing to search"),
    ({"sampler": "grid"}, "learning_rate: a grid needs a list"),
    ({"agent": "random"}, "random has nothing to tune"),
    ({"agent": {"agent": "ppo", "steps": 5}}, "steps: every agent has the same budget"),
    ({"agent": {"agent": "ppo", "vary": {"gamma": [0.9]}}}, "vary: .*space"),
    ({"seeds": [1, 2], "confirm": {"seeds": [2, 3]}}, "confirm.seeds: the trials use seed 2"),
    ({"cost": "cpu_seconds", "pruner": "median"}, "pruner: .*Use none"),
]


@pytest.mark.parametrize(("changes", "message"), REFUSED)
def test_bad_input_names_the_key_and_the_fix(lab, changes, message):
    with pytest.raises(InputError, match=message):
        lab.plan(**changes)
    assert not lab.out.exists()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("gama=0.9", "--set: gama: .*'gamma'"),
        ("episodes=5", "one budget in steps"),
        ("confirm.top=0", "--set: confirm"),
    ],
)
def test_a_bad_override_is_refused(lab, override, message):
    with pytest.raises(InputError, match=message):
        lab.plan([override])


@pytest.mark.slow
def test_overrides_reach_the_search_its_space_and_its_runs(lab):
    overrides = ["trials=9", "confirm.seeds=2", "space.gamma=[0.5, 0.6]", "evaluation.episodes=7", "tau=0.5"]
    plan = lab.plan([*overrides, "learning_rate=0.02", "frame_skip=2"])
    (job,) = plan.jobs(plan.agents[0], 1, {"gamma": 0.6})
    assert (plan.search.trials, plan.search.confirm.top, plan.search.confirm.seeds) == (9, 2, (2000, 2001))
    assert [each.name for each in plan.agents[0].space] == ["gamma"]  # a setting that is set is no longer searched
    assert (job.agent.settings.gamma, job.agent.settings.tau, job.agent.settings.learning_rate) == (0.6, 0.5, 0.02)
    assert (job.game.settings.frame_skip, job.evaluation.episodes) == (2, 7)


@pytest.mark.slow
def test_every_agent_has_a_default_space_of_one_size_that_holds_its_recipe():
    plan = plan_search({"game": "space-survival", "agent": list(AGENTS)[1:9]})
    assert [len(agent.space) for agent in plan.agents] == [6] * 8
    assert all(each.holds(agent.recipe_point[each.name]) for agent in plan.agents for each in agent.space)


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted((BUILT_IN / SEARCHES).glob("*.yaml")), ids=lambda path: path.stem)
def test_a_built_in_search_holds_its_recipe(path):
    plan = plan_search(path.stem)
    assert plan.search.description
    assert all(each.holds(agent.recipe_point[each.name]) for agent in plan.agents for each in agent.space)


def test_a_search_refuses_seeds_in_its_game_entry():
    with pytest.raises(InputError, match="game: seeds: a search sets these itself"):
        plan_search({"game": {"game": "CartPole-v1", "seeds": 2}, "agent": "dqn", "trials": 2})


@pytest.mark.slow
def test_a_recipe_that_is_set_reaches_the_trials():
    plan = plan_search({"game": "space-survival", "agent": "ddqn"}, overrides=["recipe=false"])
    assert {(job.agent.settings.network, job.agent.settings.n_envs) for job in plan.extreme_jobs} == {("mlp", 8)}


@pytest.mark.slow
def test_a_pipeline_that_is_turned_off_stays_off_in_the_trials():
    search = {"game": {"game": "toy_envs:Screen-v0", "pixels": True}, "agent": "ppo"}
    assert not any(
        "frame_stack" in job.record.game.settings for job in plan_search(search, None, ["pixels=false"]).extreme_jobs
    )


def test_a_new_agent_gets_the_space_that_every_learner_has():
    class NewSettings(LearnerSettings):
        pass

    assert list(default_space(NewSettings())) == ["learning_rate", "gamma"]


@pytest.mark.parametrize(
    "changes", [{"steps": 1000}, {"space": {"learning_starts": [10, 5000]}}, {"confirm": {"steps": 500}}], ids=str
)
def test_a_search_whose_runs_would_not_learn_is_refused(changes):
    with pytest.raises(InputError, match=r"learning_starts: is [15],000, so dqn would not learn"):
        plan_search({"game": "CartPole-v1", "agent": "dqn", "steps": 2000} | changes)

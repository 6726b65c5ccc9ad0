import numpy as np
import pytest
from synthetic_runs import write_run, write_seeds

from arcadelab.agents.registry import AGENTS
from arcadelab.agents.settings import BodySettings
from arcadelab.report.adapter import comparisons_of
from arcadelab.report.fairness import BODY_KEYS, HEAD_KEYS, unequal_setups
from arcadelab.report.verdicts import verdict
from arcadelab.results.budget import Budget
from arcadelab.results.reading import read_results


def verdicts(out, **agents):
    for agent, scores in agents.items():
        write_seeds(out, "maze", agent, scores)
    return [verdict(comparison) for comparison in comparisons_of(read_results([out]))]


def test_a_clear_lead_with_its_size_and_cost(tmp_path):
    write_seeds(tmp_path, "maze", "ppo", [199, 200, 201], cpu_seconds=50)
    # The margin is t(4 degrees of freedom) = 2.776 times the root of 2/3.
    assert verdicts(tmp_path, dqn=[99, 100, 101], random=[1, 2, 3]) == [
        "maze: ppo leads dqn by 100.0 [97.7 to 102.3] on 2.5 times the CPU time; both beat random play."
    ]


@pytest.mark.parametrize(
    "elsewhere",
    [{"hardware": {"cpu": "Slower CPU"}}, {"context": {"reused_from": "older"}}, {"context": {"study": "other"}}],
)
def test_cpu_times_from_different_hardware_or_studies_are_not_compared(tmp_path, elsewhere):
    write_seeds(tmp_path, "maze", "ppo", [199, 200, 201], cpu_seconds=50, **elsewhere)
    (text,) = verdicts(tmp_path, dqn=[99, 100, 101])
    assert text.startswith("maze: ppo leads dqn by 100.0 [97.7 to 102.3];")


def test_the_earlier_studys_gap_is_not_settled(tmp_path):
    spread = np.array([-380, 0, 380])
    (text,) = verdicts(tmp_path, dqn=658.88 + spread, random=649.74 + spread)
    assert "it is not shown to beat random play" in text
    assert "over 100 seeds" in text


def test_an_open_question_comes_with_the_seeds_that_would_settle_it(tmp_path):
    (text,) = verdicts(tmp_path, ppo=[10, 11, 12], dqn=[9, 10, 11])
    # 17 is the textbook figure for a gap of one deviation.
    assert "not settled (try seeds: auto; it may take about 17 seeds each)" in text
    assert "leads" not in text


def test_a_rival_far_behind_does_not_raise_the_bar_for_a_lead(tmp_path):
    pair = {"ppo": [12, 13, 14], "dqn": [9, 10, 11]}  # p = 0.02
    assert "ppo leads dqn" in verdicts(tmp_path / "two", **pair)[0]
    assert "ppo leads dqn" in verdicts(tmp_path / "three", **pair, a2c=[0, 1, 2])[0]


def test_a_lead_over_the_runner_up_is_not_one_over_an_erratic_third(tmp_path):
    (text,) = verdicts(tmp_path, ppo=[99, 100, 101], dqn=[79, 80, 81], a2c=[0, 60, 150])
    assert text.startswith("maze: ppo is ahead of a2c")
    assert "ppo beats dqn" in text


@pytest.mark.parametrize(
    ("agents", "expected"),
    [
        ({"ppo": [900], "dqn": [1]}, "maze: one seed gives no verdict (ppo scored 900 and dqn scored 1.00)."),
        ({"ppo": [900], "dqn": [1, 2, 3]}, "one seed gives no verdict on ppo (900)"),
        ({"ppo": [500] * 3, "dqn": [500] * 3}, "dqn and ppo tie at 500"),
        (
            {"ppo": [9] * 3, "dqn": [9] * 3, "a2c": [9, 9, 6]},
            "dqn and ppo have the same mean; dqn is ahead of a2c by 1",
        ),
        ({"dqn": [-99, -100, -101], "random": [-1, -2, -3]}, "it is worse than random play"),
        ({"ppo": [1, 5, 9], "dqn": [0, 4, 8], "random": [1, 2, 3]}, "neither is shown to beat random play"),
        (dict.fromkeys(["ppo", "dqn", "a2c", "random"], (1, 5, 9)), "none of the 3 is shown to beat random play"),
        ({"dqn": [1, 2, 3]}, "random play is not measured"),
        ({"dqn": [1, 2, 3], "random": [0]}, "each of its runs beats random play"),
        ({"random": [1, 2, 3]}, "only random play has finished"),
    ],
)
def test_awkward_standings(tmp_path, agents, expected):
    assert expected in verdicts(tmp_path, **agents)[0]


def test_runs_that_do_not_count_are_named(tmp_path):
    write_run(tmp_path, seed=8, status="failed")
    write_run(tmp_path, seed=9, status="running")
    assert verdicts(tmp_path) == [
        "maze: no run has finished, so there is no verdict; this leaves out 1 failed run and 1 unfinished run."
    ]


@pytest.mark.parametrize(
    ("options", "terms"),
    [
        ({"agent_settings": {"gamma": 0.5}}, {}),
        ({"steps": 500}, {"budget": "10,000 steps for dqn, 500 steps for ppo"}),
        ({"budget": Budget(episodes=9)}, {"budget": "10,000 steps for dqn, 9 episodes for ppo"}),
        ({"agent_settings": {"net_arch": [8]}}, {"network": "net_arch is null for dqn, [8] for ppo"}),
        ({"context": {"tuning_trials": 30}}, {"tuning effort": "0 trials for dqn, 30 trials for ppo"}),
    ],
)
def test_unequal_setups(tmp_path, options, terms):
    write_run(tmp_path, agent="dqn")
    write_run(tmp_path, agent="random", steps=4)
    write_run(tmp_path, agent="ppo", **options)
    (comparison,) = comparisons_of(read_results([tmp_path]))
    assert unequal_setups(comparison) == terms
    assert ("the terms differ" in verdict(comparison)) == bool(terms)


def test_the_network_check_covers_every_setting_of_the_body():
    assert set(BODY_KEYS) == set(BodySettings.model_fields)
    assert set(HEAD_KEYS) <= {key for agent in AGENTS.values() for key in agent.settings.model_fields}


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"dqn": {"layer_norm": False}, "pqn": {"layer_norm": True}}, "layer_norm"),
        ({"dqn": {"activation": "relu"}, "ppo": {"activation": "tanh"}}, "activation"),
        ({"dqn": {"precision": "float32"}, "ppo": {"precision": "bfloat16"}}, "precision"),
        ({"dqn": {"dueling": False}, "pqn": {"dueling": True}}, "dueling"),
        ({"dqn": {"dueling": False}, "dueling-ddqn": {"dueling": True}}, None),
        ({"dqn": {"dueling": False}, "ppo": {"share_features_extractor": True}}, None),
        (
            {"a2c": {"share_features_extractor": False}, "ppo": {"share_features_extractor": True}},
            "share_features_extractor",
        ),
    ],
)
def test_the_verdict_names_what_differs_in_the_networks(tmp_path, settings, named):
    for agent, own in settings.items():
        write_run(tmp_path, agent=agent, agent_settings=own)
    (text,) = verdicts(tmp_path)
    assert text.endswith(f"the terms differ in network ({named}).") if named else "terms" not in text


@pytest.mark.parametrize("aid", ["root_rewards", "lives_as_episodes", "reward_memory"])
def test_an_aid_that_only_one_agent_has_is_named(tmp_path, aid):
    write_run(tmp_path, agent="helped", agent_settings={aid: True})
    write_run(tmp_path, agent="plain")
    (text,) = verdicts(tmp_path)
    assert text.endswith("the terms differ in preprocessing or reward.")


def test_training_aids_compete_and_other_rules_do_not(tmp_path):
    for name, size, gap, score in (("small", 42, 100, 10), ("large", 84, 100, 50), ("easy", 84, 200, 900)):
        options = {"game_settings": {"game": "bird", "size": size, "gap": gap}, "context": {"training_aids": ["size"]}}
        write_seeds(tmp_path, name, "dqn", [score - 1, score, score + 1], **options)
        write_seeds(tmp_path, name, "random", [0, 1, 2], **options)
    easy, bird = verdicts(tmp_path)
    assert easy.startswith("easy: dqn scores 900")
    assert bird.startswith("bird: large leads small by 40")
    assert bird.endswith("both beat random play; the terms differ in preprocessing or reward.")

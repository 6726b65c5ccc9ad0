import numpy as np
import pytest
from scipy import stats

from arcadelab.stats.race import race, races
from arcadelab.stats.race_looks import SPENT, levels
from arcadelab.stats.race_runs import Runs
from benchmarks.racing import false_leaders, false_ties
from benchmarks.racing_draws import drawn, raced

NAN = np.nan


def games(count, means=(0, 1, 1.5, 2), seeds=20):
    return [dict(zip("abcd", scores, strict=False)) for scores in drawn("normal", means, studies=count, seeds=seeds)]


def decisions(found):
    return found.outcome, found.left, dict(found.used), {name: drop.by for name, drop in found.dropped.items()}


@pytest.mark.parametrize("max_seeds", [2, 3, 5, 20, 100])
def test_a_random_walk_crosses_the_levels_as_often_as_is_spent(max_seeds):
    seeds, alphas = np.transpose(levels(max_seeds))
    steps = np.random.default_rng(0).standard_normal((50_000, len(seeds))) * np.sqrt(np.diff(seeds, prepend=0))
    crossed = abs(steps.cumsum(axis=1)) / np.sqrt(seeds) > stats.norm.isf(alphas / 2)
    assert seeds[-1] == max_seeds
    assert crossed.any(axis=1).mean() == pytest.approx(SPENT, abs=0.003)


def test_a_worked_leader():
    found = race({"slow": [1, 2, 3], "fast": [21, 22, 23]}, margin=0)
    alpha = 0.047 / 51
    reach = stats.t.isf(alpha / 2, 4) * np.sqrt(2 / 3)
    assert (found.leader, found.recommended, found.wanted) == ("fast", "fast", {})
    assert found.used == found.most == {"slow": 3, "fast": 3}
    assert (found.dropped["slow"].reason, found.dropped["slow"].by) == ("beaten", ("fast",))
    assert found.difference("fast", "slow") == pytest.approx((20, 20 - reach, 20 + reach))
    assert found.mean("slow").high == pytest.approx(2 + stats.t.isf(alpha / 2, 2) / np.sqrt(3))


def test_seeds_go_only_to_agents_that_are_in_and_lack_them():
    assert race({"a": [], "b": [1, 2, 3, 4]}).wanted == {"a": 3}
    found = race({"a": [21, 22, 23, 22, 20], "b": [20, 22, 23], "c": [1, 2, 3]}, margin=0)
    assert (found.outcome, found.wanted, found.most) == ("open", {"b": 4}, {"a": 20, "b": 20, "c": 3})


def test_two_rivals_drop_an_agent_that_one_cannot_but_only_in_a_short_race():
    agents = {"a": [5, 6, 7], "b": [4.5, 5.5, 6.5], "c": [1, 2, 3]}
    drop = race(agents, margin=0).dropped["c"]
    assert (drop.reason, drop.by) == ("outnumbered", ("a", "b"))
    assert not race({"a": agents["a"], "c": agents["c"]}, margin=0).dropped
    assert not race(agents, max_seeds=21, margin=0).dropped


def test_a_long_race_corrects_for_the_number_of_rivals():
    agents = {"a": [9, 10, 11], "b": [1, 2, 3]}
    assert race(agents, max_seeds=50, margin=0).leader == "a"
    assert not race(agents | {"c": [0, 5, 10], "d": [0, 5, 10]}, max_seeds=50, margin=0).dropped


def test_the_noise_of_test_games_is_a_floor_and_only_used_runs_set_it():
    assert race({"a": Runs([21, 22, 23], noise=100), "b": [1, 2, 3]}).outcome == "open"
    assert race({"a": Runs([21, 22, 23, 22], noise=[0, 0, 0, 1e6]), "b": [1, 2, 3]}).used["a"] == 3


def test_a_percentage_margin_counts_from_no_skill_or_else_from_zero():
    agents = {"a": [99, 100, 101], "b": [98, 100, 101]}
    for no_skill, points in ((60, 2), (NAN, 5), (200, 0)):
        assert race(agents, no_skill=no_skill).looks[0].margin == pytest.approx(points)


@pytest.mark.parametrize("setting", [{"margin": -1}, {"margin": "lots"}, {"margin": "nan%"}, {"max_seeds": 1}])
def test_bad_settings_are_refused(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        race({"a": [], "b": []}, **setting)


def test_agents_at_a_ceiling_tie_quickly_and_the_cheapest_is_recommended():
    agents = {name: Runs([500] * 20, cost=cost) for name, cost in {"a": 9, "b": 2, "c": NAN}.items()}
    found = race(agents)
    assert (found.outcome, found.left, found.recommended, found.used["a"]) == ("tie", ("a", "b", "c"), "b", 4)
    found = race(agents, margin=0)
    assert (found.outcome, found.recommended, found.used["a"]) == ("unsettled", None, 11)
    assert race({"a": [0.1] * 20, "b": [0.3] * 20}).used == {"a": 4, "b": 4}


@pytest.mark.parametrize(
    ("cost", "choice", "by_cost"), [(9.5, "top", False), (10.5, "top", False), (8, "other", True), (12, "top", True)]
)
def test_a_cost_within_timing_noise_does_not_choose_in_a_tie(cost, choice, by_cost):
    wobble = np.tile([1.0, -1.0], 10)
    found = race({"top": Runs(500.1 + wobble, cost=10), "other": Runs(500 + wobble, cost=cost)})
    assert (found.outcome, found.recommended, found.recommends_by_cost) == ("tie", choice, by_cost)


def test_a_race_that_could_still_be_settled_runs_to_its_last_look():
    wobble = np.tile([1.0, -1.0], 10)
    found = race({"a": wobble + 0.6, "b": wobble}, margin=0)
    assert (found.outcome, found.used["a"], found.wanted) == ("unsettled", 20, {})


def test_failed_runs_cannot_help():
    good, poor = [21, 22, 23] * 7, [1, 2, 3] * 7
    assert race({"a": [21, 22, NAN], "b": poor}).outcome == "open"
    # The spread that a failure adds does not keep a poor agent in.
    assert race({"a": good, "b": [1, NAN, 2, *poor]}, no_skill=-1000).used["b"] <= 4
    assert race({"a": [500, 500] + [NAN] * 18, "b": [500] * 20}).leader == "b"
    found = race({"a": [NAN] * 3, "b": good, "c": good})
    assert (found.dropped["a"].reason, found.used["a"]) == ("failed", 3)


@pytest.mark.parametrize(
    "agents", [{}, {"a": [1, 2, 3]}, {"a": [NAN] * 3, "b": [np.inf] * 3}, {"a": [NAN] * 3, "b": [1, 2, 3]}]
)
def test_a_race_with_nothing_to_compare_ends(agents):
    found = race(agents)
    assert (found.outcome, found.wanted) == ("unsettled", {})


@pytest.mark.slow
def test_order_scale_and_batching_change_nothing():
    tables = games(15)
    for agents, found in zip(tables, races(tables, margin="30%", no_skill=-1), strict=True):
        changed = {name: 7 * agents[name] - 40 for name in reversed(agents)}
        assert decisions(race(changed, margin="30%", no_skill=-47)) == decisions(found)


@pytest.mark.slow
def test_runs_that_were_not_asked_for_change_nothing():
    for agents in games(4):
        agents["b"][1] = NAN
        have = dict.fromkeys(agents, 0)
        while (found := race({name: agents[name][:count] for name, count in have.items()})).wanted:
            have |= found.wanted
        padded = {name: [*agents[name][:count], -1e9, NAN] for name, count in have.items()}
        assert found.used == have
        assert repr(found) == repr(race(agents)) == repr(race(padded))


@pytest.mark.parametrize(("fewer", "more"), [(8, 20), (25, 60)])
def test_raising_max_seeds_keeps_the_earlier_looks(fewer, more):
    tables = games(15, seeds=more)
    for short, long in zip(races(tables, fewer, 0), races(tables, more, 0), strict=True):
        earlier = short.looks[:-1]
        assert long.looks[: len(earlier)] == earlier


def test_intervals_agree_with_the_verdicts():
    found = races(games(100), margin=1)
    assert {each.outcome for each in found} == {"leader", "tie", "unsettled"}
    for each in found:
        assert all(drop.difference.low > 0 for drop in each.dropped.values() if drop.reason == "beaten")
        reaches = [each.difference(one, other).high for one in each.left for other in each.left if one != other]
        assert (each.outcome == "tie") == (bool(reaches) and max(reaches) <= 1)


@pytest.mark.slow
def test_errors_and_power_in_a_quick_simulation():
    assert 0.035 < false_leaders(drawn("normal", [0, 0], studies=4000)) < 0.055
    assert 0 < false_ties("normal", 3, margin=1, studies=1000) < 0.05
    found = raced(drawn("normal", [2, 0, 0], studies=300))
    assert np.mean(found.leader == 0) > 0.98
    assert found.used.mean() < 12

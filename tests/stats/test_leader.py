import numpy as np
import pytest

from arcadelab.stats.differences import Sample
from arcadelab.stats.leader import each_run_beats_random, verify_rank


def test_the_leader_needs_no_correction_for_its_rivals():
    # The standard error is 1 on 8 degrees of freedom, so a lead of 2.306 is enough.
    rivals = {name: Sample(0.0, 2.5, 5) for name in "bcdef"}
    found = verify_rank(rivals | {"a": Sample(2.4, 2.5, 5)})
    assert found.leader == "a"
    assert found.differences["b"] == pytest.approx((2.4, 0.094, 4.706), abs=1e-3)
    assert verify_rank(rivals | {"a": Sample(2.2, 2.5, 5)}).leader is None


def test_it_must_beat_every_rival_not_only_the_second():
    found = verify_rank({"a": Sample(10, 1, 5), "b": Sample(5, 1, 5), "noisy": Sample(0, 400, 5)})
    assert (found.top, found.leader, found.unbeaten) == ("a", None, ("noisy",))


@pytest.mark.parametrize(("seeds", "leader"), [(3, None), (4, "a")])
def test_without_spread_the_permutation_test_decides(seeds, leader):
    assert verify_rank({"a": Sample(500, 0, seeds), "b": Sample(9, 0, seeds)}).leader == leader


def test_one_agent_or_one_run_names_no_leader():
    assert verify_rank({"a": Sample(10, 1, 5)}).leader is None
    assert verify_rank({"a": Sample(10, 0, 50), "b": Sample(0, 0, 1)}).leader is None


def test_each_run_beats_random_however_far_the_runs_are_apart():
    luck = np.tile([-5.0, 5.0], 10)
    assert each_run_beats_random([95 + luck, 3000 + luck], 10 + luck)
    assert not each_run_beats_random([11 + luck, 3000 + luck], 10 + luck)
    assert not each_run_beats_random([95 + luck, []], 10 + luck)
    assert not each_run_beats_random([], 10 + luck)


def test_a_run_no_better_than_random_seldom_passes():
    draws = np.random.default_rng(0).standard_normal((1000, 2, 30))
    assert 0.01 < np.mean([each_run_beats_random([run, run + 9], random) for run, random in draws]) < 0.04

import numpy as np

from arcadelab.stats.leader import each_run_beats_random


def test_each_run_beats_random_however_far_the_runs_are_apart():
    luck = np.tile([-5.0, 5.0], 10)
    assert each_run_beats_random([95 + luck, 3000 + luck], 10 + luck)
    assert not each_run_beats_random([11 + luck, 3000 + luck], 10 + luck)
    assert not each_run_beats_random([95 + luck, []], 10 + luck)
    assert not each_run_beats_random([], 10 + luck)


def test_a_run_no_better_than_random_seldom_passes():
    draws = np.random.default_rng(0).standard_normal((1000, 2, 30))
    assert 0.01 < np.mean([each_run_beats_random([run, run + 9], random) for run, random in draws]) < 0.04

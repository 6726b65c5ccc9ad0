import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from scipy.stats import trim_mean

from arcadelab.stats import aggregates
from arcadelab.stats.aggregates import pooled_interquartile_mean, probability_of_improvement, share_above
from arcadelab.stats.curves import Curve, fall_from_peak, mean_curve
from arcadelab.stats.differences import Sample, is_settled, seeds_needed, welch
from arcadelab.stats.intervals import interquartile_mean, mean_interval, rate_difference, rate_interval
from arcadelab.stats.measures import _curve_mean
from arcadelab.stats.runs import RunData
from arcadelab.stats.setups import Setup

SIMULATION = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "interval_coverage.py"))


def sample(runs):
    return Sample(np.mean(runs, axis=-1), np.var(runs, ddof=1, axis=-1), np.shape(runs)[-1])


def test_mean_interval_by_hand():
    margin = 4.302653 / 3**0.5  # t at 2 degrees of freedom, and a standard deviation of 1
    assert mean_interval([1, 2, 3]) == pytest.approx((2, 2 - margin, 2 + margin))
    assert mean_interval([2, 2, 2], floor=1.0) == pytest.approx((2, 2 - margin, 2 + margin))


@pytest.mark.parametrize("interval", [mean_interval, rate_interval])
def test_one_run_has_no_interval(interval):
    assert interval([0.5]) == pytest.approx((0.5, np.nan, np.nan), nan_ok=True)


@pytest.mark.parametrize("wins", range(6))
def test_runs_that_win_all_or_nothing_get_the_exact_binomial_interval(wins):
    expected = stats.binomtest(wins, 5).proportion_ci()
    assert rate_interval([1] * wins + [0] * (5 - wins))[1:] == pytest.approx(tuple(expected))


def test_rate_intervals_stay_within_0_and_1_and_stay_open():
    rates = np.random.default_rng(0).choice([0, 0.01, 0.5, 0.99, 1], (500, 3))
    mean, low, high = rate_interval(rates)
    assert ((low >= 0) & (low <= mean) & (mean <= high) & (high <= 1) & (high - low > 0.1)).all()


def test_interquartile_mean_by_hand():
    assert interquartile_mean([100, 1, 3, -50]) == 2
    assert interquartile_mean([0, 10, 20, 50, 1000]) == pytest.approx((10 + 20 + 50) / 3)


def test_games_weigh_the_same_whatever_their_seeds():
    games = [np.zeros(2), np.ones(10)]
    assert pooled_interquartile_mean(games).value == pytest.approx(0.5)
    assert share_above(games, np.array([-1, 0, 1])).tolist() == [1, 0.5, 0]


@pytest.mark.parametrize("shape", [(26, 5), (3, 3), (55, 21)])
def test_point_values_are_rliables(shape):
    games = np.random.default_rng(0).exponential(size=shape)
    expected = {
        "mean": games.mean(),
        "median": np.median(games.mean(axis=1)),
        "iqm": trim_mean(games, 0.25, axis=None),
        "optimality_gap": 1 - np.minimum(games, 1).mean(),
    }
    found = {name: measure(list(games)) for name, measure in aggregates.MEASURES.items()}
    assert {name: each.value for name, each in found.items()} == pytest.approx(expected)
    assert all(low < value < high for value, low, high in found.values())


def test_the_iqms_interval_for_many_runs_is_near_the_jackknifes(monkeypatch):
    games = list(np.random.default_rng(0).exponential(size=(50, 20)))
    value, low, _ = pooled_interquartile_mean(games)
    monkeypatch.setattr(aggregates, "_MOST_RUNS_LEFT_OUT", 0)
    assert value - pooled_interquartile_mean(games).low == pytest.approx(value - low, rel=0.03)


def test_win_rates_by_hand():
    rates = aggregates.win_rates([np.array([1.0, 3.0]), np.array([1.0, 2.0, 2.0]), np.array([9.0])])
    assert rates == pytest.approx([3.5 / 6 / 2, 2.5 / 6 / 2, 1])


def test_probability_of_improvement_by_hand():
    ours, theirs = [np.array([1.0, 3.0]), np.array([5.0, 6.0])], [np.array([1.0, 2.0]), np.array([0.0, 1.0])]
    value, low, high = probability_of_improvement(ours, theirs)
    assert value == (2.5 / 4 + 1) / 2
    assert 0 < low < value < high < 1


def test_welch_agrees_with_scipy():
    first, second = [10.0, 14.0, 11.0, 19.0], [7.0, 8.0, 6.5]
    expected = stats.ttest_ind(first, second, equal_var=False)
    difference, p_value = welch(sample(first), sample(second), family=5)
    assert p_value == pytest.approx(expected.pvalue)
    assert difference[1:] == pytest.approx(tuple(expected.confidence_interval(0.99)))


@pytest.mark.parametrize(("seeds", "settled"), [(3, False), (4, True)])
def test_without_spread_the_permutation_test_decides(seeds, settled):
    _, p_value = welch(Sample(5.0, 0.0, seeds), Sample(1.0, 0.0, seeds))  # 2 in 20 orders, or 2 in 70
    assert is_settled(p_value, 1) == settled


def test_the_seeds_needed_settle_it_four_times_in_five():
    needed = seeds_needed(Sample(1.0, 1.0, 3), Sample(0.0, 1.0, 3))
    runs = np.random.default_rng(0).standard_normal((2, 4000, needed))
    assert 0.78 < is_settled(welch(sample(runs[0] + 1), sample(runs[1]))[1], 1).mean() < 0.85
    assert seeds_needed(Sample(0.01, 1.0, 3), Sample(0.0, 1.0, 3)) is None


def test_fall_by_hand():
    # The first game picks validation 0, where the second fell by 1. The second picks 1, where the first fell by 3.
    assert fall_from_peak(np.array([[9.0, 2.0], [5.0, 8.0], [2.0, 1.0]])) == 2


def test_luck_is_not_mistaken_for_forgetting_and_a_true_fall_is_found():
    scores = np.random.default_rng(0).standard_normal((2000, 20, 10))
    means = scores.mean(axis=-1)
    assert (means.max(axis=-1) - means[:, -1]).mean() > 0.5
    assert fall_from_peak(scores).mean() == pytest.approx(0, abs=0.03)
    scores[:, -1] -= 3
    assert fall_from_peak(scores).mean() == pytest.approx(3, abs=0.03)


def test_a_mean_curve_ends_at_the_final_mean_or_with_the_shortest_run_under_way():
    curves = [Curve(*np.array([[0.0, 4], [0, 8]])), Curve(*np.array([[0.0, 1, 2], [2, 2, 2]]))]
    x, mean = mean_curve(curves)
    assert (x.tolist(), mean.value.tolist()) == ([0, 1, 2, 4], [1, 2, 3, 5])
    x, mean = mean_curve(curves, finished=False)
    assert (x.tolist(), mean.value.tolist()) == ([0, 1, 2], [1, 2, 3])


def test_a_difference_of_rates_stays_within_1_and_holds_the_truth():
    rng = np.random.default_rng(0)
    first, second = (rate_interval(rng.random((2000, 5)) < chance) for chance in (0.9, 0.3))
    _, low, high = rate_difference(first, second)
    assert low.min() >= -1 and high.max() <= 1
    assert ((low < 0.6) & (high > 0.6)).mean() > 0.95
    assert (low > 0).any()


@pytest.mark.slow
@pytest.mark.parametrize("scores", ["normal", "moderately skewed"])
@pytest.mark.parametrize("seeds", [5, 10])
def test_coverage_and_false_verdicts_meet_their_targets(scores, seeds):
    draw = SIMULATION["SCORES"][scores]
    assert 0.9 <= SIMULATION["mean_coverage"](draw, seeds, 5000) < 0.97
    assert 0.03 < SIMULATION["false_verdicts"](draw, seeds, 30_000) <= 0.05
    assert SIMULATION["false_verdicts"](draw, seeds, 1500, (1,) * 8) <= 0.05
    assert SIMULATION["pooled_coverage"](draw, seeds, 300) >= 0.9
    assert SIMULATION["improvement_coverage"](draw, seeds, 300) >= 0.9


@pytest.mark.parametrize("earlier_steps", [0, 1000])
def test_the_curve_leaves_out_the_validation_before_training_also_after_start_from(earlier_steps):
    validations = {"step": earlier_steps + np.array([[0.0], [10], [20]]), "score": np.array([[1.0], [4], [6]])}
    assert _curve_mean(RunData(0, 6, validations=validations, setup=Setup(earlier_steps=earlier_steps))) == 5

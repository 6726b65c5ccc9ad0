import numpy as np
import pytest
from scipy import stats

from arcadelab.stats.race_claims import race_claim


def test_a_worked_claim():
    found = race_claim([99, 100, 101, 0], above=50)
    reach = stats.t.isf(0.047 / 51 / 2, 2) / np.sqrt(3)
    assert (found.outcome, found.used, found.wanted) == ("supported", 3, None)
    assert found.measured == pytest.approx((100, 100 - reach, 100 + reach))


@pytest.mark.parametrize(
    ("bounds", "outcome", "wanted"),
    [
        ({"above": 0}, "supported", None),
        ({"above": 0, "below": 40}, "supported", None),
        ({"below": 0}, "contradicted", None),
        ({"above": 19}, "open", 4),
        ({"above": 19, "max_seeds": 3}, "not settled", None),
    ],
)
def test_a_claim_about_a_difference(bounds, outcome, wanted):
    found = race_claim([21, 22, 23, 22], [1, 2, 3], **bounds)
    assert (found.outcome, found.wanted) == (outcome, wanted)


def test_a_margin_ends_a_claim_between_equal_contenders():
    scores = [9, 10, 11] * 7
    assert race_claim(scores, scores, above=0).outcome == "not settled"
    # At 3 seeds the interval reaches 7.2 from 0, and at 4 it reaches 3.9.
    found = race_claim(scores, scores, above=0, margin=5)
    assert (found.outcome, found.used) == ("no difference", 4)


@pytest.mark.parametrize("runs", [[500] * 20, [500, 500, np.nan, 500] * 5, [500] * 9 + [200] + [500] * 10])
def test_runs_at_a_ceiling_do_not_show_that_there_is_no_difference(runs):
    assert race_claim([500] * 20, runs, above=0, margin=25).outcome == "not settled"


def test_a_difference_at_the_margin_is_seldom_called_none():
    studies = np.random.default_rng(0).normal(size=(100, 2, 20))
    outcomes = [race_claim(of + 1, against, above=0, margin=1).outcome for of, against in studies]
    assert outcomes.count("no difference") <= 5


def test_runs_that_all_agree_need_enough_seeds_for_an_exact_test():
    assert race_claim([500] * 20, above=475).used == 6
    assert race_claim([500] * 20, [9] * 20, above=0).used == 4


def test_failed_runs_widen_the_interval_at_both_ends():
    without = race_claim([8, 10, 12], [1, 2, 3], above=8, max_seeds=3)
    failed = race_claim([8, 10, 12, np.nan], [1, 2, 3, np.nan], above=8, max_seeds=4)
    assert failed.measured.value == without.measured.value
    # A quarter of each side's runs moves to 1 or to 12, which moves the difference by (9 + 10) / 4 and (2 + 1) / 4.
    assert failed.measured.low + failed.measured.high == pytest.approx(2 * 8 - 19 / 4 + 3 / 4)


def test_a_claim_ends_when_every_run_of_a_contender_fails():
    found = race_claim([1, 2, 3], [np.nan] * 3, above=0)
    assert (found.outcome, found.wanted) == ("not settled", None)

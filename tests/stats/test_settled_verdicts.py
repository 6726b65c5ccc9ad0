import numpy as np
import pytest

from arcadelab.report.verdicts import verdict
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.contenders import Contender
from arcadelab.stats.runs import RunData
from arcadelab.stats.setups import Setup
from arcadelab.stats.verdicts import standing_of


def game(setup=None, **agents):
    def run(seed, score):
        return RunData(seed, score, test_games={"score": score + np.array([-1.0, 1] * 10)}, setup=setup or Setup())

    contenders = [
        Contender("maze", name, name, [run(*pair) for pair in enumerate(scores)], name == "random")
        for name, scores in agents.items()
    ]
    return Comparison("maze", contenders)


@pytest.mark.parametrize(("gap", "leader"), [(2.4, "a"), (2.2, None)])
def test_a_leader_beats_each_rival_in_an_uncorrected_test(gap, leader):
    # Each variance is 2.5, so the error is 1. With 8 degrees of freedom t is 2.306, and 3.016 for three pairs.
    spread = np.arange(5.0)
    comparison = game(a=spread + gap, b=spread, c=spread - 10)
    standing = standing_of(comparison)
    assert (standing.leader and standing.leader.name) == leader
    assert not comparison.between_learners[0].settled


def test_a_noisy_rival_far_behind_still_has_to_be_beaten():
    assert standing_of(game(a=[10, 11, 12], b=[1, 2, 3], noisy=[-40, 0, 40])).outcome == "unsettled"


def test_each_run_can_beat_random_play_where_the_seeds_differ_too_much():
    assert "each of its runs beats random play" in verdict(game(dqn=[95, 200, 600], random=[9, 10, 11]))
    assert "is not shown to beat random play" in verdict(game(dqn=[10, 200, 600], random=[9, 10, 11]))


def test_no_interval_runs_outside_the_scores_that_a_game_can_give():
    comparison = game(Setup(score_range=(0, 100)), a=[5, 50, 95], b=[0, 5, 100])
    assert comparison.ranked[0].score == (50, 0, 100)
    assert comparison.against_the_first[0].difference == (15, -100, 100)

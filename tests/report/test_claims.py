from typing import get_args

import numpy as np
import pytest
from synthetic_runs import write_run, write_seeds

from arcadelab.cli.printing import print_claims
from arcadelab.errors import InputError
from arcadelab.report.adapter import comparisons_of
from arcadelab.report.build import build_report
from arcadelab.report.claim_table import MEASURES, judge_claims
from arcadelab.results.logs import RunLogs
from arcadelab.results.reading import read_results
from arcadelab.results.stored_claims import Claim, Measure, claims_json
from arcadelab.stats.curves import peak_scores
from arcadelab.study.plan import make_plan

T_WITH_2, T_WITH_4 = 4.302653, 2.776445  # Student's 97.5% points, by degrees of freedom


def judge(out, of="a", against=None, measure="score", above=None, below=None, margin=None, text="It holds."):
    sides = {"of": ("maze", of), "against": against and ("maze", against)}
    claim = Claim(claim=text, by="Someone", measure=measure, above=above, below=below, margin=margin, **sides)
    (out / "claims.json").write_bytes(claims_json([claim]))
    (finding,) = judge_claims(read_results([out]))
    return finding


@pytest.fixture
def study(tmp_path):
    write_seeds(tmp_path, "maze", "a", [19, 20, 21])
    write_seeds(tmp_path, "maze", "b", [9, 10, 11])
    return tmp_path


def test_the_intervals_are_students_and_welchs(study):
    alone, apart = T_WITH_2 * np.sqrt(1 / 3), T_WITH_4 * np.sqrt(2 / 3)
    assert judge(study, above=0).judgement.measured == pytest.approx((20, 20 - alone, 20 + alone))
    finding = judge(study, against="b", above=0)
    assert finding.judgement.measured == pytest.approx((10, 10 - apart, 10 + apart))
    assert finding.test == "Test score, a minus b: over 0"


@pytest.mark.parametrize(
    ("above", "below", "verdict"),
    [
        (7, None, "supported"),  # the interval is 7.7 to 12.3
        (8, None, "not settled"),
        (12, None, "not settled"),
        (13, None, "contradicted"),
        (None, 13, "supported"),
        (None, 12, "not settled"),
        (None, 7, "contradicted"),
        (7, 13, "supported"),
        (9, 11, "not settled"),
        (-5, 5, "contradicted"),
    ],
)
def test_a_verdict_needs_the_whole_interval_on_one_side(study, above, below, verdict):
    assert judge(study, against="b", above=above, below=below).verdict == verdict


@pytest.mark.parametrize(
    ("of", "against", "margin", "verdict"),
    [
        ("a", "c", 3.3, "no difference"),  # the interval is -1.27 to 3.27
        ("a", "c", 3.2, "not settled"),
        ("c", "a", 3.3, "no difference"),
        ("c", "a", 3.2, "not settled"),
        ("a", "b", 50, "supported"),  # a difference that is shown stays one, however small
        ("b", "a", 50, "contradicted"),
    ],
)
def test_an_interval_around_0_within_the_margin_shows_no_difference(study, of, against, margin, verdict):
    write_seeds(study, "maze", "c", [18, 19, 20])
    finding = judge(study, of, against, above=0, margin=margin)
    assert finding.verdict == verdict
    assert finding.test.endswith(f"over 0, with a margin of {margin}")


@pytest.mark.parametrize("measure", ["score", "curve", "peak", "equal-cpu"])
def test_an_interval_of_scores_stays_within_those_that_the_game_can_give(tmp_path, measure):
    for agent in "ab":
        for seed, score in enumerate([5, 50, 95]):
            write_run(tmp_path, "maze", agent, seed, score, curve=[score] * 3, context={"score_range": (0, 100)})
    assert judge(tmp_path, measure=measure, above=0).judgement.measured == pytest.approx((50, 0, 100))
    assert judge(tmp_path, against="b", measure=measure, above=0).judgement.measured == pytest.approx((0, -100, 100))


def test_one_seed_no_spread_or_no_runs_settle_nothing(study):
    write_seeds(study, "maze", "single", [500])
    write_seeds(study, "maze", "constant", [500, 500, 500])
    for name, against, value, seeds in (
        ("single", "b", 490, 1),
        ("constant", None, 500, 3),
        ("absent", "b", np.nan, 0),
    ):
        finding = judge(study, name, against, above=0)
        assert (finding.judgement.verdict, finding.judgement.seeds) == ("not settled", seeds)
        assert finding.judgement.measured.value == pytest.approx(value, nan_ok=True)


@pytest.mark.parametrize(
    ("measure", "expected"),
    [("curve", 25), ("peak", 40), ("fall", 10), ("flattery", 0), ("cpu", 20), ("memory", 300), ("success", 100)],
)
def test_measures_of_a_known_curve(tmp_path, measure, expected):
    write_run(tmp_path, agent="a", score=30, curve=[0, 10, 40, 20, 30], wins_above=29)
    assert judge(tmp_path, measure=measure, above=0).judgement.measured.value == pytest.approx(expected)


def test_every_measure_has_words_and_a_number(tmp_path):
    assert set(MEASURES) == set(get_args(Measure))
    write_seeds(tmp_path, "maze", "a", [30, 31], wins_above=0)
    lacking = [each for each in MEASURES if judge(tmp_path, measure=each, above=0).judgement.obstacle == "not measured"]
    assert lacking == ["step-reward-lead"]  # these runs log no running means


def test_a_success_claim_has_the_tables_interval(tmp_path):
    write_seeds(tmp_path, "maze", "a", [20, 20, 11], wins_above=10, noise=2)
    write_seeds(tmp_path, "maze", "b", [0, 0, 9], wins_above=10, noise=2)
    (comparison,) = comparisons_of(read_results([tmp_path]))
    alone = judge(tmp_path, measure="success", above=90).judgement
    assert alone.measured == pytest.approx([100 * part for part in comparison.ranked[0].success])
    assert (alone.verdict, alone.measured.high < 100) == ("not settled", True)
    value, low, high = judge(tmp_path, against="b", measure="success", above=0).judgement.measured
    assert -100 < low < 50 < value < high <= 100


@pytest.mark.parametrize("measure", ["cpu", "equal-cpu", "memory"])
def test_costs_on_two_kinds_of_processor_get_no_verdict(study, measure):
    write_seeds(study, "maze", "c", [1, 2, 3], cpu_seconds=900, hardware={"cpu": "Slow CPU"})
    found = judge(study, against="c", measure=measure, above=0)
    assert found.verdict == "no verdict: the runs trained on different processors (Made-up CPU and Slow CPU)"
    assert "Measured" not in found.sentence
    assert judge(study, against="c", above=0).verdict == "supported"
    write_run(study, agent="a", seed=3, hardware={"cpu": "Slow CPU"})
    assert judge(study, measure=measure, above=0).judgement.obstacle == "processors differ"


@pytest.mark.parametrize(
    ("seeds", "against", "verdict"),
    [(3, "b", "not settled"), (4, "b", "supported"), (5, None, "not settled"), (6, None, "supported")],
)
def test_seeds_that_agree_exactly_settle_a_claim_by_an_exact_test(tmp_path, seeds, against, verdict):
    write_seeds(tmp_path, "maze", "a", [500] * seeds)
    write_seeds(tmp_path, "maze", "b", [9] * seeds)
    assert judge(tmp_path, against=against, above=475).judgement.verdict == verdict
    (comparison,) = comparisons_of(read_results([tmp_path]))
    assert comparison.between_learners[0].settled == (seeds > 3)


def test_a_merged_study_is_judged_on_its_own_seeds(tmp_path):
    write_seeds(tmp_path / "first", "maze", "a", [19, 20, 21])
    write_run(tmp_path / "second", "maze", "a", seed=3, score=900)
    alone = judge(tmp_path / "first", above=0)
    assert judge_claims(read_results([tmp_path])) == [alone]


def test_a_peak_is_measured_on_the_games_that_did_not_pick_it():
    # The first game picks the second validation (9, where the other got 1); the other picks the third (7, against 3).
    assert peak_scores(np.array([[0.0, 0], [9, 1], [3, 7]])) == (8, 2)


def test_equal_cpu_reads_the_slower_curve_where_the_quicker_one_ends(tmp_path):
    write_run(tmp_path, agent="a", curve=[0, 100], cpu_seconds=40)
    write_run(tmp_path, agent="b", curve=[0, 30], cpu_seconds=10)
    assert judge(tmp_path, against="b", measure="equal-cpu", above=0).judgement.measured.value == pytest.approx(25 - 30)


def test_reward_per_step_leads_by_its_extra_growth(tmp_path):
    progress = RunLogs(write_run(tmp_path, agent="a")).progress
    progress.rewind((0, 0))
    progress.append({"rollout/ep_rew_mean": r, "rollout/ep_len_mean": n} for r, n in [(10, 100), (99, 1), (15, 50)])
    assert judge(tmp_path, measure="step-reward-lead", above=0).judgement.measured.value == pytest.approx(200 - 50)


@pytest.mark.slow
def test_the_report_shows_a_claim_as_text(study):
    judge(study, against="b", above=0, text="=a <b>wins</b>")
    build_report(read_results([study]), study / "report")
    assert "=a &lt;b&gt;wins&lt;/b&gt; (Someone)" in (study / "report/index.html").read_text()
    assert "'=a <b>wins</b>" in (study / "report/tables/claims-claims.csv").read_text()


def test_a_damaged_claims_file_is_named(study):
    (study / "claims.json").write_text("[{")
    with pytest.raises(InputError, match=r"claims\.json: .* Run its study again"):
        judge_claims(read_results([study]))


def claims(claim, *overrides):
    games = ["CartPole-v1", {"name": "big", "game": "CartPole-v1", "reward_scale": 2}]
    agents = ["random", {"agent": "dqn", "vary": {"gamma": [0.5, 0.9]}, "games": "CartPole-v1"}]
    agents.append({"agent": "ppo", "games": "big"})
    return make_plan({"games": games, "agents": agents, "claims": [{"claim": "x", **claim}]}, None, overrides).claims


@pytest.mark.slow
def test_a_contender_is_named_by_whatever_leaves_no_doubt():
    for name in ("big", "PPO", "Big/ppo", "big / ppo"):
        (claim,) = claims({"OF": name, "against": "dqn-gamma=0.5", "measure": "Curve"})
        assert (claim.of, claim.against) == (("big", "ppo"), ("CartPole-v1", "dqn-gamma=0.5"))
        assert (claim.above, claim.below, claim.measure) == (0, None, "curve")


@pytest.mark.slow
def test_set_drops_the_claims_about_what_it_removes_and_no_others():
    claim = {"of": "ppo", "against": "dqn-gamma=0.5"}
    assert claims(claim, "gamma=0.7") == []
    assert len(claims(claim, "seeds=2")) == 1
    with pytest.raises(InputError, match="not in this study"):
        claims({"of": "pop", "above": 1}, "seeds=2")


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ({"of": "pop", "above": 1}, "claim 1: of: 'pop' is not in this study. Did you mean 'ppo'"),
        ({"of": "ppo", "against": "random"}, "against: 'random' fits several. .* 'CartPole-v1 / random'"),
        ({"of": "ppo", "against": "big"}, "against: names the same contender"),
        ({"of": "ppo"}, "add against, above or below"),
        ({"of": "ppo", "above": 2, "below": 1}, "make above the smaller"),
        ({"of": "ppo", "above": 2, "measure": "equal-cpu"}, "add against"),
        ({"of": "ppo", "above": 2, "measure": "luck"}, "measure: should be 'score'"),
        ({"of": "ppo", "above": 2, "margin": 1}, "margin is for a difference from 0"),
        ({"of": "ppo", "against": "dqn-gamma=0.5", "below": 2, "margin": 1}, "leave out above and below"),
        ({"of": "ppo", "against": "dqn-gamma=0.5", "margin": "5%"}, "margin: .*unit of its measure"),
        ({"of": "ppo", "abov": 2}, "Did you mean 'above'"),
        ({"above": 2}, "of: is missing"),
    ],
)
def test_a_bad_claim_is_refused_before_any_training(claim, message):
    with pytest.raises(InputError, match=message):
        claims(claim)


def test_the_terminal_shows_each_claims_verdict(study, capsys):
    print_claims([])
    assert capsys.readouterr().out == ""
    print_claims([judge(study, against="b", above=0, text="A beats B")])
    line = "  A beats B: supported. Test score, a minus b: over 0. Measured 10.0 [7.7 to 12.3]."
    assert capsys.readouterr().out.splitlines() == ["", "Claims:", line]

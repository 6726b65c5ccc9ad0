"""The confirmation decides, on fresh seeds and on validation games alone."""

from types import SimpleNamespace

import pandas as pd
import pytest

from arcadelab.report.tuning.confirmations import Confirmation, trial_name
from arcadelab.results.storage import find_runs
from arcadelab.stats.contenders import Contender
from arcadelab.stats.runs import RunData
from arcadelab.stats.setups import Rule, Setup
from arcadelab.study.job import Outcome
from arcadelab.study.plan import make_plan

pytestmark = pytest.mark.slow

GAMMAS = {"space": {"gamma": [0.99, 0.9, 0.8]}}  # the first is the recipe's


def by_gamma(search, validation, test):
    def skill(job, phase):
        scores = search if not job.test else validation if phase == "validation" else test
        score = scores[GAMMAS["space"]["gamma"].index(job.agent.settings.gamma)]
        return score if isinstance(score, Outcome) else score + job.seed % 10

    return skill


def best_job(lab):
    return make_plan(lab.out / "best.yaml").jobs[0]


def test_the_winner_is_chosen_on_fresh_validation_games(lab):
    lab.skill = by_gamma(search=(10, 90, 50), validation=(10, 20, 50), test=(10, 99, 40))
    (verdict,) = lab.search(**GAMMAS).verdicts
    assert best_job(lab).agent.settings.gamma == 0.8
    # The runs vary by 1, so the error is (2/3) ** 0.5. With two candidates and 4 degrees of freedom, t is 3.495.
    assert "beats the recipe on fresh seeds by 30.0 [27.1 to 32.9]" in verdict
    assert "had 50.0 in the search, and scores 41.0" in verdict


def test_trials_confirmation_and_best_yaml_share_no_seed(lab):
    lab.search(seeds=[0, 2])
    assert {job.seed for job in lab.trial_jobs} == {0, 2}
    assert {job.seed for job in lab.submitted if job.test} == {2000, 2001, 2002}
    assert make_plan(lab.out / "best.yaml").study.seeds == (1, 3, 4)
    assert list(pd.read_csv(lab.out / "confirm" / "summary.csv")["seeds"]) == [3, 3, 3]


def test_a_lucky_trial_does_not_replace_the_recipe(lab):
    lab.skill = by_gamma(search=(10, 90, 50), validation=(30, 20, 30), test=(10, 99, 99))
    (verdict,) = lab.search(**GAMMAS).verdicts
    assert best_job(lab).agent.settings.gamma == 0.99
    assert "tuning did not beat the recipe, which won" in verdict


def test_a_winner_that_loses_on_the_test_games_is_said_to(lab):
    lab.skill = by_gamma(search=(10, 90, 50), validation=(10, 50, 20), test=(30, 20, 99))
    assert "tuning did not beat the recipe: trial" in lab.search(**GAMMAS).verdicts[0]
    assert best_job(lab).agent.settings.gamma == 0.9


def test_a_small_lead_is_not_called_a_win(lab):
    lab.skill = by_gamma(search=(10, 90, 50), validation=(10, 50, 20), test=(30, 31, 0))
    assert "tuning is not shown to beat the recipe" in lab.search(**GAMMAS).verdicts[0]


def test_settings_that_diverge_on_one_fresh_seed_cannot_win(lab):
    plain = by_gamma(search=(10, 90, 50), validation=(10, 90, 50), test=(10, 90, 50))
    unlucky = (0.9, 2001)
    lab.skill = lambda job, phase: (
        Outcome("diverged", "NaN") if (job.agent.settings.gamma, job.seed) == unlucky else plain(job, phase)
    )
    (error,) = lab.search(**GAMMAS).errors
    assert error.endswith("seed 2001 failed: NaN")
    assert best_job(lab).agent.settings.gamma == 0.8


def test_the_effort_is_recorded_and_follows_a_lengthened_search(lab):
    lab.search(trials=2, confirm={"top": 3, "seeds": 1})
    lab.search(trials=4, confirm={"top": 3, "seeds": 1})
    records = [run.record for run in find_runs(lab.out / "confirm")]
    assert [record.context.tuning_trials for record in records] == [0, 4, 4, 4]
    assert best_job(lab).context.tuning_trials == 4
    assert sum(job.test for job in lab.submitted) == 4  # no run was repeated


def test_each_agent_keeps_its_own_winning_game_settings(lab, tmp_path):
    (tmp_path / "pole.yaml").write_text("game: CartPole-v1\nreward_scale: 0.5\n")
    lab.skill = lambda job, phase: job.game.settings.frame_skip * (1 if job.agent.kind == "ppo" else -1)
    agents = ["ppo", {"agent": "dqn", "learning_starts": 0}, {"agent": "a2c", "space": {"gamma": [0.99, 0.5]}}]
    confirm = {"top": 1, "seeds": 2, "steps": 5000}
    finding = lab.search(
        game=str(tmp_path / "pole.yaml"), agent=agents, space={"frame_skip": [1, 2, 3]}, confirm=confirm
    )
    jobs = [job for job in make_plan(lab.out / "best.yaml").jobs if job.seed == 0]
    assert [(job.agent.name, job.game.settings.frame_skip) for job in jobs] == [("ppo", 3), ("dqn", 1), ("a2c", 1)]
    assert {(job.game.settings.reward_scale, job.budget.steps) for job in jobs} == {(0.5, 5000)}
    assert finding.verdicts[0].endswith("Their games differ in frame_skip.")
    assert str(tmp_path) not in (lab.out / "best.yaml").read_text()


@pytest.mark.parametrize(
    ("test", "gamma", "words"), [((10, 90, 50), 0.9, "tuning beats"), ((90, 90, 10), 0.99, "not shown")]
)
def test_a_confirmation_can_race(lab, test, gamma, words):
    lab.skill = by_gamma(search=(10, 90, 50), validation=(10, 20, 50), test=test)
    (verdict,) = lab.search(**GAMMAS, confirm={"top": 2, "seeds": "auto"}).verdicts
    assert best_job(lab).agent.settings.gamma == gamma
    assert words in verdict
    assert {job.seed for job in lab.submitted if job.test and job.agent.settings.gamma == 0.8} == {2000, 2001, 2002}


@pytest.mark.parametrize(("recipe", "words"), [(0, "tuning beats"), (97, "tuning is not shown to beat")])
def test_a_recipe_that_is_only_outnumbered_is_not_said_to_be_beaten(recipe, words):
    def contender(number, mean):
        runs = [RunData(seed, mean + seed, setup=Setup(rule=Rule(20, 50.0))) for seed in range(3)]
        return Contender("maze", str(number), trial_name(number), runs, False)

    # A gap of 3 deviations on 3 seeds has p = 0.02: enough for an ordinary test, and not for the first look.
    contenders = {number: contender(number, mean) for number, mean in enumerate([recipe, 100, 100])}
    trials = [SimpleNamespace(went_wrong=False, value=1.0)] * 3
    agent = SimpleNamespace(name="dqn", trials=trials, candidates=[0, 1, 2], winner=1)
    confirmation = Confirmation(SimpleNamespace(name="search"), agent, contenders)
    assert "recipe" in confirmation.comparison.race.dropped
    assert words in confirmation.verdict


def test_set_reaches_a_confirmations_margin(lab):
    plan = lab.plan(["confirm.seeds=auto", "confirm.settle.margin=2"], confirm={"settle": {"max_seeds": 6}})
    assert plan.search.confirm.settling.model_dump() == {"max_seeds": 6, "margin": 2.0}


def test_a_race_goes_on_from_a_fixed_confirmation_and_outlasts_a_recipe_that_fails(lab):
    lab.skill = by_gamma(search=(10, 90, 50), validation=(Outcome("diverged", "NaN"), 20, 50), test=(10, 90, 50))
    lab.search(**GAMMAS)
    lab.submitted.clear()
    lab.search(["confirm.seeds=auto"], **GAMMAS)
    assert best_job(lab).agent.settings.gamma == 0.9
    assert {job.agent.settings.gamma for job in lab.submitted} == {0.99}

"""Sampling, pruning, budgets, bad trials and continuing, on made-up runs."""

import math
from statistics import median

import optuna
import pandas as pd
import pytest
from optuna.storages.journal import JournalFileBackend, JournalStorage

from arcadelab.errors import InputError
from arcadelab.results.searches import TrialRecord
from arcadelab.study.job import Outcome
from arcadelab.tuning.sampling import propose

pytestmark = pytest.mark.slow


def stored(lab, name=None):
    return optuna.load_study(study_name=name, storage=JournalStorage(JournalFileBackend(str(lab.out / "optuna.log"))))


def trials_of(finding):
    return finding.record.agents[0].trials


def test_optuna_and_the_table_hold_every_trial_with_the_recipe_first(lab):
    lab.search(seeds=2)
    study, table = stored(lab), pd.read_csv(lab.out / "trials.csv")
    assert list(table.columns[:4]) == ["number", "state", "value", "params_learning_rate"]
    assert list(table["value"]) == pytest.approx([trial.value for trial in study.trials])
    assert list(table["params_learning_rate"]) == [trial.params["learning_rate"] for trial in study.trials]
    assert list(table["state"]) == ["COMPLETE"] * 6
    assert (study.trials[0].params, study.trials[0].value) == ({"learning_rate": 1e-4}, 60.5)  # seeds add 0 and 1


def test_the_mean_objective_leaves_out_the_untrained_validation(lab):
    assert trials_of(lab.search(objective="mean", trials=1))[0].value == pytest.approx(60 * 0.55)


def test_ranges_give_values_of_the_settings_own_kind(lab):
    space = {
        "batch_size": {"low": 16, "high": 256, "log": True},
        "gamma": {"low": 0.9, "high": 0.99, "step": 0.03},
        "net_arch": [[8], [8, 8]],
        "max_grad_norm": [None, 1],
    }
    lab.search(space=space, trials=9)
    agents = [job.agent.settings for job in lab.trial_jobs[1:]]
    assert all(type(each.batch_size) is int and 16 <= each.batch_size <= 256 for each in agents)
    assert {each.gamma for each in agents} <= {0.9, 0.93, 0.96, 0.99}
    assert {each.net_arch for each in agents} == {(8,), (8, 8)}
    assert {each.max_grad_norm for each in agents} == {None, 1.0}
    assert lab.trial_jobs[0].agent.settings.max_grad_norm == 10  # the recipe runs as it is, even outside the space


@pytest.mark.parametrize("sampler", ["grid", "tpe", "random"])
def test_a_small_space_is_covered_once(lab, sampler):
    space = {"prioritized": [False, True], "priority_alpha": [0.2, 0.6], "n_steps": {"low": 2, "high": 3}}
    trials = trials_of(lab.search(sampler=sampler, space=space, trials=None))
    tried = [tuple(trial.settings.values()) for trial in trials]
    assert tried[0] == (False, 3)
    assert sorted(tried) == [(False, 2), (False, 3), (True, 0.2, 2), (True, 0.2, 3), (True, 0.6, 2), (True, 0.6, 3)]


def test_tpe_learns_to_avoid_settings_that_diverge(lab):
    """Nothing but divergence sets the trials apart, and random proposals diverge three times in four."""
    plan, trials = lab.plan(), []
    for number in range(36):
        point = propose(plan.search, plan.agents[0], trials)
        result = {"outcome": "complete", "value": 1.0, "curve": [(1000, 1.0)]}
        trials.append(TrialRecord(number=number, settings=point, **result))
        if point["learning_rate"] > 1e-4:
            trials[-1] = TrialRecord(number=number, settings=point, outcome="diverged")
    assert sum(trial.outcome == "diverged" for trial in trials[16:]) < 10  # of 20


def test_tpe_closes_in_on_the_best_value(lab):
    late = trials_of(lab.search(trials=20))[12:]
    assert median(abs(math.log10(trial.settings["learning_rate"]) + 2) for trial in late) < 0.5  # random: 1


@pytest.mark.parametrize(
    ("pruner", "pauses", "most_steps"),
    [("hyperband", {100, 300}, 0.8), ("halving", {100, 300}, 0.6), ("median", {200, 300, 500}, 0.7)],
)
def test_pruning_saves_steps_and_keeps_the_best_trial(lab, pruner, pauses, most_steps):
    trials = trials_of(lab.search(trials=16, sampler="random", pruner=pruner))
    best = min(trials, key=lambda trial: abs(math.log10(trial.settings["learning_rate"]) + 2))
    assert (best.outcome, trials[0].outcome) == ("complete", "complete")
    assert lab.steps_trained < most_steps * 16 * 1000
    assert {job.pause_at for job in lab.trial_jobs} == {None, *pauses}
    assert {trial.curve[-1][0] for trial in trials if trial.outcome == "pruned"} <= pauses
    assert [trial.state.name for trial in stored(lab).trials] == [trial.outcome.upper() for trial in trials]
    assert not list((lab.out / "trials").rglob("checkpoints"))


def test_hyperband_pauses_a_trial_only_at_the_rungs_of_its_bracket(lab):
    lab.search(trials=16, sampler="random", pruner="hyperband")
    counts = set()
    for trial in stored(lab).trials[1:]:
        pauses = [job for job in lab.trial_jobs if job.pause_at and job.folder.parent.name == f"trial-{trial.number}"]
        assert len(pauses) == sum(key.startswith("completed_rung") for key in trial.system_attrs)
        counts.add(len(pauses))
    assert counts == {0, 1, 2}


def test_a_cpu_budget_is_the_same_for_each_agent(lab):
    agents = [
        {"agent": "ddqn", "batch_size": 128, "learning_starts": 0},
        {"agent": "ppo", "batch_size": 256},
    ]  # 10 and 20 seconds a run
    finding = lab.search(agent=agents, trials=None, cpu_seconds=55)
    assert {agent.name: len(agent.trials) for agent in finding.record.agents} == {"ddqn": 6, "ppo": 3}
    assert len(stored(lab, "ppo").trials) == 3


def test_a_cost_gives_the_pareto_front(lab):
    lab.skill = lambda job, phase: {32: 10, 64: 30, 128: 20, 256: 40}[job.agent.settings.batch_size]
    agent = lab.search(cost="cpu_seconds", space={"batch_size": [32, 64, 128, 256]}).record.agents[0]
    assert [(trial.value, trial.cost) for trial in agent.front] == [(40, 20), (30, 5), (10, 2.5)]
    assert {trial.number for trial in stored(lab).best_trials} == {trial.number for trial in agent.front}


def test_diverged_and_invalid_trials_are_bad_results_and_no_errors(lab):
    lab.skill = lambda job, phase: (
        Outcome("diverged", "NaN") if job.agent.settings.exploration_final_eps == 0.3 else 5.0
    )
    space = {"exploration_initial_eps": [0.1, 1.0], "exploration_final_eps": [0.02, 0.3]}
    finding = lab.search(space=space)
    outcomes = {tuple(trial.settings.values()): trial.outcome for trial in trials_of(finding)}
    assert outcomes == {(1, 0.02): "complete", (0.1, 0.02): "complete", (1, 0.3): "diverged", (0.1, 0.3): "invalid"}
    assert sorted(trial.value for trial in stored(lab).trials) == [-math.inf, -math.inf, 5, 5]
    assert not finding.errors


def test_a_run_that_fails_once_is_tried_again(lab):
    lab.skill = lambda job, phase: Outcome("failed", "killed") if len(lab.submitted) == 2 else 5.0
    finding = lab.search()
    assert [trial.outcome for trial in trials_of(finding)] == ["complete"] * 6
    assert not finding.errors


def test_when_every_trial_fails_it_says_why_and_can_start_over(lab):
    lab.skill = lambda job, phase: Outcome("failed", "KeyError: 'lives'")
    finding = lab.search(trials=30)
    assert finding.errors == ["ddqn: every trial failed, and 5 in a row stopped the search. Trial 4: KeyError: 'lives'"]
    assert not (lab.out / "best.yaml").exists()
    lab.skill = lambda job, phase: 5.0
    assert [trial.outcome for trial in trials_of(lab.search(trials=3))] == ["complete"] * 3
    assert [trial.number for trial in stored(lab).trials] == [0, 1, 2]


def test_when_every_trial_diverges_it_says_why(lab):
    lab.skill = lambda job, phase: Outcome("diverged", "the loss turned NaN")
    assert lab.search().errors == ["ddqn: every trial failed. Trial 5: the loss turned NaN"]


class Killed(BaseException):
    pass


def test_a_search_that_is_killed_or_lengthened_matches_an_unbroken_one(lab):
    terms = {"pruner": "hyperband", "seeds": 2}
    unbroken, steps = trials_of(lab.search(trials=10, **terms)), lab.steps_trained
    lab.out, lab.steps_trained = lab.out.with_name("broken"), 0
    for jobs in (1, 2, 3, 4):
        lab.stop_after(jobs, Killed)
        with pytest.raises(Killed):
            lab.search(trials=7, **terms)
        (lab.out / "optuna.log.lock").touch()
        with (lab.out / "optuna.log").open("a") as journal:
            journal.write('{"op_code": 4, "wor')
    assert len(trials_of(lab.search(trials=7, **terms))) == 7
    assert trials_of(lab.search(trials=10, **terms)) == unbroken
    assert lab.steps_trained == steps
    assert all(trial.state.is_finished() for trial in stored(lab).trials)


def test_an_interrupted_trial_waits_and_then_goes_on(lab):
    lab.size = 3
    lab.stop_after(2, KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        lab.search()
    assert [trial.state.name for trial in stored(lab).trials] == ["WAITING"] * 2
    lab.search()
    assert [trial.state.name for trial in stored(lab).trials] == ["COMPLETE"] * 6
    assert len(lab.trial_jobs) == 6


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"space": {"learning_rate": {"low": 1e-5, "high": 1}}}, r"learning_rate was 1e-05 to 0.1 \(log\) and is now"),
        ({"space": {"gamma": [0.9, 0.8]}}, "space.gamma was left out"),
        ({"steps": 2000}, "steps was 1000 and is now 2000"),
        (
            {"agent": {"agent": "ddqn", "learning_rate": 1e-4, "learning_starts": 100, "tau": 0.5, "recipe": False}},
            "agent.tau was 1 and is now 0.5",
        ),
    ],
)
def test_a_changed_search_is_refused_and_left_as_it_was(lab, changes, reason):
    lab.search(trials=1)
    journal = (lab.out / "optuna.log").read_bytes()
    with pytest.raises(InputError, match=reason):
        lab.search(**changes)
    assert (lab.out / "optuna.log").read_bytes() == journal

"""`seeds: auto`, on a pool whose runs take no time and end in any order."""

import json
import random
from concurrent.futures import Future
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import arcadelab
from arcadelab.cli.main import app
from arcadelab.errors import InputError
from arcadelab.report import build
from arcadelab.results.locks import locked
from arcadelab.results.logs import RunLogs
from arcadelab.results.record import write_record
from arcadelab.study.job import Outcome
from arcadelab.workers import runner

pytestmark = pytest.mark.slow

MEANS = {"random": 0, "dqn": 100, "ppo": 97, "a2c": 20}
STUDY = {"games": "CartPole-v1", "agents": list(MEANS), "seeds": "auto", "evaluation": {"test_episodes": 2}}
STUDY |= {"settle": {"margin": 0}}


class Killed(BaseException):
    pass


class ShuffledPool:
    def __init__(self):
        self.size, self.means, self.spread, self.fails = 1, MEANS, 2.0, lambda job: False
        self.trained, self.under_way, self.kill_after, self.busiest = [], {}, None, 0
        self.chance = random.Random(0)

    def submit(self, job):
        future = Future()
        self.under_way[future] = job
        self.busiest = max(self.busiest, len(self.under_way))
        job.folder.mkdir(parents=True, exist_ok=True)
        write_record(job.folder, job.record, durable=False)
        return future

    def wait(self, futures, *_):
        if len(self.trained) == self.kill_after:
            raise Killed
        future = self.chance.choice(list(self.under_way))
        future.set_result(self.finish(self.under_way.pop(future)))
        return {future}, None

    def finish(self, job):
        self.trained.append((job.agent.name, job.seed))
        if self.fails(job):
            write_record(job.folder, job.record.model_copy(update={"status": "failed"}), durable=False)
            return Outcome("diverged", "NaN")
        luck = np.random.default_rng([job.seed, *job.agent.name.encode()]).standard_normal()
        score = self.means[job.agent.name] + self.spread * luck
        logs = RunLogs(job.folder)
        logs.rewind()
        logs.evaluations.append({"phase": "test", "step": 1, "episode": n, "score": score} for n in range(2))
        facts = {"status": "finished", "cpu_seconds": 1.0 + (job.agent.name == "dqn"), "wall_seconds": 60.0}
        write_record(job.folder, job.record.model_copy(update=facts), durable=False)
        return Outcome("finished")

    def close(self):
        self.under_way.clear()


@pytest.fixture
def pool(monkeypatch, tmp_path):
    pool = ShuffledPool()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(runner, "LocalPool", lambda size: pool)
    monkeypatch.setattr(runner, "wait", pool.wait)
    monkeypatch.setattr(build, "figure_files", lambda figure: {".png": b"", ".pdf": b""})
    return pool


def run(out="out", **changes):
    summary = arcadelab.run_study({key: value for key, value in (STUDY | changes).items() if value}, out)
    (verdict,) = pd.read_csv(Path(out, "verdicts.csv")).itertuples()
    return summary.set_index("agent").seeds.to_dict(), verdict


def folders(out):
    return sorted(path.relative_to(out) for path in Path(out).rglob("seed-*"))


def test_seeds_go_to_the_agents_in_contention_until_one_leads(pool):
    seeds, verdict = run()
    assert (verdict.outcome, verdict.leader) == ("leader", "dqn")
    assert seeds["random"] == seeds["a2c"] == 3 < seeds["dqn"] == seeds["ppo"] < 20
    assert len(pool.trained) == sum(seeds.values())
    assert f"dqn leads after {seeds['dqn']} seeds, and beats ppo by" in verdict.text
    report = Path("out/report/report.md").read_text()
    assert "out after 3 seeds: dqn beats it" in report and "cartpole-v1-race.png" in report
    assert run() == (seeds, verdict)
    assert len(pool.trained) == sum(seeds.values())


def test_any_number_of_workers_and_any_kill_give_the_same_runs_and_verdict(pool):
    alone = run("alone")
    pool.size = 7
    for runs in (5, 11, 6):
        pool.kill_after = len(pool.trained) + runs
        with pytest.raises(Killed):
            run("many")
    pool.kill_after = None
    assert run("many") == alone
    assert folders("many") == folders("alone")
    assert pool.busiest == 7


def test_equal_agents_tie_and_the_cheaper_is_recommended(pool):
    pool.means = MEANS | {"ppo": 100}
    _, verdict = run(settle=None)
    assert verdict.outcome == "tie" and pd.isna(verdict.leader)
    assert "choose ppo, the cheapest" in verdict.text
    seeds, verdict = run("strict", settle={"margin": 0, "max_seeds": 5})
    assert (verdict.outcome, seeds["dqn"]) == ("unsettled", 5)


def test_failed_runs_cannot_help_an_agent(pool):
    pool.fails = lambda job: job.agent.name == "dqn" and job.seed % 2
    with pytest.warns(RuntimeWarning, match="failed: NaN"):
        _, verdict = run()
    assert verdict.leader == "ppo"
    assert "as the worst score" in verdict.text and "leaves out" not in verdict.text


def test_a_claim_gets_seeds_after_its_contender_is_out(pool):
    seeds, _ = run(claims={"claim": "A2C is near 20", "of": "a2c", "above": 17, "below": 23})
    assert 3 < seeds["a2c"] < 20
    assert f"| {seeds['a2c']} | supported |" in Path("out/report/report.md").read_text()


def test_a_margin_stops_the_seeds_of_a_claim_between_equals(pool, monkeypatch):
    monkeypatch.setitem(MEANS, "dqn", MEANS["a2c"])
    claim = {"claim": "DQN beats A2C", "of": "dqn", "against": "a2c"}
    assert run("without", claims=claim)[0]["a2c"] == 20
    seeds, _ = run(claims=claim | {"margin": 4})
    assert 3 < seeds["a2c"] < 20
    assert f"| {seeds['a2c']} | no difference |" in Path("out/report/report.md").read_text()


def test_it_continues_a_fixed_study_and_says_that_seeds_were_added(pool):
    pool.spread = 4.0
    _, verdict = run(seeds=3, settle=None)
    assert verdict.outcome == "unsettled" and "try seeds: auto" in verdict.text
    seeds, verdict = run()
    assert len(pool.trained) == sum(seeds.values())
    assert "seeds were added after a verdict on 3 was seen" in verdict.text
    assert "seeds were added" not in run("fresh")[1].text
    assert "seeds were taken out after a verdict" in run("fresh", seeds=2, settle=None)[1].text


def test_fixed_seeds_count_the_runs_that_a_stopped_race_began_ahead(pool):
    pool.size, pool.kill_after = 20, 2
    with pytest.raises(Killed):
        run()
    pool.kill_after = None
    assert run(seeds=4, settle=None)[0] == dict.fromkeys(MEANS, 4)
    fixed = folders("out")
    run()
    assert set(fixed) <= set(folders("out"))


def test_an_agent_whose_only_rival_never_finished_is_no_leader(pool):
    pool.fails = lambda job: job.agent.name == "dqn"
    with pytest.warns(RuntimeWarning, match="failed: NaN"):
        _, verdict = run(agents=["dqn", "a2c"])
    assert verdict.outcome == "unsettled"
    assert "only a2c finished, so no lead is shown (every run of dqn failed)" in verdict.text


def test_a_dry_run_counts_the_seeds_of_claims_and_no_training_for_a_new_test(pool):
    def costs(**changes):
        Path("study.yaml").write_text(json.dumps(STUDY | {"steps": 2000, "agents": ["dqn"]} | changes))
        return CliRunner().invoke(app, ["run", "study.yaml", "--out", "out", "--dry-run"]).stdout.splitlines()[-2:]

    assert costs()[1] == "At most: 3 runs, 6,000 steps"
    assert costs(claims={"claim": "Solved", "of": "dqn", "above": 99})[1] == "At most: 20 runs, 40,000 steps"
    run(steps=2000, agents=["dqn"])
    for folder in folders("out"):
        Path("out", folder, "model.zip").write_text("weights")
    assert costs(evaluation={"test_episodes": 5})[0] == "At least: 0 runs, and 3 to test again"


@pytest.mark.parametrize("options", [[], ["--tables"]])
def test_a_dry_run_goes_on_from_the_runs_that_it_would_reuse(pool, options):
    def printed(*arguments):
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout.splitlines()

    pool.means = {"dqn": 100, "ppo": 100}
    run("earlier", steps=2000, agents=["dqn", "ppo"], seeds=3, settle=None)
    printed("export", "earlier", "--out", "shared", *options)
    Path("study.yaml").write_text(json.dumps(STUDY | {"steps": 2000, "agents": ["dqn", "ppo"], "reuse": ["shared"]}))
    assert printed("run", "study.yaml", "--dry-run")[-2:] == [
        "At least: 2 runs, 4,000 steps, about 2:00 on one core",
        "At most: 34 runs, 68,000 steps, about 34:00 on one core",
    ]


def test_a_run_ahead_is_not_deleted_while_a_cluster_still_writes_it(pool):
    pool.size, pool.kill_after = 20, 0
    with pytest.raises(Killed):
        run()
    pool.size, pool.kill_after = 1, None
    ahead = Path("out/runs/CartPole-v1/a2c/seed-3")
    with locked(ahead):
        assert run()[0]["a2c"] == 3
    assert (ahead / "run.json").exists()
    run()
    assert not ahead.exists()


def test_the_terminal_follows_the_race_and_an_export_keeps_its_verdict(pool):
    Path("study.yaml").write_text(json.dumps(STUDY | {"steps": 2000}))

    def printed(*arguments):
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    assert "At least: 12 runs, 18,000 steps\nAt most: 63 runs, 120,000 steps" in printed(
        "run", "study.yaml", "--dry-run"
    )
    assert "with a margin of 700, in" in printed("run", "study.yaml", "--dry-run", "--set", "settle.margin=700")
    assert "a2c: out after 3 seeds: dqn beats it by" in (text := printed("run", "study.yaml"))
    assert "At most 34 runs are left, or about 34:00." in text
    assert "CartPole-v1 / ppo: out after" in text and "CartPole-v1 / dqn: leader.\n" in text
    assert printed("run", "study.yaml").startswith("Every run is finished already.")
    printed("export", "results/study", "--out", "shared", "--tables")
    assert pd.read_csv("results/study/verdicts.csv").text[0] in printed("report", "shared")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seeds": 3}, "settle: would be ignored. It needs seeds: auto"),
        ({"settle": {"margin": "-1"}}, "settle.margin: give 0 or more points"),
        ({"settle": 5}, "settle: should be keys and values"),
        ({"settle": {"max_seeds": 2}}, "settle.max_seeds: should be greater"),
        ({"games": [{"game": "CartPole-v1", "seeds": 2}]}, "seeds: the study has seeds: auto"),
    ],
)
def test_bad_input_is_refused(pool, changes, message):
    with pytest.raises(InputError, match=message):
        run(**changes)


def test_run_prints_its_verdict_before_it_draws(pool, monkeypatch):
    Path("study.yaml").write_text(json.dumps(STUDY | {"steps": 2000}))
    monkeypatch.setattr(build, "figure_files", lambda figure: print("a figure") or {".png": b""})
    text = CliRunner().invoke(app, ["run", "study.yaml"], catch_exceptions=False).stdout
    assert text.index(pd.read_csv("results/study/verdicts.csv").text[0][:25]) < text.index("a figure")

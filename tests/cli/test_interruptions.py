"""The real command, killed at random moments, here and on a Dask cluster."""

import os
import random
import signal
import time
from contextlib import closing

import psutil
import pytest
from dask_cluster import Cluster
from helpers import (
    all_gone,
    assert_same_run,
    command,
    ended,
    finish,
    record_of,
    start,
    wait_until,
    write_study,
)

from arcadelab.study.plan import make_plan

pytestmark = pytest.mark.slow

STUDY = {
    "games": [{"game": "space-survival", "frame_skip": 10}],
    "agents": [
        {"agent": "per-ddqn", "n_envs": 8, "batch_size": 16, "learning_starts": 100, "buffer_size": 5000},
        {"agent": "ppo", "n_envs": 8, "n_steps": 4, "batch_size": 32},
    ],
    "steps": 12_000,
    "checkpoint_seconds": 0.1,
}


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    jobs = make_plan(write_study(folder, **STUDY), folder, ["checkpoint_seconds=1000"]).jobs
    for job in jobs:
        job.folder.mkdir(parents=True)
    return {job.folder.relative_to(folder): finish(job) for job in jobs}


def heed_hang_ups():
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may themselves run under nohup


def steps_done(out, runs):
    return [record_of(out / run)["steps"] for run in runs]


def test_a_study_that_is_interrupted_in_every_way_ends_as_if_it_never_was(tmp_path, uninterrupted):
    arguments = ("run", write_study(tmp_path, **STUDY), "--out", tmp_path / "out", "--workers", 2)
    out, chance = tmp_path / "out", random.Random(0)
    for way in ("ctrl-c", "kill all during a write", "sigterm", "hang up", "kill the parent"):
        before = sum(steps_done(out, uninterrupted))
        process = start(*arguments, start_new_session=True, preexec_fn=heed_hang_ups)
        wait_until(lambda before=before: sum(steps_done(out, uninterrupted)) > before + 500)
        time.sleep(chance.uniform(0, 0.1))
        family = psutil.Process(process.pid).children(recursive=True)
        if way == "ctrl-c":
            os.killpg(process.pid, signal.SIGINT)
        elif way == "hang up":
            os.killpg(process.pid, signal.SIGHUP)
        elif way == "sigterm":
            process.terminate()
        elif way == "kill the parent":
            process.kill()
        else:
            wait_until(lambda process=process: frozen_during_a_write(process, out), pause=0.001)
            os.killpg(process.pid, signal.SIGKILL)
        result = ended(process)
        if "kill" not in way:
            assert (result.returncode, result.stderr) == (130, "Interrupted. Run the same command again to go on.\n")
        wait_until(lambda family=family: all_gone(family), 10)
    assert "interrupted" in command("status", out).stdout
    moved = out.rename(tmp_path / "moved")
    assert command(*arguments[:3], moved, "--workers", 1, "--set", "checkpoint_seconds=100").returncode == 0
    for run, whole in uninterrupted.items():
        assert_same_run(moved / run, whole)
        assert record_of(moved / run)["resumed_at"]


def frozen_during_a_write(process, out):
    if not any(out.glob("runs/*/*/*/checkpoints/*.partial")):
        return False
    os.killpg(process.pid, signal.SIGSTOP)
    time.sleep(0.05)
    if any(out.glob("runs/*/*/*/checkpoints/*.partial")):
        return True
    os.killpg(process.pid, signal.SIGCONT)
    return False


@pytest.fixture
def cluster(tmp_path):
    from distributed import Client

    with closing(Cluster(tmp_path / "cluster")) as cluster:
        workers = [cluster.add_worker() for _ in range(2)]
        with Client(cluster.address(), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield cluster.address(), workers


def test_a_cluster_that_loses_a_worker_gives_the_local_results(tmp_path, cluster, uninterrupted):
    address, workers = cluster
    out = tmp_path / "out"
    arguments = ("run", write_study(tmp_path, **STUDY), "--out", out, "--scheduler", address)
    process = start(*arguments)
    wait_until(lambda: any(steps_done(out, uninterrupted)))
    family = [child for worker in workers for child in worker.children(recursive=True)]
    process.send_signal(signal.SIGINT)
    assert ended(process).returncode == 130
    wait_until(lambda: all_gone(family), 60)
    assert all(record_of(out / run)["status"] != "finished" for run in uninterrupted)

    process = start(*arguments)
    victim = wait_until(lambda: next((each for each in workers if len(each.children(recursive=True)) > 1), None))
    family = victim.children(recursive=True)
    victim.kill()
    wait_until(lambda: all_gone(family), 10)
    assert ended(process).returncode == 0
    for run, whole in uninterrupted.items():
        assert_same_run(out / run, whole)

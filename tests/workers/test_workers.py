"""Faults inside real worker processes."""

import gc
import os
import signal
import tracemalloc
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import gymnasium as gym
import psutil
import pytest
import toy_envs
from helpers import all_gone, assert_same_run, finish, one_job, record_of, wait_until

from arcadelab.study.job import Outcome
from arcadelab.workers.orders import Order
from arcadelab.workers.pools import LocalPool

pytestmark = pytest.mark.slow

DQN = {"agent": "dqn", "n_envs": 1, "learning_starts": 10, "batch_size": 4, "net_arch": [8], "train_freq": 4}
SPACE = {"game": "space-survival", "frame_skip": 30}


@pytest.fixture(scope="module")
def pool():
    """Its launchers believe that the machine has a GPU."""
    with pytest.MonkeyPatch.context() as patch, closing(LocalPool(1)) as pool:
        patch.setenv("PYTHONPATH", str(Path(__file__).with_name("with_a_gpu")), prepend=os.pathsep)
        yield pool


def eager(job):
    """It writes a checkpoint at every chance, which is too slow for a whole run."""
    return replace(job, options=job.options.model_copy(update={"checkpoint_seconds": 1e-6}))


def launcher_of(pool):
    (worker,) = pool._workers.values()
    return psutil.Process(worker._launcher.pid)


@pytest.mark.parametrize("agent", ["dueling-ddqn", "qrdqn", "pqn", "ppo", "a2c"])
def test_autograd_works_in_a_run_beside_a_gpu(pool, tmp_path, agent):
    at_once = {"learning_starts": 0, "batch_size": 4} if "dqn" in agent else {}
    entry = {"agent": agent, "n_envs": 2, **at_once}
    job = one_job(tmp_path, "toy_envs:Screen-v0", entry, steps=8, evaluation={"every": 1000, "episodes": 1})
    assert pool.submit(job).result() == Outcome("finished")


@pytest.mark.parametrize(
    ("trouble", "status", "message"),
    [
        ("raise", "failed", "RuntimeError: the reactor melted"),
        ("hang", "failed", "took no step for 3 seconds"),
        ("die", "failed", "its process exited (3)"),
    ],
)
def test_a_troubled_game_fails_its_run_which_later_goes_on(pool, tmp_path, trouble, status, message):
    kwargs = {"trouble": trouble, "trouble_at": 14, "unless_file": str(tmp_path / "repaired")}
    game = {"game": "toy_envs:Counter-v0", "kwargs": kwargs}
    job = one_job(tmp_path, game, DQN, steps=40, hang_seconds=3, evaluation={"every": 1000, "episodes": 1})
    outcome = pool.submit(eager(job)).result()
    assert outcome.status == status
    assert message in outcome.message
    assert (record_of(job.folder)["status"], record_of(job.folder)["error"]) == ("failed", outcome.message)
    assert ("toy_envs.py" in (job.folder / "worker.log").read_text()) == (trouble == "raise")
    assert not launcher_of(pool).children()
    (tmp_path / "repaired").touch()
    assert pool.submit(job).result().status == "finished"
    assert record_of(job.folder)["resumed_at"] == [12]


@pytest.mark.parametrize("agent", ["dqn", "per-ddqn", "rainbow", "qrdqn", "pqn", "ppo", "a2c"])
def test_a_nan_loss_ends_the_run(pool, tmp_path, agent):
    game = {"game": "toy_envs:Counter-v0", "kwargs": {"trouble": "nan", "trouble_at": 70}}
    job = one_job(tmp_path, game, agent, steps=10**5)
    outcome = pool.submit(job).result()
    assert outcome.status == "diverged"
    assert "the loss turned NaN" in record_of(job.folder)["error"]


@pytest.mark.parametrize(
    ("victim", "number", "message"),
    [
        ("run", signal.SIGKILL, "killed by SIGKILL"),
        ("run", signal.SIGTERM, "stopped from outside"),
        ("launcher", signal.SIGKILL, "its worker was killed"),
    ],
)
def test_a_worker_killed_from_outside_loses_nothing(pool, tmp_path, victim, number, message):
    job = one_job(tmp_path / "cut", SPACE, DQN, steps=600)
    future = pool.submit(eager(job))
    wait_until(lambda: list(job.folder.glob("checkpoints/*.zip")), pause=0.002)
    launcher = launcher_of(pool)
    (run,) = launcher.children()
    {"run": run, "launcher": launcher}[victim].send_signal(number)
    assert message in future.result().message
    wait_until(lambda: all_gone([run]), 10)
    assert pool.submit(job).result().status == "finished"
    assert record_of(job.folder)["resumed_at"]
    assert_same_run(job.folder, finish(one_job(tmp_path / "whole", SPACE, DQN, steps=600)))


def test_a_run_that_is_asked_to_stop_checkpoints_where_every_signal_kills(pool, tmp_path, monkeypatch):
    kill = os.kill
    monkeypatch.setattr(os, "kill", lambda pid, number: kill(pid, number and signal.SIGKILL))  # as on Windows
    job = one_job(tmp_path, SPACE, DQN, steps=10**7)
    pool.submit(one_job(tmp_path, SPACE, "random")).result()  # its launcher is up
    (worker,) = pool._workers.values()
    outcome = worker.run(Order.of(job), job.record, lambda: record_of(job.folder)["steps"] > 0)
    assert outcome.status == "stopped"
    assert list(job.folder.glob("checkpoints/*.zip"))


@pytest.mark.parametrize("name", ["model.zip.partial", "checkpoints/000002.zip.partial", "run.json.partial"])
def test_a_full_disk_is_named_and_loses_nothing(pool, tmp_path, name):
    job = one_job(tmp_path / "cut", SPACE, DQN, steps=100)
    assert pool.submit(replace(job, pause_at=90)).result().status == "paused"
    (job.folder / name).symlink_to("/dev/full")
    outcome = pool.submit(eager(job)).result()
    assert (outcome.status, outcome.message) == (
        "failed",
        "the disk is full. Free some space and run the same command again.",
    )
    assert pool.submit(job).result().status == "finished"
    assert record_of(job.folder)["resumed_at"][0] >= 90
    assert_same_run(job.folder, finish(one_job(tmp_path / "whole", SPACE, DQN, steps=100)))


def test_a_game_registered_only_in_the_callers_process_reaches_the_worker(pool, tmp_path):
    gym.register("OnlyHere-v0", lambda: toy_envs.Counter(length=5))
    job = one_job(tmp_path, "OnlyHere-v0", "random")
    assert pool.submit(job).result().status == "finished"
    assert record_of(job.folder)["latest_score"] == 5


def test_memory_and_open_files_stay_flat_over_many_runs(pool, tmp_path):
    def after(seeds):
        jobs = [one_job(tmp_path, "toy_envs:Counter-v0", "random", seeds=[seed]) for seed in seeds]
        assert {future.result().status for future in map(pool.submit, jobs)} == {"finished"}
        processes = (psutil.Process(os.getpid()), launcher_of(pool))
        gc.collect()
        # This process's resident memory also moves with what earlier tests left in it.
        allocated, _ = tracemalloc.get_traced_memory()
        return [each.num_fds() for each in processes], allocated + launcher_of(pool).memory_info().rss

    files, memory = after(range(10))
    tracemalloc.start()
    try:
        later_files, later_memory = after(range(10, 50))
    finally:
        tracemalloc.stop()
    assert later_files == files
    assert later_memory - memory < 2 * 2**20
    assert not launcher_of(pool).children()
    assert len(list(Path(tmp_path).rglob("model.zip"))) == 50

"""A Dask cluster whose workers start elsewhere, and late."""

import sys
from contextlib import closing

import pytest
from dask_cluster import Cluster
from helpers import one_job, record_of, wait_until

from arcadelab.workers.pools import ClusterPool

pytestmark = pytest.mark.slow

MODULE = """
import time
from pathlib import Path

import gymnasium as gym


class Prices(gym.Env):
    observation_space, action_space = gym.spaces.Discrete(2), gym.spaces.Discrete(2)

    def __init__(self, data):
        while Path(data).with_suffix(".wait").exists():
            time.sleep(0.05)
        self.price = float(Path(data).read_text())

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        return 0, self.price, True, False, {}


gym.register("Prices-v0", Prices)
"""


def test_late_workers_take_their_share_and_find_the_callers_module_and_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "my_prices.py").write_text(MODULE)
    jobs = []
    for number in (1, 2):
        (tmp_path / f"{number}.txt").write_text(str(number))
        game = {"game": "my_prices:Prices-v0", "kwargs": {"data": f"{number}.txt"}}
        jobs.append(one_job(tmp_path / f"out-{number}", game, "random"))
        (tmp_path / f"{number}.wait").touch()  # each run waits, so it holds its worker

    with closing(Cluster(tmp_path / "elsewhere")) as cluster, closing(ClusterPool(cluster.address())) as pool:
        futures = [pool.submit(job) for job in jobs]
        for count in (1, 2):
            cluster.add_worker()
            wait_until(lambda count=count: len(list(tmp_path.rglob("worker.log"))) == count, 90)
            assert pool.size == count
        for number in (1, 2):
            (tmp_path / f"{number}.wait").unlink()
        assert [future.result().status for future in futures] == ["finished"] * 2
    assert [record_of(job.folder)["latest_score"] for job in jobs] == [1, 2]

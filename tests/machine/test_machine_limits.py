"""A container or a Slurm job on a host with 64 cores and 512 GB, simulated by its files and variables."""

import os
from types import SimpleNamespace

import psutil
import pytest

from arcadelab.machine import hardware, limits

GB = 2**30
V1_UNLIMITED = 9223372036854771712


@pytest.fixture
def host(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64), raising=False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=512 * GB, available=500 * GB))
    monkeypatch.setattr(psutil.Process, "memory_info", lambda self: SimpleNamespace(rss=GB))
    monkeypatch.setattr(limits, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(limits, "GROUPS", tmp_path)
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)
    return tmp_path


def found():
    return limits.cores(), limits.total_memory_mb() / 1024, limits.free_memory_mb() / 1024


CASES = {
    "no groups": ({}, (64, 512, 500)),
    "v2 without limits": ({"own": "0::/", "cpu.max": "max 100000", "memory.max": "max"}, (64, 512, 500)),
    "v2 container": (
        {
            "own": "0::/",
            "cpu.max": "150000 100000",
            "memory.max": 8 * GB,
            "memory.current": 5 * GB,
            "memory.stat": f"anon {2 * GB}\nfile {3 * GB}\nactive_file {GB}\ninactive_file {2 * GB}",
        },
        (2, 8, 6),
    ),
    "v2 with the limits on an ancestor": (
        {
            "own": "0::/job/step/task",
            "job/cpu.max": "400000 100000",
            "job/memory.high": 16 * GB,
            "job/memory.current": 10 * GB,
            "job/step/task/cpu.max": "max 100000",
            "job/step/task/memory.max": 12 * GB,
            "job/step/task/memory.current": GB,
        },
        (4, 12, 6),
    ),
    "v1 without limits": (
        {
            "own": "2:memory:/\n1:cpu:/",
            "cpu/cpu.cfs_quota_us": -1,
            "cpu/cpu.cfs_period_us": 100000,
            "memory/memory.limit_in_bytes": V1_UNLIMITED,
        },
        (64, 512, 500),
    ),
    "v1 container that sees its group at the top": (
        {
            "own": "3:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n1:name=systemd:/a:b",
            "cpu,cpuacct/cpu.cfs_quota_us": 300000,
            "cpu,cpuacct/cpu.cfs_period_us": 100000,
            "memory/memory.limit_in_bytes": 4 * GB,
            "memory/memory.usage_in_bytes": 3 * GB,
            "memory/memory.stat": f"inactive_file {GB}\ntotal_inactive_file {2 * GB}",
        },
        (3, 4, 3),
    ),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_control_groups(host, files, expected):
    for name, content in files.items():
        (host / name).parent.mkdir(parents=True, exist_ok=True)
        (host / name).write_text(f"{content}\n")
    assert found() == expected
    assert (hardware()["cores"], hardware()["memory_gb"]) == expected[:2]


@pytest.mark.parametrize(
    ("granted", "expected"),
    [
        ({"CPUS_ON_NODE": 4, "MEM_PER_NODE": 8192}, (4, 8, 7)),
        ({"CPUS_PER_TASK": 3, "MEM_PER_CPU": 2048}, (3, 6, 5)),
        ({"CPUS_ON_NODE": 128, "MEM_PER_NODE": 0}, (64, 512, 500)),  # --mem=0 asks for all of it
    ],
)
def test_slurm(host, monkeypatch, granted, expected):
    for name, value in granted.items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))
    assert found() == expected

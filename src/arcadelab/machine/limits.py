"""The cores and memory that this process may use. In a container or a Slurm job they are less than the host's."""

import math
import os
from pathlib import Path, PurePosixPath

import psutil

OWN_GROUPS = Path("/proc/self/cgroup")
GROUPS = Path("/sys/fs/cgroup")
_MB = 2**20
# In cgroup v2 and in v1: the files of the limits, that of the use, and the lines of memory.stat that count file cache.
_MEMORY_FILES = (
    (("memory.max", "memory.high"), "memory.current", ("active_file", "inactive_file")),
    (("memory.limit_in_bytes",), "memory.usage_in_bytes", ("total_active_file", "total_inactive_file")),
)


def cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quotas = [_cpu_quota(folder) for folder in _group_folders("cpu")]
    return min(limit for limit in (allowed, _slurm_cores(), *quotas) if limit)


def total_memory_mb() -> float:
    limits = [limit for limit, _ in _memory_limits()]
    return min([psutil.virtual_memory().total, *limits]) / _MB


def free_memory_mb() -> float:
    left = [max(0, limit - used) for limit, used in _memory_limits()]
    return min([psutil.virtual_memory().available, *left]) / _MB


def _memory_limits() -> list[tuple[int, int]]:
    """Each limit, and how much of it is in use, in bytes."""
    found = []
    for folder in _group_folders("memory"):
        for limit_files, use_file, cache_keys in _MEMORY_FILES:
            lines = [line.partition(" ") for line in _read(folder / "memory.stat").splitlines()]
            cache = sum(int(size) for key, _, size in lines if key in cache_keys)  # the kernel gives it back
            used = max(0, _number(_read(folder / use_file)) - cache)
            found += [(limit, used) for name in limit_files if (limit := _number(_read(folder / name)))]
    if granted := _slurm_memory_mb():
        found.append((granted * _MB, psutil.Process().memory_info().rss))
    return found


def _group_folders(controller: str) -> list[Path]:
    """Those of this process's control groups and of their ancestors, since the limit of each applies.

    A container may see its own group at the top, and none of the folders that the host's name for it has.
    """
    folders = []
    for line in _read(OWN_GROUPS).splitlines():
        _, controllers, name = line.split(":", 2)
        if controllers == "" or controller in controllers.split(","):  # v2 has one tree for all, and names none
            group = PurePosixPath(name.lstrip("/"))
            folders += [GROUPS / controllers / each for each in (group, *group.parents)]
    return folders


def _cpu_quota(folder: Path) -> int:
    """In whole cores, or 0 without one."""
    quota, _, period = _read(folder / "cpu.max").partition(" ")
    if not quota:
        quota, period = _read(folder / "cpu.cfs_quota_us"), _read(folder / "cpu.cfs_period_us")
    return math.ceil(_number(quota) / _number(period)) if _number(period) else 0


def _slurm_cores() -> int:
    """Slurm states what it granted even where it enforces nothing."""
    return _variable("SLURM_CPUS_ON_NODE") or _variable("SLURM_CPUS_PER_TASK")


def _slurm_memory_mb() -> int:
    return _variable("SLURM_MEM_PER_NODE") or _variable("SLURM_MEM_PER_CPU") * _slurm_cores()


def _variable(name: str) -> int:
    return _number(os.environ.get(name, ""))


def _number(text: str) -> int:
    """0 for each way of writing that there is no limit: "max", "-1" or nothing."""
    return int(text) if text.isdecimal() else 0


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""

"""Facts about this machine and this process."""

import platform
import re
import signal
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil

from arcadelab.machine import limits

_PACKAGES = ("arcadelab", "torch", "stable-baselines3", "sb3-contrib", "gymnasium", "ale-py", "numpy", "numba")


def stop_signals() -> list[signal.Signals]:
    """Ctrl-C, a scheduler's request, and a closed terminal unless `nohup` asks to outlive it."""
    hang_up = [signal.SIGHUP] if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN else []
    return [signal.SIGINT, signal.SIGTERM, *hang_up]


def peak_rss_mb() -> float:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 2**20
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{package: version(package) for package in _PACKAGES}}


def hardware() -> dict[str, Any]:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) if sys.platform == "linux" else None
    return {
        "cpu": named[1] if named else platform.processor() or platform.machine(),
        "cores": limits.cores(),
        "memory_gb": round(limits.total_memory_mb() / 1024, 1),
        "system": f"{platform.system()} {platform.machine()}",
    }

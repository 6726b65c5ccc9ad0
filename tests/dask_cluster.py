"""A Dask cluster of real processes on this machine."""

import json
import subprocess
import sys
from contextlib import suppress

import psutil
from helpers import wait_until


class Cluster:
    """It starts with no worker, and its processes work in `folder`."""

    def __init__(self, folder):
        folder.mkdir()
        self._file, self._processes = folder / "scheduler.json", []
        self._start("scheduler", "--port", "0")

    def _start(self, *arguments):
        shared = ["--scheduler-file", self._file, "--host", "127.0.0.1", "--no-dashboard"]
        shared += ["--dashboard-address", "127.0.0.1:0"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        command = [sys.executable, "-m", "dask", *arguments, *shared]
        self._processes.append(subprocess.Popen(command, cwd=self._file.parent, **quiet))
        return psutil.Process(self._processes[-1].pid)

    def add_worker(self):
        return self._start("worker", "--nthreads", "1", "--no-nanny")

    def address(self):
        def written():
            with suppress(OSError, ValueError):
                return json.loads(self._file.read_text())["address"]

        return wait_until(written)

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()

"""Running studies in tests, in this process or as the real command, and comparing their results."""

import io
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import torch

from arcadelab.results.model import read_weights
from arcadelab.study.plan import make_plan
from arcadelab.training.run import carry_out

TESTS = Path(__file__).parent
QUICK = {"seeds": 1, "video_seconds": 0, "evaluation": {"episodes": 2, "test_episodes": 3, "max_steps": 20}}
_TIMES = ["cpu_seconds", "t", "time/cpu_seconds"]


def one_job(out, game, agent, **study):
    (job,) = make_plan({**QUICK, "games": [game], "agents": [agent], **study}, out).jobs
    job.folder.mkdir(parents=True, exist_ok=True)
    return job


def finish(job):
    outcome = carry_out(job)
    assert outcome.status == "finished", outcome
    return job.folder


def write_study(folder, **study):
    path = folder / "study.yaml"
    path.write_text(json.dumps(QUICK | study))
    return path


def start(*arguments, **options):
    environment = os.environ | {"PYTHONPATH": str(TESTS)}
    command = [sys.executable, "-m", "arcadelab", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=environment, **pipes | options)


def ended(process):
    stdout, stderr = process.communicate(timeout=300)
    assert "Traceback" not in stdout + stderr, stdout + stderr
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def command(*arguments, **options):
    return ended(start(*arguments, **options))


def wait_until(condition, seconds=180, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return result


def all_gone(processes):
    def is_gone(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(is_gone, processes))


def record_of(folder):
    path = folder / "run.json"
    return json.loads(path.read_text()) if path.exists() else {"steps": 0, "status": None, "resumed_at": []}


def weights_of(folder):
    return {name: tensor.numpy().tobytes() for name, tensor in torch.load(io.BytesIO(read_weights(folder))).items()}


def log_of(folder, name):
    return pd.read_csv(folder / name, skiprows=int(name == "monitor.csv")).drop(columns=_TIMES, errors="ignore")


def assert_same_run(folder, other):
    assert weights_of(folder) == weights_of(other)
    for name in ("evaluations.csv", "monitor.csv", "progress.csv"):
        pd.testing.assert_frame_equal(log_of(folder, name), log_of(other, name), check_exact=True)

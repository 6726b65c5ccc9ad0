"""What a checkpoint costs with a full replay of a million Frogger transitions."""

import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from arcadelab.envs.vec_env import make_vec_env
from arcadelab.machine import peak_rss_mb
from arcadelab.results.checkpoints import Checkpoints
from arcadelab.study.schema import Options
from benchmarks.replay_memory import random_play
from benchmarks.timing import our_agent, row, steps_per_second

TRANSITIONS = 1_000_000


def measure() -> list[dict[str, Any]]:
    """The replay is filled with a stretch of random play, over and over, and between checkpoints at training's pace."""
    agent = our_agent("frogger", agent="ddqn", buffer_size=TRANSITIONS, learning_starts=0)
    (speed,) = steps_per_second((agent, 1024))
    interval = Options().checkpoint_seconds
    played = cycle(list(random_play(make_vec_env("frogger", agent.n_envs, seed=0), 40)))
    with TemporaryDirectory(dir=".") as folder:
        checkpoints, seconds = Checkpoints(Path(folder)), []
        for transitions in (TRANSITIONS, *[int(speed * interval)] * 3):
            for arguments in islice(played, transitions // agent.n_envs):
                agent.replay_buffer.add(*arguments)
            if not seconds:
                before = peak_rss_mb()
            start = time.perf_counter()
            checkpoints.save({"agent": agent.state_dict(), "env": agent.env.state_dict()})
            seconds.append(time.perf_counter() - start)
    full = "a million Frogger transitions"
    return [
        row(
            f"A checkpoint with {full}, against the time between two (lower is better)",
            max(seconds[1:]),
            interval,
            "s",
            0.03,
        ),
        row(
            f"Peak memory with {full}, after checkpoints against before (lower is better)",
            peak_rss_mb(),
            before,
            "MB",
            2,
        ),
    ]

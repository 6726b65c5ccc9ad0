"""The pixel agents on a GPU against one core of the same machine. It needs CUDA, so `make bench` leaves it out."""

import time
from typing import Any

import torch

from benchmarks.timing import our_agent, row, steps_per_second

CONTESTS = (
    *(("flappy-bird-plain", agent, "motion-cnn") for agent in ("lambda-dqn", "dqn", "rainbow", "pqn", "ppo")),
    ("flappy-bird", "pqn", "nature-cnn"),
)


def measure() -> list[dict[str, Any]]:
    """Recipes, in wall time. Games always run on the CPU."""
    rows = []
    for game, name, network in CONTESTS:
        entry: dict[str, Any] = {"agent": name, "network": network}
        if name not in ("pqn", "ppo"):
            entry["learning_starts"] = 128
        agents = [our_agent(game, **entry, device=device) for device in ("cuda", "cpu")]
        on_gpu, on_cpu = steps_per_second(*((agent, 1024) for agent in agents), clock=time.perf_counter)
        what = f"`{name}` with `{network}` on {game}: {torch.cuda.get_device_name()} against one core of its host"
        rows.append(row(what, on_gpu, on_cpu, "steps/s"))
    return rows

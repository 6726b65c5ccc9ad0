"""The side of `rltools_speed.py` that runs where RLtools is installed. Its MKL cannot share a process with torch."""

import json
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import gymnasium as gym
import rltools

ITS_OWN_PENDULUM = """
#include <rl_tools/rl/environments/pendulum/operations_cpu.h>
namespace pendulums = rl_tools::rl::environments;
template <typename T, typename TI>
using ENVIRONMENT_FACTORY = pendulums::Pendulum<pendulums::pendulum::Specification<T, TI>>;
"""


def _gymnasiums_pendulum() -> gym.Env[Any, Any]:
    return gym.wrappers.RescaleAction(gym.make("Pendulum-v1"), -1.0, 1.0)  # RLtools takes no other range


def _rate(name: str, game: Any, settings: dict[str, int], rounds: int) -> float:
    """The first rollout and its updates warm up."""
    module = rltools.PPO(game, interface_name=name, enable_evaluation=False, EPISODE_STEP_LIMIT=200, **settings)
    state, seconds = module.State(0), []
    for _ in range(1 + rounds):
        start = time.process_time()
        state.step()
        seconds.append(time.process_time() - start)
    return settings["N_ENVIRONMENTS"] * settings["ON_POLICY_RUNNER_STEPS_PER_ENV"] / median(seconds[1:])


if __name__ == "__main__":
    asked = json.loads(sys.argv[1])
    with TemporaryDirectory() as folder:
        Path(folder, "environment.h").write_text(ITS_OWN_PENDULUM)
        games = {"gymnasium": _gymnasiums_pendulum, "compiled": {"path": folder}}
        print(json.dumps({name: _rate(name, game, *asked) for name, game in games.items()}))

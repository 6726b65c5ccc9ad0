"""Building our agents as a study would, and timing any SB3 agent."""

import time
from collections.abc import Callable
from statistics import median
from typing import Any

from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger

from arcadelab.agents.build import build_agent
from arcadelab.agents.warming import warm_up
from arcadelab.envs.vec_env import GameVecEnv
from arcadelab.study.plan import make_plan
from arcadelab.study.probe import task_of

ROUNDS = 3


def row(what: str, ours: float, peer: float, unit: str, target: float | None = None) -> dict[str, Any]:
    return {"what": what, "ours": ours, "peer": peer, "unit": unit, "ratio": ours / peer, "target": target}


def saving(what: str, ours: float, peer: float, unit: str, target: float) -> dict[str, Any]:
    """A row of costs, whose ratio says how many times less ours is."""
    return row(what, ours, peer, unit, target) | {"ratio": peer / ours}


def our_agent(game: str | dict[str, Any], **entry: Any) -> Any:
    warm_up()
    job = make_plan({"games": [game], "agents": [entry], "seeds": 1}).jobs[0]
    batch = job.game.changed(job.agent.settings.game_changes()).make_batch(job.agent.settings.n_envs)
    return build_agent(job.agent.settings, task_of(batch, job.game.settings), GameVecEnv(batch), 0)


def steps_per_second(*contests: tuple[Any, int], clock: Callable[[], float] = time.process_time) -> list[float]:
    """Each (agent, steps per round) learns in alternating rounds. The first warms up; the median of the rest counts."""

    def rate(agent: Any, steps: int) -> float:
        agent.set_logger(Logger(None, []))
        before, start = agent.num_timesteps, clock()
        agent.learn(steps, reset_num_timesteps=False, log_interval=None)
        return float((agent.num_timesteps - before) / (clock() - start))

    rounds = [[rate(*contest) for contest in contests] for _ in range(1 + ROUNDS)]
    return [median(rates) for rates in zip(*rounds[1:], strict=True)]


class EachStep(BaseCallback):
    """Training goes on while the function returns True."""

    def __init__(self, function: Callable[[Any], bool]) -> None:
        super().__init__()
        self._function = function

    def _on_step(self) -> bool:
        return self._function(self)

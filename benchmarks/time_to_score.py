"""CPU time to the write-up's mean score on Space Survival: our `ddqn` against stock SB3 DQN with its settings."""

import time
from typing import Any

import numpy as np
import stable_baselines3 as sb3
from stable_baselines3.common.logger import Logger

from arcadelab.envs.vec_env import make_vec_env
from arcadelab.study.plan import make_plan
from benchmarks.timing import EachStep, our_agent, row

SCORE, GAMES, PATIENCE = 3405, 30, 40
OUR_SECONDS_BETWEEN_CHECKS = 1


def _mean_score(agent: Any, frame_skip: int) -> float:
    env = make_vec_env("space-survival", GAMES, seed=1, frame_skip=frame_skip)
    observations, scores = env.reset(), {}
    while len(scores) < GAMES:
        observations, _, dones, infos = env.step(agent.policy.predict(observations, deterministic=True)[0])
        for game in dones.nonzero()[0]:
            scores.setdefault(game, infos[game]["episode"]["score"])
    return float(np.mean(list(scores.values())))


def _race(agent: Any, steps: int, frame_skip: int, interval: float, limit: float) -> tuple[float, float]:
    """The CPU seconds of training until a check reached the score or the limit, and the best check."""
    state = {"spent": 0.0, "since": time.process_time(), "best": 0.0, "episodes": 0}

    def on_step(callback: Any) -> bool:
        state["episodes"] += int(callback.locals["dones"].sum())
        if (piece := time.process_time() - state["since"]) >= min(interval, limit - state["spent"]):
            state["spent"] += piece
            state["best"] = max(state["best"], _mean_score(agent, frame_skip))
            state["since"] = time.process_time()
        return state["best"] < SCORE and state["spent"] < limit

    if type(agent) is sb3.DQN:
        agent.exploration_schedule = lambda _: max(0.05, 0.999 ** state["episodes"])
    agent.set_logger(Logger(None, []))
    agent.learn(steps, EachStep(on_step), log_interval=None)
    return state["spent"], state["best"]


def measure() -> list[dict[str, Any]]:
    """Both are checked on the same games, outside their time. The peer plays our simulator, not the slower original."""
    job = make_plan({"games": "space-survival", "agents": "ddqn"}).jobs[0]
    agent = our_agent("space-survival", agent="ddqn")
    ours, reached = _race(agent, job.budget.steps, job.game.settings.frame_skip, OUR_SECONDS_BETWEEN_CHECKS, np.inf)
    if reached < SCORE:
        raise RuntimeError(f"ddqn reached only {reached:,.0f}")
    write_up = {"learning_rate": 1e-4, "batch_size": 64, "buffer_size": 60_000, "target_update_interval": 2000}
    network = {"net_arch": [128, 128]}
    stock = sb3.DQN(
        "MlpPolicy", make_vec_env("space-survival", 1), train_freq=1, policy_kwargs=network, seed=0, **write_up
    )
    peer, best = _race(stock, 10**9, 1, ours, PATIENCE * ours)
    end = "reached it" if best >= SCORE else f"was stopped at {PATIENCE}x, with a best mean of {best:,.0f}"
    return [row(f"CPU time to a mean of {SCORE:,}; stock DQN {end} (lower is better)", ours, peer, "CPU s", 1 / 20)]

"""The score on Frogger after equal CPU time: our recipes against stock SB3 with RL Zoo's settings. One seed each."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnv

from arcadelab.envs.vec_env import make_vec_env
from benchmarks import zoo
from benchmarks.timing import EachStep, our_agent, row, steps_per_second

SECONDS = 120
GAMES = 20


def _train(agent: Any, steps: int) -> Any:
    agent.set_logger(Logger(None, []))
    end = time.process_time() + SECONDS
    return agent.learn(steps, EachStep(lambda _: time.process_time() < end), log_interval=None)


def _score(agent: Any, env: VecEnv, deterministic: bool, score_of: Callable[[dict[str, Any]], float]) -> float:
    """The mean of each environment's first whole game."""
    observations, scores = env.reset(), {}
    while len(scores) < env.num_envs:
        observations, _, _, infos = env.step(agent.predict(observations, deterministic=deterministic)[0])
        for game, info in enumerate(infos):
            if "episode" in info:
                scores.setdefault(game, score_of(info["episode"]))
    return float(np.mean(list(scores.values())))


def _ours(name: str) -> float:
    """Its schedules are fitted to the steps that the time allows, as a user would set them."""
    settings = {"learning_starts": 0} if name == "ddqn" else {}
    (speed,) = steps_per_second((our_agent("frogger", agent=name, **settings), 1024))
    agent = _train(our_agent("frogger", agent=name), int(speed * SECONDS))
    return _score(agent, make_vec_env("frogger", GAMES, seed=1), True, lambda episode: episode["score"])


def _stock(agent: Any) -> float:
    """It gets the better of its greedy and its exploring play."""
    _train(agent, zoo.STEPS)
    env = zoo.frogger(GAMES // 2, seed=1, terminal_on_life_loss=False)
    return max(_score(agent, env, greedy, lambda episode: episode["r"]) for greedy in (True, False))


def measure() -> list[dict[str, Any]]:
    ddqn, pqn, stock_dqn, stock_ppo = _ours("ddqn"), _ours("pqn"), _stock(zoo.dqn()), _stock(zoo.ppo())
    after = f"Frogger score after {SECONDS} CPU seconds, one seed"
    return [
        row(f"{after}: `ddqn` against RL Zoo's DQN, which is still filling its replay", ddqn, stock_dqn, "score"),
        row(f"{after}: `pqn` against RL Zoo's PPO", pqn, stock_ppo, "score"),
    ]

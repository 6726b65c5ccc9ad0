"""Replay memory per transition against SB3's, in random play."""

import tracemalloc
from collections.abc import Iterator
from typing import Any

import numpy as np
from stable_baselines3.common.buffers import ReplayBuffer

from arcadelab.agents.replay.buffer import Replay
from arcadelab.agents.warming import warm_up
from arcadelab.envs.vec_env import GameVecEnv, make_vec_env
from benchmarks.timing import saving

GAMES, TRANSITIONS = 4, 8000


def random_play(env: GameVecEnv, vector_steps: int) -> Iterator[tuple[Any, ...]]:
    """The arguments of a replay's `add`."""
    observations = env.reset()
    for actions in np.random.default_rng(0).integers(env.action_space.n, size=(vector_steps, env.num_envs)):
        following, rewards, dones, infos = env.step(actions)
        true_following = np.stack(
            [info.get("terminal_observation", each) for info, each in zip(infos, following, strict=True)]
        )
        yield observations, true_following, actions, rewards, dones, infos
        observations = following


def _bytes_per_transition(game: str) -> tuple[float, float]:
    env = make_vec_env(game, GAMES, seed=0)
    played = list(random_play(env, TRANSITIONS // GAMES))
    tracemalloc.start()
    replay = Replay(TRANSITIONS, env.observation_space, env.action_space, n_envs=GAMES, channels_per_frame=1)
    for arguments in played:
        replay.add(*arguments)
    ours = tracemalloc.get_traced_memory()[0] / TRANSITIONS
    tracemalloc.stop()
    stock = ReplayBuffer(1, env.observation_space, env.action_space, "cpu")
    return ours, stock.observations.nbytes + stock.next_observations.nbytes


def measure() -> list[dict[str, Any]]:
    """Ours is all that the replay allocates. SB3's is its two stacks alone."""
    warm_up()
    rows = []
    for game in ("frogger", "mario", "flappy-bird"):
        ours, peer = _bytes_per_transition(game)
        what = f"Replay memory per transition on {game}, against SB3's"
        rows.append(saving(what, ours, peer, "bytes", 30))
    return rows

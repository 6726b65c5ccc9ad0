"""The pixel games: speed against their usual environments, the size of their frames, and what random play scores."""

from typing import Any

import ale_py
import cv2
import gymnasium as gym
import lz4.block
import numpy as np
from flappy_bird_gymnasium import FlappyBirdEnv
from gymnasium.wrappers import AtariPreprocessing, FrameStackObservation

from arcadelab.envs.registry import make_batch, settings_class
from benchmarks.players import Player, random_player, speed
from benchmarks.timing import row, saving

SB3_BYTES = 2 * 4 * 84 * 84  # its buffer keeps both stacks of each transition
FROGGER_RANDOM, MARIO_RANDOM = 9.8, 622  # mean scores measured on the bare emulators before this pipeline was written
FLAPPY_GAMES = 2000


def _flappy_peer(steps: int) -> Player:
    """It draws only the last frame of each step, as we do."""
    env, generator = FlappyBirdEnv(use_lidar=False, render_mode="rgb_array"), np.random.default_rng(0)
    env.reset(seed=0)

    def play() -> int:
        for action in generator.integers(2, size=steps):
            if any(env.step(pressed)[2] for pressed in (action, 0, 0, 0)):
                env.reset()
            cv2.resize(cv2.cvtColor(env.render()[:404], cv2.COLOR_RGB2GRAY), (84, 84), interpolation=cv2.INTER_AREA)
        return steps

    return play


def _flappy_peer_score() -> float:
    env, generator, scores = FlappyBirdEnv(use_lidar=False), np.random.default_rng(0), []
    for seed in range(FLAPPY_GAMES):
        env.reset(seed=seed)
        frame, crashed = 0, False
        while not crashed:
            _, _, crashed, _, info = env.step(0 if frame % 4 else generator.integers(2))
            frame += 1
        scores.append(info["score"])
    return float(np.mean(scores))


def _frogger_peer(steps: int) -> Player:
    gym.register_envs(ale_py)
    env = FrameStackObservation(AtariPreprocessing(gym.make("ALE/Frogger-v5", frameskip=1)), 4)
    generator = np.random.default_rng(0)
    env.reset(seed=0)

    def play() -> int:
        for action in generator.integers(5, size=steps):
            if env.step(action)[2]:
                env.reset()
        return steps

    return play


def _random_play(game: str, games: int, reference: float, source: str, **settings: Any) -> list[dict[str, Any]]:
    batch, generator = make_batch(game, settings_class(game)(**settings), games), np.random.default_rng(0)
    for index in range(games):
        batch.start(index, index)
    playing, sizes = np.ones(games, dtype=bool), []
    while playing.any():
        step = batch.step(generator.integers(batch.action_space.n, size=games), playing)
        sizes += [len(lz4.block.compress(frame.tobytes())) for frame in step.observations[playing, -1]]
        playing = playing & ~(step.terminated | step.truncated)
    score, error, size = float(batch.scores().mean()), batch.scores().std(ddof=1) / games**0.5, float(np.mean(sizes))
    played = f"Random play on {game}, {games} games (standard error {error:.2g}), against {source}"
    return [
        row(played, score, reference, "score"),
        saving(f"A compressed {game} frame against SB3's transition", size, SB3_BYTES, "bytes", 30),
    ]


def measure() -> list[dict[str, Any]]:
    """Speeds are of random play in CPU time, with restarts, and each is the median of alternating rounds."""
    cv2.setNumThreads(1)
    flappy = "Flappy Bird, 32 games, against flappy-bird-gymnasium rendered and resized"
    frogger = "Frogger, one game, against Gymnasium's AtariPreprocessing and frame stack"
    return [
        speed(flappy, random_player("flappy-bird", 32, 1000), _flappy_peer(150), target=100),
        speed(frogger, random_player("frogger", 1, 800), _frogger_peer(800)),
        *_random_play("frogger", 100, FROGGER_RANDOM, "an earlier measurement"),
        *_random_play("mario", 50, MARIO_RANDOM, "an earlier measurement", sticky_actions=0, random_wait=0),
        *_random_play("flappy-bird", FLAPPY_GAMES, _flappy_peer_score(), "flappy-bird-gymnasium"),
    ]

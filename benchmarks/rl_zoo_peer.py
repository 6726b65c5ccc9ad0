"""RL Zoo's side of `benchmarks.rl_zoo`. It runs in RL Zoo's own environment, and prints a line of JSON per request."""

import argparse
import contextlib
import hashlib
import json
import sys
import tempfile
from typing import Any

import torch
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import sync_envs_normalization

TEST_GAMES = 20
_SCHEDULES = ("lr_schedule", "clip_range")
_OF_THE_PROCESS = ("seed", "verbose", "learning_rate", "start_time", "episodes_finished")


def resolved(model: Any) -> dict[str, Any]:
    """Every setting of an untrained model, with its schedules at three points and the layers of its policy."""
    plain = {key: value for key, value in vars(model).items() if isinstance(value, int | float | str | tuple)}
    found = {key: str(value) for key, value in plain.items() if key not in _OF_THE_PROCESS}
    found |= {
        key: str([getattr(model, key)(left) for left in (1, 0.5, 0)]) for key in _SCHEDULES if hasattr(model, key)
    }
    if env := model.get_vec_normalize_env():
        found["normalize"] = str([env.norm_obs, env.norm_reward, env.clip_obs, env.clip_reward, env.gamma])
    return found | {"policy": str(model.policy), "noise": str(model.action_noise)}


def weights_digest(model: Any) -> str:
    return hashlib.sha256(b"".join(each.numpy().tobytes() for each in model.policy.state_dict().values())).hexdigest()


def _trained(agent: str, game: str, file: str, steps: int, seed: int, folder: str) -> dict[str, Any]:
    from rl_zoo3.exp_manager import ExperimentManager

    options = {
        "n_timesteps": steps,
        "seed": seed,
        "config": file,
        "eval_freq": -1,
        "log_interval": -1,
        "verbose": 0,
        "device": "cpu",
    }
    manager = ExperimentManager(argparse.Namespace(), agent, game, folder, **options)
    model, _ = manager.setup_experiment()
    settings = resolved(model)
    manager.learn(model)
    games = manager.create_envs(1, eval_env=True)
    sync_envs_normalization(model.get_env(), games)
    score, _ = evaluate_policy(model, games, TEST_GAMES, deterministic=True)
    return {"settings": settings, "weights": weights_digest(model), "score": float(score)}


if __name__ == "__main__":
    torch.set_num_threads(1)
    for request in json.loads(sys.argv[1]):
        with tempfile.TemporaryDirectory() as scratch, contextlib.redirect_stdout(sys.stderr):
            answer = _trained(*request, scratch)
        print(json.dumps(answer))

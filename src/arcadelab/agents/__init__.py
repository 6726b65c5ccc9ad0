"""Stable-Baselines3 algorithms, with their learning rules, replay and networks. Knows nothing of games."""

from importlib import import_module
from typing import Any

_MODULES = {
    "DQN": "dqn",
    "QRDQN": "qrdqn",
    "LambdaDQN": "lambda_dqn",
    "PQN": "pqn",
    "PPO": "actor_critic",
    "A2C": "actor_critic",
    **dict.fromkeys(("TRPO", "RecurrentPPO", "MaskablePPO"), "actor_critic"),
    **dict.fromkeys(("SAC", "TD3", "TQC", "CrossQ"), "continuous"),
    "RandomAgent": "random_agent",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that settings can be checked without importing torch.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

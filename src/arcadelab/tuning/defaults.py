"""Each agent's default space: six settings, so that an equal budget is an equal effort."""

from typing import Any

from arcadelab.agents import settings


def _log(low: float, high: float) -> dict[str, Any]:
    return {"low": low, "high": high, "log": True}


_EVERY_AGENT = {"learning_rate": _log(1e-4, 1e-2), "gamma": [0.95, 0.97, 0.98, 0.99, 0.995]}
_EXPLORATION = {"exploration_fraction": _log(0.03, 0.5)}
_REPLAY = {"batch_size": [64, 128, 256, 512], "n_steps": [1, 3, 5, 10], "target_update_interval": _log(250, 50_000)}
_PASSES = {"batch_size": [64, 128, 256, 512, 1024], "n_epochs": [1, 2, 3, 4, 8]}
_ACTOR_CRITIC = {"gae_lambda": {"low": 0.5, "high": 1.0}, "ent_coef": [0.0, 0.005, 0.01, 0.02, 0.03, 0.05]}

_SPACES: dict[type, dict[str, Any]] = {
    settings.LearnerSettings: _EVERY_AGENT,
    settings.DQNSettings: _EVERY_AGENT | _REPLAY | _EXPLORATION,
    settings.QRDQNSettings: _EVERY_AGENT | _REPLAY | _EXPLORATION,
    settings.PQNSettings: _EVERY_AGENT | _PASSES | {"q_lambda": {"low": 0.3, "high": 0.95}} | _EXPLORATION,
    settings.PPOSettings: _EVERY_AGENT | _PASSES | _ACTOR_CRITIC,
    settings.A2CSettings: _EVERY_AGENT | {"n_steps": [4, 8, 16, 32], "vf_coef": _log(0.1, 1.0)} | _ACTOR_CRITIC,
}


def default_space(agent: settings.AgentSettings) -> dict[str, Any]:
    """A new agent gets that of its nearest base."""
    return next(_SPACES[base] for base in type(agent).__mro__ if base in _SPACES)

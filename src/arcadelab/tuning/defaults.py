"""Each agent's default space: six settings, so that an equal budget is an equal effort."""

from pkgutil import resolve_name
from typing import Any

from arcadelab.agents import q_settings, rollout_settings, settings, stock_settings
from arcadelab.agents.registry import AGENTS, relative_of


def _log(low: float, high: float) -> dict[str, Any]:
    return {"low": low, "high": high, "log": True}


_EVERY_AGENT = {"learning_rate": _log(1e-4, 1e-2), "gamma": [0.95, 0.97, 0.98, 0.99, 0.995]}
_EXPLORATION = {"exploration_fraction": _log(0.03, 0.5)}
_REPLAY = {"batch_size": [64, 128, 256, 512], "n_steps": [1, 3, 5, 10], "target_update_interval": _log(250, 50_000)}
_BLOCKS = {"q_lambda": [0.5, 0.7, 0.8, 0.9, 0.95], "action_gap": [0, 0.3, 0.6], "weight_decay": [0, 0.03, 0.1, 0.3]}
_PASSES = {"batch_size": [64, 128, 256, 512, 1024], "n_epochs": [1, 2, 3, 4, 8]}
_ACTOR_CRITIC = {"gae_lambda": {"low": 0.5, "high": 1.0}, "ent_coef": [0.0, 0.005, 0.01, 0.02, 0.03, 0.05]}
_CONTINUOUS = {"learning_rate": _log(1e-4, 3e-3), "batch_size": [64, 128, 256, 512], "n_steps": [1, 3, 5]}
_TARGETS = {"tau": [0.002, 0.005, 0.01, 0.02, 0.05]}
_ENTROPY = {"ent_coef": ["auto", 0.01, 0.05, 0.2]}
_TRUST_REGION = {"target_kl": _log(0.002, 0.05), "n_critic_updates": [5, 10, 20], "n_steps": [32, 64, 128, 256, 512]}

_SPACES: dict[type, dict[str, Any]] = {
    settings.LearnerSettings: _EVERY_AGENT,
    q_settings.DQNSettings: _EVERY_AGENT | _REPLAY | _EXPLORATION,
    q_settings.QRDQNSettings: _EVERY_AGENT | _REPLAY | _EXPLORATION,
    q_settings.LambdaDQNSettings: _EVERY_AGENT | _BLOCKS | _EXPLORATION,
    q_settings.PQNSettings: _EVERY_AGENT | _PASSES | {"q_lambda": {"low": 0.3, "high": 0.95}} | _EXPLORATION,
    rollout_settings.PPOSettings: _EVERY_AGENT | _PASSES | _ACTOR_CRITIC,
    rollout_settings.A2CSettings: _EVERY_AGENT | {"n_steps": [4, 8, 16, 32], "vf_coef": _log(0.1, 1.0)} | _ACTOR_CRITIC,
    stock_settings.TRPOSettings: _EVERY_AGENT | _TRUST_REGION | {"gae_lambda": _ACTOR_CRITIC["gae_lambda"]},
    stock_settings.SACSettings: _EVERY_AGENT | _CONTINUOUS | _TARGETS | _ENTROPY,
    stock_settings.TD3Settings: _EVERY_AGENT | _CONTINUOUS | _TARGETS | {"noise_std": _log(0.05, 0.5)},
    stock_settings.CrossQSettings: _EVERY_AGENT | _CONTINUOUS | _ENTROPY | {"policy_delay": [1, 2, 3, 5]},
}


def default_space(agent: settings.AgentSettings) -> dict[str, Any]:
    """A class that the study names gets that of the agent it is related to, as far as it takes those arguments."""
    if isinstance(agent, q_settings.DQNSettings) and agent.noisy:
        return _EVERY_AGENT | _REPLAY | {"noisy_sigma": _log(0.05, 1.0)}
    if not isinstance(agent, stock_settings.ClassSettings):
        return _space_of(type(agent))
    relative = relative_of(resolve_name(agent.class_name))
    space = _space_of(AGENTS[relative].settings) if relative else _EVERY_AGENT
    own = {key: values for key, values in space.items() if key in type(agent).model_fields}
    return {f"agent.kwargs.{key}": values for key, values in space.items() if agent.takes(key)} | own


def _space_of(kind: type) -> dict[str, Any]:
    return next(_SPACES[base] for base in kind.__mro__ if base in _SPACES)

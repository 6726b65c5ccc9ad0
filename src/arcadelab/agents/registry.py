"""Agent name -> settings class, and the switches that the name stands for."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, NamedTuple

from arcadelab.agents import q_settings, rollout_settings, settings, stock_settings
from arcadelab.agents.classes import is_harmless, references_in


class AgentKind(NamedTuple):
    settings: type[settings.AgentSettings]
    switches: dict[str, Any]
    description: str


AGENTS = {
    "random": AgentKind(settings.RandomSettings, {}, "Uniformly random actions: the baseline"),
    "dqn": AgentKind(q_settings.DQNSettings, {}, "Deep Q-learning with replay and a target network"),
    "ddqn": AgentKind(q_settings.DQNSettings, {"double": True}, "Double DQN"),
    "dueling-ddqn": AgentKind(
        q_settings.DQNSettings, {"double": True, "dueling": True}, "Double DQN with a dueling head"
    ),
    "per-ddqn": AgentKind(
        q_settings.DQNSettings, {"double": True, "prioritized": True}, "Double DQN, prioritized replay"
    ),
    "rainbow": AgentKind(
        q_settings.DQNSettings,
        dict.fromkeys(("double", "dueling", "prioritized", "categorical", "noisy"), True),
        "DQN with all of its switches: also a categorical head and noisy layers",
    ),
    "qrdqn": AgentKind(q_settings.QRDQNSettings, {}, "Quantile regression DQN"),
    "lambda-dqn": AgentKind(q_settings.LambdaDQNSettings, {}, "Q(lambda) on blocks from a replay: best on images"),
    "pqn": AgentKind(q_settings.PQNSettings, {}, "Q(lambda) on parallel games, with no replay and no target network"),
    "ppo": AgentKind(rollout_settings.PPOSettings, {}, "Proximal policy optimization"),
    "a2c": AgentKind(rollout_settings.A2CSettings, {}, "Advantage actor-critic"),
    "trpo": AgentKind(stock_settings.TRPOSettings, {}, "Trust region policy optimization"),
    "recurrent-ppo": AgentKind(stock_settings.RecurrentPPOSettings, {}, "PPO with an LSTM, for games that need memory"),
    "maskable-ppo": AgentKind(stock_settings.MaskablePPOSettings, {}, "PPO that plays only legal moves"),
    "sac": AgentKind(stock_settings.SACSettings, {}, "Soft actor-critic, for continuous actions"),
    "td3": AgentKind(stock_settings.TD3Settings, {}, "Twin delayed DDPG, for continuous actions"),
    "tqc": AgentKind(stock_settings.TQCSettings, {}, "SAC with truncated quantile critics"),
    "crossq": AgentKind(stock_settings.CrossQSettings, {}, "SAC with batch normalization and no target network"),
}


def _nearest(kind: type, attribute: str) -> str | None:
    # Reversed, so that `dqn` stands for its class and not `per-ddqn`.
    paths = {name: getattr(agent.settings, attribute) for name, agent in reversed(AGENTS.items())}
    names = {resolve_name(path): name for name, path in paths.items() if path}
    return next((names[base] for base in kind.__mro__ if base in names), None)


def parent_of(kind: Any) -> str | None:
    """The agent whose class this one extends, and whose settings it therefore has."""
    name = _nearest(kind, "algorithm") if isinstance(kind, type) else None
    return None if name == "random" else name


def relative_of(kind: type) -> str | None:
    """The agent with the same SB3 class behind it."""
    return _nearest(kind, "stock")


def settings_for(kind: str, agent_class: str | None = None) -> type[settings.AgentSettings]:
    """`kind` is an agent's name, or `module:Class`, which is imported."""
    if kind in AGENTS:
        return stock_settings.ClassSettings if agent_class else AGENTS[kind].settings
    from stable_baselines3.common.base_class import BaseAlgorithm

    found = resolve_name(kind)
    if parent := parent_of(found):
        return AGENTS[parent].settings
    is_algorithm = isinstance(found, type) and issubclass(found, BaseAlgorithm)
    return stock_settings.ClassSettings if is_algorithm else stock_settings.RuleSettings


def code_to_trust(kind: str, stored: Mapping[str, Any]) -> list[str]:
    """What a stored agent would import, beyond SB3's algorithms and torch's layers. Finding it imports nothing."""
    values = {str(key).strip().casefold(): value for key, value in stored.items()}  # as the settings will read them
    classes = [None if kind in AGENTS else kind, values.get("agent_class")]
    classes += [values["network"]] if ":" in str(values.get("network")) else []
    return [name for name in (*map(str, filter(None, classes)), *references_in(values)) if not is_harmless(name)]

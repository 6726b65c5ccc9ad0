"""Agent name -> settings class, and the switches that the name stands for."""

from typing import Any

from arcadelab.agents import settings

AGENTS: dict[str, tuple[type[settings.AgentSettings], dict[str, Any]]] = {
    "random": (settings.RandomSettings, {}),
    "dqn": (settings.DQNSettings, {}),
    "ddqn": (settings.DQNSettings, {"double": True}),
    "dueling-ddqn": (settings.DQNSettings, {"double": True, "dueling": True}),
    "per-ddqn": (settings.DQNSettings, {"double": True, "prioritized": True}),
    "qrdqn": (settings.QRDQNSettings, {}),
    "pqn": (settings.PQNSettings, {}),
    "ppo": (settings.PPOSettings, {}),
    "a2c": (settings.A2CSettings, {}),
}

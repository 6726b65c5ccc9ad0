"""Agent name -> settings class, and the switches that the name stands for."""

from typing import Any, NamedTuple

from arcadelab.agents import settings


class Agent(NamedTuple):
    settings: type[settings.AgentSettings]
    switches: dict[str, Any]
    description: str


AGENTS = {
    "random": Agent(settings.RandomSettings, {}, "Uniformly random actions: the baseline"),
    "dqn": Agent(settings.DQNSettings, {}, "Deep Q-learning with replay and a target network"),
    "ddqn": Agent(settings.DQNSettings, {"double": True}, "Double DQN"),
    "dueling-ddqn": Agent(settings.DQNSettings, {"double": True, "dueling": True}, "Double DQN with a dueling head"),
    "per-ddqn": Agent(settings.DQNSettings, {"double": True, "prioritized": True}, "Double DQN, prioritized replay"),
    "qrdqn": Agent(settings.QRDQNSettings, {}, "Quantile regression DQN"),
    "pqn": Agent(settings.PQNSettings, {}, "Q(lambda) on parallel games, with no replay and no target network"),
    "ppo": Agent(settings.PPOSettings, {}, "Proximal policy optimization"),
    "a2c": Agent(settings.A2CSettings, {}, "Advantage actor-critic"),
}

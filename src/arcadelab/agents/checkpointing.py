"""Whether a checkpoint holds all that an agent's future depends on. If not, a stopped run starts again."""

import pickle
from typing import Any

from torch import nn

from arcadelab.agents.classes import is_from_a_library
from arcadelab.agents.resumable import Resumable

_OF_EVERY_MODULE = set(vars(nn.Module()))
_HELPERS = ("policy", "replay_buffer", "rollout_buffer", "action_noise")


class StateWatch:
    """It is made right after the agent, as a resumed run would find it."""

    def __init__(self, agent: Any) -> None:
        self._agent = agent
        self._at_the_start = _beside_the_weights(agent)

    def is_all_saved(self) -> bool:
        agent = self._agent
        if not (isinstance(agent, Resumable) and agent.can_be_saved()):
            return False
        # A class of the user's may keep state anywhere, so it has to say that it does not.
        written = [base for base in type(agent).__mro__ if not is_from_a_library(base)]
        if written and "checkpointed" not in vars(written[0]):
            return False
        helpers = [getattr(agent, name, None) for name in _HELPERS] + list(agent.optimizers().values())
        if not all(is_from_a_library(type(each)) for each in helpers):
            return False
        return self._at_the_start is not None and _beside_the_weights(agent) == self._at_the_start


def _beside_the_weights(agent: Any) -> bytes | None:
    """What the user's layers hold outside their `state_dict`, or None if that cannot be told."""
    policy = getattr(agent, "policy", None)
    layers = [each for each in policy.modules() if not is_from_a_library(type(each))] if policy else []
    try:
        held = [[value for name, value in vars(each).items() if name not in _OF_EVERY_MODULE] for each in layers]
        return pickle.dumps(held)
    except Exception:
        return None

"""sb3-contrib's QR-DQN, with our replay and exploration."""

from typing import Any, ClassVar

import sb3_contrib
from sb3_contrib.qrdqn.policies import CnnPolicy, MultiInputPolicy
from stable_baselines3.common.policies import BasePolicy

from arcadelab.agents.off_policy import ReplayLearner
from arcadelab.agents.policies import QuantilePolicy


class CnnQuantilePolicy(CnnPolicy, QuantilePolicy):
    pass


class MultiInputQuantilePolicy(MultiInputPolicy, QuantilePolicy):
    pass


class QRDQN(ReplayLearner, sb3_contrib.QRDQN):
    policy_aliases: ClassVar[dict[str, type[BasePolicy]]] = {
        "MlpPolicy": QuantilePolicy,
        "CnnPolicy": CnnQuantilePolicy,
        "MultiInputPolicy": MultiInputQuantilePolicy,
    }

    def __init__(self, policy: Any, env: Any, *args: Any, n_quantiles: int | None = None, **kwargs: Any) -> None:
        policy_kwargs = dict(kwargs.pop("policy_kwargs", None) or {})  # a copy, since QRDQN writes into it
        if n_quantiles is not None:
            policy_kwargs["n_quantiles"] = n_quantiles
        super().__init__(policy, env, *args, policy_kwargs=policy_kwargs, **kwargs)

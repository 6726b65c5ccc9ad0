"""What an algorithm logs, kept until the run writes its next row."""

from numbers import Real

import numpy as np
import torch
from stable_baselines3.common.logger import Logger

_KEPT_BY_THE_RUN = ("time/", "rollout/success_rate", "rollout/ep_rew_mean", "rollout/ep_len_mean")


class AgentLog(Logger):
    def __init__(self) -> None:
        super().__init__(None, [])

    def dump(self, step: int = 0) -> None:
        """SB3's would forget every value."""

    def numbers(self) -> dict[str, float]:
        """Without the texts, pictures and histograms."""
        values = self.name_to_value.items()
        return {
            key: float(value) for key, value in values if _is_number(value) and not key.startswith(_KEPT_BY_THE_RUN)
        }


def _is_number(value: object) -> bool:
    return isinstance(value, Real | np.bool_) or (isinstance(value, np.ndarray | torch.Tensor) and value.ndim == 0)

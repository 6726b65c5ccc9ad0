"""What an agent's settings call for, in plain values. Imports no torch, so that a plan can read them."""

from typing import Any, NamedTuple


class Network(NamedTuple):
    body: str  # a name of ours, or `module:Class`
    body_arguments: dict[str, Any]
    head_arguments: dict[str, Any]
    adam_options: dict[str, Any] | None  # None leaves the optimizer to the algorithm


class Footprint(NamedTuple):
    """What decides an agent's memory. Sizes count transitions."""

    widths: tuple[int, ...] = ()  # of the dense layers
    batch: int = 0
    rollout: int = 0
    replay: int = 0
    has_priorities: bool = False
    has_plain_replay: bool = False  # SB3's, which holds each observation twice and compresses none

    @property
    def keys_to_lower(self) -> str:
        return "buffer_size or batch_size" if self.replay else "n_steps or n_envs"

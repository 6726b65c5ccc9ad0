"""What it takes to play a game again from its start: its seed, its actions and the global random streams."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
from gymnasium import spaces

MOST_BYTES = 2**23  # of one game's actions: a million discrete ones


def global_streams() -> dict[str, Any]:
    return {"python": random.getstate(), "numpy": np.random.get_state(legacy=False)}


def restore_global_streams(streams: dict[str, Any]) -> None:
    version, words, spare = streams["python"]
    random.setstate((version, tuple(words), spare))
    np.random.set_state(streams["numpy"])


@contextmanager
def borrowed_global_streams() -> Iterator[None]:
    """Whatever is seeded or drawn inside leaves no trace outside."""
    outside = global_streams()
    torch = sys.modules.get("torch")
    try:
        with torch.random.fork_rng(devices=[]) if torch else nullcontext():
            yield
    finally:
        restore_global_streams(outside)


class History:
    def __init__(self, seed: int, action_space: spaces.Space[Any]) -> None:
        self._seed, self._streams, self._dtype = seed, global_streams(), action_space.dtype
        # None once they are given up, so that an endless game takes bounded memory.
        self._actions = None if action_space.shape is None else bytearray()

    def add(self, action: Any) -> None:
        if self._actions is not None:
            self._actions += np.asarray(action, self._dtype).tobytes()
            if len(self._actions) > MOST_BYTES:
                self._actions = None

    def state_dict(self) -> dict[str, Any] | None:
        if self._actions is None:
            return None
        return {
            "seed": self._seed,
            "streams": self._streams,
            "actions": np.frombuffer(bytes(self._actions), self._dtype),
        }

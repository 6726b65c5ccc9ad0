"""The three separate seed streams of a run, and the global random streams that libraries draw on."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

_STREAMS = ("training", "validation", "test")


def game_seeds(run_seed: int, phase: str, count: int) -> list[int]:
    """They depend on the run's seed alone, so every agent meets the same games, and more games only add to them."""
    sequences = (np.random.SeedSequence(run_seed, spawn_key=(_STREAMS.index(phase), game)) for game in range(count))
    return [int(sequence.generate_state(1, np.uint64)[0] >> 1) for sequence in sequences]


def training_seed(run_seed: int) -> int:
    return game_seeds(run_seed, "training", 1)[0] % 2**32


def seed_globals(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    torch.manual_seed(seed)


def global_streams() -> dict[str, Any]:
    return {
        "python": random.getstate(),
        "numpy": np.random.get_state(legacy=False),
        "torch": torch.get_rng_state().numpy(),
        "cuda": torch.cuda.get_rng_state().numpy() if torch.cuda.is_initialized() else None,
    }


def restore_global_streams(state: dict[str, Any]) -> None:
    version, words, spare = state["python"]
    random.setstate((version, tuple(words), spare))
    np.random.set_state(state["numpy"])
    torch.set_rng_state(torch.tensor(state["torch"]))
    if state["cuda"] is not None and torch.cuda.is_initialized():
        torch.cuda.set_rng_state(torch.tensor(state["cuda"]))


@contextmanager
def own_global_streams(seed: int) -> Iterator[None]:
    """Whatever is drawn inside follows from the seed, and leaves no trace outside."""
    outside = global_streams()
    seed_globals(seed)
    try:
        yield
    finally:
        restore_global_streams(outside)

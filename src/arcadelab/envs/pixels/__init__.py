"""The one preprocessing pipeline of every pixel game."""

from importlib import import_module
from typing import Any

__all__ = ["PixelPipeline"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that reading a game's settings does not load numba.
    if name in __all__:
        return getattr(import_module("arcadelab.envs.pixels.wrapper"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

"""Deep RL studies on an ordinary computer. Importing this package registers its games with Gymnasium."""

from importlib import import_module
from typing import Any

from gymnasium import register

from arcadelab.machine.caches import provide_cache_folders

__all__ = ["InputError", "compare", "load_policy", "load_results", "run_study"]

provide_cache_folders()

for _title, _game in {
    "SpaceSurvival": "space-survival",
    "SpaceSurvivalPixels": "space-survival-pixels",
    "Frogger": "frogger",
    "Mario": "mario",
    "FlappyBird": "flappy-bird",
}.items():
    register(f"arcadelab/{_title}-v0", "arcadelab.envs.gym_env:GameEnv", kwargs={"game": _game})


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `import arcadelab` stays quick.
    if name == "__version__":
        return import_module("importlib.metadata").version("arcadelab")
    if name == "compare":
        return import_module("arcadelab.comparing").compare
    if name in __all__:
        return getattr(import_module("arcadelab.api"), name)
    raise AttributeError(f"module 'arcadelab' has no attribute {name!r}")

"""Using a finished run. It may be a stranger's, so nothing in it is unpickled, and nothing it names is imported."""

import io
import pickle
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces

from arcadelab.agents.build import build_policy
from arcadelab.agents.registry import AGENTS
from arcadelab.agents.task import Task
from arcadelab.envs.outside.observations import network_observation, network_space
from arcadelab.envs.registry import settings_class
from arcadelab.envs.settings import GameSettings
from arcadelab.errors import InputError
from arcadelab.results.files import MODEL, RECORD
from arcadelab.results.model import read_weights
from arcadelab.results.record import read_record
from arcadelab.study.game_entries import allow_project_imports
from arcadelab.study.layers import Layers
from arcadelab.study.library import find_run
from arcadelab.study.schema import Evaluation
from arcadelab.training.evaluation import Evaluator
from arcadelab.training.seeds import game_seeds
from arcadelab.training.stored_spaces import space_from_json


class StoredRun:
    def __init__(self, folder: str | Path) -> None:
        self.folder = find_run(folder)
        self.record = read_record(self.folder)
        self.kind: str = self.record.game.kind
        self.protocol = self._section("evaluation").validate(Evaluation)
        weights = read_weights(self.folder)
        stored = self.record.policy
        try:
            settings = self._section("agent").validate(AGENTS[self.record.agent.kind].settings)
            self.raw_space, actions = (space_from_json(stored[key]) for key in ("observation_space", "action_space"))
            self.first_action = int(stored["first_action"])
            self.scale_images = bool(self.record.game.settings.get("scale_images"))
            observations: Any = network_space(self.raw_space, scale_images=self.scale_images)
            self.policy = build_policy(settings, Task(observations, actions, stored["layout"]))
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{self.folder / RECORD}: policy: cannot be rebuilt ({error!r}). Restore it.") from None
        try:
            self.policy.load_state_dict(torch.load(io.BytesIO(weights), map_location="cpu", weights_only=True))
        except (pickle.UnpicklingError, RuntimeError, TypeError, EOFError):
            raise InputError(f"{self.folder / MODEL}: holds no plain weights for this run. Restore it.") from None
        self.policy.set_training_mode(False)

    def _section(self, side: str) -> Layers:
        values = {key: value for key, value in self.record.model_dump()[side].items() if key not in ("name", side)}
        return Layers(f"{self.folder / RECORD}: {side}", values)

    def game(self, trust: bool) -> GameSettings:
        module, names_a_module, _ = self.kind.partition(":")
        if not trust and (names_a_module or self.record.game.settings.get("kwargs")):
            risk = f"imports the module {module!r}" if names_a_module else "passes its kwargs to the environment"
            raise InputError(f"{self.folder / RECORD}: game: playing it {risk}. Add --trust if you know it to be safe.")
        if names_a_module:
            allow_project_imports()
        return self._section("game").validate(settings_class(self.kind, pixels="pixels" in self.record.game.settings))

    def evaluate(self, episodes: int | None = None, *, trust: bool = False) -> list[dict[str, Any]]:
        """A row per test game. By default these are the games of the run's reported score."""
        seeds = game_seeds(self.record.seed, "test", episodes or self.protocol.test_episodes)
        gamma = self.record.agent.settings.get("gamma", 1.0)
        with closing(Evaluator(self.kind, self.game(trust), self.protocol, gamma)) as evaluator:
            return [game.row for game in evaluator.play(self.policy, seeds)]


class RawPolicy:
    """An SB3 policy for a game whose observations or actions had to be reshaped for the network."""

    def __init__(self, run: StoredRun) -> None:
        self.policy, self.observation_space, self._first_action = run.policy, run.raw_space, run.first_action
        self._for_network = partial(network_observation, run.raw_space, scale_images=run.scale_images)

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = False
    ) -> tuple[np.ndarray, Any]:
        space = self.observation_space
        count = _batch_size(space, observation)
        if count is None:
            inputs = self._for_network(observation)
        else:
            inputs = np.stack([self._for_network(_row(space, observation, row)) for row in range(count)])
        actions, state = self.policy.predict(inputs, state, episode_start, deterministic)
        return actions + self._first_action, state


def _batch_size(space: spaces.Space[Any], observation: Any) -> int | None:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        first: Any = next(iter(space.keys())) if isinstance(space, spaces.Dict) else 0
        return _batch_size(space[first], observation[first])
    return len(observation) if np.ndim(observation) > len(space.shape or ()) else None


def _row(space: spaces.Space[Any], batch: Any, row: int) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: _row(part, batch[key], row) for key, part in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(_row(part, each, row) for part, each in zip(space, batch, strict=True))
    return batch[row]


def load_policy(run_dir: str | Path) -> Any:
    run = StoredRun(run_dir)
    return run.policy if run.raw_space == run.policy.observation_space and not run.first_action else RawPolicy(run)

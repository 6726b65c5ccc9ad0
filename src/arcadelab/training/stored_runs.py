"""Using a finished run. It may be a stranger's, so nothing in it is unpickled, and nothing it names is imported."""

import io
import pickle
from collections.abc import Sequence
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
from arcadelab.errors import InputError
from arcadelab.results.files import MODEL, RECORD
from arcadelab.results.identity import in_words
from arcadelab.results.model import read_weights
from arcadelab.results.privacy import leaves
from arcadelab.results.record import GameRecord, read_record
from arcadelab.settings import as_given
from arcadelab.study.game_entries import allow_project_imports
from arcadelab.study.job import Game
from arcadelab.study.layers import Layers
from arcadelab.study.library import find_run
from arcadelab.study.schema import Evaluation
from arcadelab.study.sources import edits_since
from arcadelab.study.supplied import with_supplied
from arcadelab.training.evaluation import Evaluator
from arcadelab.training.seeds import game_seeds
from arcadelab.training.stored_spaces import space_from_json


class StoredRun:
    def __init__(self, folder: str | Path) -> None:
        self.folder = find_run(folder)
        self.record = read_record(self.folder)
        self.protocol = self._layers("evaluation", self.record.evaluation).validate(Evaluation)
        weights = read_weights(self.folder)
        stored = self.record.policy
        try:
            agent = self.record.agent
            settings = self._layers("agent", agent.settings).validate(AGENTS[agent.kind].settings)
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

    def _layers(self, side: str, values: dict[str, Any]) -> Layers:
        return Layers(f"{self.folder / RECORD}: {side}", values)

    @property
    def gamma(self) -> float:
        return float(self.record.agent.settings.get("gamma", 1.0))

    @property
    def is_noisy(self) -> bool:
        return self.record.acting == "noisy"

    def game(self, *, trust: bool = False, supplied: Sequence[str] = (), harmless_edit: bool = False) -> Game:
        """`supplied` are `--set` texts, for the values that a shared run lacks."""
        stored, path = self.record.game, self.folder / RECORD
        if risk := _risk_of(stored):
            if not trust:
                raise InputError(f"{path}: game: playing it {risk}. Add --trust if you know it to be safe.")
            allow_project_imports()
        values = as_given(with_supplied(stored.settings, supplied, f"{path}: game"))
        settings = self._layers("game", values).validate(settings_class(stored.kind, pixels="pixels" in values))
        if not harmless_edit and (edits := edits_since(self.record, settings)):
            raise InputError(
                f"{path}: since this run was trained, {in_words(edits)}. Run its study again with --retrain, "
                "or add --harmless-edit to play it all the same."
            )
        return Game(stored.name, stored.kind, settings)

    def evaluate(self, episodes: int | None = None, game: Game | None = None) -> list[dict[str, Any]]:
        """A row per test game. By default these are the games of the run's reported score."""
        seeds = game_seeds(self.record.seed, "test", episodes or self.protocol.test_episodes)
        with closing(Evaluator(game or self.game(), self.protocol, self.gamma)) as evaluator:
            return [played.row for played in evaluator.play(self.policy, seeds, noisy=self.is_noisy)]


def _risk_of(game: GameRecord) -> str | None:
    """What playing it would do that a stranger's run must not do unasked."""
    module, names_a_module, _ = game.kind.partition(":")
    named = {key: game.settings[key] for key in ("imports", "wrappers") if game.settings.get(key)}
    if names := [repr(name) for key, name in leaves(named, "") if "kwargs" not in key.split(".")]:
        return f"runs the code of {', '.join([repr(module)] * bool(names_a_module) + names):.300}"
    if names_a_module:
        return f"imports the module {module!r}"
    return "passes its kwargs to the environment" if named or game.settings.get("kwargs") else None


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

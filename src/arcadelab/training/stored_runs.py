"""Using a finished run. It may be a stranger's, so without trust nothing in it is unpickled or imported."""

import pickle
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from arcadelab.agents.build import build_without_a_game
from arcadelab.agents.hand_written import Rule
from arcadelab.agents.players import has_own_predict, player_of
from arcadelab.agents.registry import code_to_trust, settings_for
from arcadelab.agents.task import Task
from arcadelab.agents.weights import restore
from arcadelab.envs.outside.observations import network_observation, network_space
from arcadelab.envs.registry import settings_class
from arcadelab.errors import InputError
from arcadelab.results.files import MODEL, RECORD
from arcadelab.results.identity import Change, in_words
from arcadelab.results.model import read_members
from arcadelab.results.privacy import leaves
from arcadelab.results.record import GameRecord, read_record
from arcadelab.settings import as_given
from arcadelab.study.agent_sources import agent_edits_since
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
    def __init__(
        self, folder: str | Path, *, trust: bool = False, supplied: Sequence[str] = (), harmless_edit: bool = False
    ) -> None:
        """The arguments are those of `game`, for the agent."""
        self.folder = find_run(folder)
        self.record = read_record(self.folder)
        self.protocol = self._layers("evaluation", self.record.evaluation).validate(Evaluation)
        members = read_members(self.folder)
        values = self._agent_values(trust, supplied, harmless_edit)
        stored = self.record.policy
        try:
            model = settings_for(self.record.agent.kind, values.get("agent_class"))
            settings = self._layers("agent", values).validate(model)
            self.raw_space, actions = (space_from_json(stored[key]) for key in ("observation_space", "action_space"))
            self.first_action = int(stored["first_action"])
            self.scale_images = bool(self.record.game.settings.get("scale_images", True))
            observations: Any = network_space(self.raw_space, scale_images=self.scale_images)
            layouts = stored["layout"], stored.get("channels_per_frame")
            task = Task(observations, actions, *layouts, self.raw_space, self.scale_images, self.first_action)
            self.agent = build_without_a_game(settings, task)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{self.folder / RECORD}: policy: cannot be rebuilt ({error!r}). Restore it.") from None
        try:
            if settings.learns:
                restore(self.agent, members, with_attributes=trust and has_own_predict(self.agent))
        except (pickle.UnpicklingError, RuntimeError, TypeError, EOFError, KeyError, ValueError, AttributeError):
            raise InputError(f"{self.folder / MODEL}: holds no plain weights for this run. Restore it.") from None
        self.player = player_of(self.agent, settings)

    def _agent_values(self, trust: bool, supplied: Sequence[str], harmless_edit: bool) -> dict[str, Any]:
        agent, path = self.record.agent, self.folder / RECORD
        if not trust and (code := code_to_trust(agent.kind, as_given(agent.settings))):
            raise InputError(
                f"{path}: agent: playing it imports {code[0]!r}. Add --trust, or trust=True, if you know it to be safe."
            )
        own = [text for text in supplied if _is_for_the_agent(text)]
        values: dict[str, Any] = agent.settings | ({"agent_class": agent.kind} if ":" in agent.kind else {})
        values = with_supplied(values, own, f"{path}: agent", "agent")
        if trust:
            allow_project_imports()
            if not harmless_edit:
                self._refuse(agent_edits_since(self.record, values))
        given: dict[str, Any] = as_given(values)
        return given

    def _refuse(self, edits: list[Change]) -> None:
        if edits:
            raise InputError(
                f"{self.folder / RECORD}: since this run was trained, {in_words(edits)}. Run its study again with "
                "--retrain, or add --harmless-edit to play it all the same."
            )

    def _layers(self, side: str, values: dict[str, Any]) -> Layers:
        return Layers(f"{self.folder / RECORD}: {side}", values)

    @property
    def gamma(self) -> float:
        return float(getattr(self.agent, "gamma", 1.0))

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
        own = [text for text in supplied if not _is_for_the_agent(text)]
        values = as_given(with_supplied(stored.settings, own, f"{path}: game"))
        settings = self._layers("game", values).validate(settings_class(stored.kind, pixels="pixels" in values))
        if not harmless_edit:
            self._refuse(edits_since(self.record, settings))
        return Game(stored.name, stored.kind, settings)

    def evaluate(self, episodes: int | None = None, game: Game | None = None) -> list[dict[str, Any]]:
        """A row per test game. By default these are the games of the run's reported score."""
        seeds = game_seeds(self.record.seed, "test", episodes or self.protocol.test_episodes)
        with closing(Evaluator(game or self.game(), self.protocol, self.gamma)) as evaluator:
            return [played.row for played in evaluator.play(self.player, seeds, noisy=self.is_noisy)]


def _is_for_the_agent(text: str) -> bool:
    return text.strip().casefold().startswith("agent.")


def _risk_of(game: GameRecord) -> str | None:
    """What playing it would do that a stranger's run must not do unasked."""
    module, names_a_module, _ = game.kind.partition(":")
    given = {key.strip().casefold(): value for key, value in game.settings.items() if value}  # as settings read them
    if named := [given[key] for key in ("imports", "wrappers") if key in given]:
        names = [repr(name) for key, name in leaves(named, "") if "kwargs" not in key.split(".")]
        return f"runs the code of {', '.join([repr(module), *names] if names_a_module else names):.300}"
    if names_a_module:
        return f"imports the module {module!r}"
    return "passes its kwargs to the environment" if "kwargs" in given else None


class RawPolicy:
    """An SB3 policy for a game whose observations or actions had to be reshaped or normalized for the network."""

    def __init__(self, run: StoredRun, policy: Any) -> None:
        self.policy, self.observation_space, self._first_action = policy, run.raw_space, run.first_action
        self._statistics = run.agent.get_vec_normalize_env()
        self._for_network = partial(network_observation, run.raw_space, scale_images=run.scale_images)

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = False, **masks: Any
    ) -> tuple[np.ndarray, Any]:
        space = self.observation_space
        count = _batch_size(space, observation)
        if count is None:
            inputs = self._for_network(observation)
        else:
            inputs = np.stack([self._for_network(_row(space, observation, row)) for row in range(count)])
        if self._statistics:
            inputs = self._statistics.normalize_obs(inputs)
        actions, state = self.policy.predict(inputs, state, episode_start, deterministic, **masks)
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


def load_policy(run_dir: str | Path, *, trust: bool = False, harmless_edit: bool = False) -> Any:
    run = StoredRun(run_dir, trust=trust, harmless_edit=harmless_edit)
    if isinstance(run.agent, Rule):
        return run.agent.instance()
    policy = run.agent if has_own_predict(run.agent) else run.agent.policy
    is_as_given = run.raw_space == policy.observation_space and not run.first_action
    return policy if is_as_given and not run.agent.get_vec_normalize_env() else RawPolicy(run, policy)

"""A baseline that does not learn: any class with a `predict` method."""

import inspect
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import spaces

from arcadelab.agents.classes import as_arguments, parameters_of
from arcadelab.agents.parts import as_the_game_gave_it, parts_of
from arcadelab.agents.players import Choice, Player
from arcadelab.agents.task import Task
from arcadelab.errors import InputError


class Rule(Player):
    """Each game gets a new instance, which sees and answers in the environment's own terms."""

    def __init__(self, kind: Any, kwargs: dict[str, Any], task: Task) -> None:
        super().__init__(deepcopy(task.action_space))
        self._kind, self._kwargs, self._task = kind, kwargs, task
        self._raw_space = task.observation_space if task.raw_space is None else task.raw_space
        self._parts = parts_of(self._raw_space, scale_images=task.scale_images)
        self._options = inspect.signature(kind.predict).parameters.keys()
        self.uses_masks = "action_masks" in self._options
        self._games: dict[int, tuple[Any, Any]] = {}  # by slot: the instance and its state
        self._takes_batches: bool | None = None

    def instance(self) -> Any:
        if not isinstance(self._kind, type):
            return deepcopy(self._kind)
        actions = self.action_space
        if self._task.first_action:
            actions = spaces.Discrete(spaces.flatdim(actions), start=self._task.first_action, seed=actions.np_random)
        offered = {"observation_space": self._raw_space, "action_space": actions}
        wanted = {name: space for name, space in offered.items() if name in parameters_of(self._kind)}
        return self._kind(**wanted, **as_arguments(self._kwargs, self._kind))

    def begin(self, slot: int) -> None:
        self._games.pop(slot, None)

    def choose(self, observations: np.ndarray, slots: list[int], masks: np.ndarray | None, noisy: bool) -> Choice:
        actions = []
        for row, slot in enumerate(slots):
            seen = as_the_game_gave_it(self._raw_space, self._parts, observations[row])
            mask = None if masks is None else masks[row]
            if self._takes_batches is None:
                self._takes_batches = self._needs_a_batch(seen, mask)
            is_new = slot not in self._games
            rule, state = (self.instance(), None) if is_new else self._games[slot]
            action, state = self._ask(rule, seen, state, is_new, mask, self._takes_batches)
            self._games[slot] = rule, state
            actions.append(action)
        return np.array(actions), np.full(len(slots), np.nan)

    def _needs_a_batch(self, seen: Any, mask: np.ndarray | None) -> bool:
        """SB3's `predict` takes one observation or many, and people write either."""
        try:
            self._ask(self.instance(), seen, None, True, mask, False)
        except Exception as alone:
            try:
                self._ask(self.instance(), seen, None, True, mask, True)
            except Exception:
                raise alone from None
            return True
        return False

    def _ask(self, rule: Any, seen: Any, state: Any, is_new: bool, mask: Any, as_batch: bool) -> tuple[Any, Any]:
        if as_batch:
            seen, mask = _batch_of_one(seen), None if mask is None else mask[None]
        offered = {"state": state, "episode_start": np.array([is_new]), "deterministic": True, "action_masks": mask}
        answer = rule.predict(seen, **{name: value for name, value in offered.items() if name in self._options})
        has_state = isinstance(answer, tuple) and len(answer) == 2 and ("state" in self._options or answer[1] is None)
        action, state = answer if has_state else (answer, None)
        return self._accepted(action), state

    def _accepted(self, answer: Any) -> np.ndarray:
        space, action = self.action_space, np.asarray(answer)
        if action.dtype.kind in "biuf" and action.size == np.prod(space.shape or (), dtype=int):
            action = action.reshape(space.shape or ())
            if isinstance(space, spaces.Box):
                return np.asarray(np.clip(action, space.low, space.high), space.dtype)
            whole = action.astype(space.dtype)
            if (whole == action).all() and space.contains(whole - self._task.first_action):
                return np.asarray(whole - self._task.first_action)
        raise InputError(f"predict returned {answer!r:.80}, which is no action of {space}. Return one action.")


def _batch_of_one(observation: Any) -> Any:
    if isinstance(observation, dict):
        return {key: _batch_of_one(part) for key, part in observation.items()}
    if isinstance(observation, tuple):
        return tuple(map(_batch_of_one, observation))
    return np.asarray(observation)[None]

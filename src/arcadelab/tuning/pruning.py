"""Optuna's pruners, and the steps at which each can stop a trial. A pause costs time, so there is none elsewhere."""

from collections.abc import Sequence

import optuna
from optuna.pruners import BasePruner, HyperbandPruner, MedianPruner, NopPruner, SuccessiveHalvingPruner
from optuna.trial import FrozenTrial, TrialState, create_trial

from arcadelab.results.searches import RECIPE_TRIAL
from arcadelab.tuning.settings import Search

_REDUCTION = 3  # a rung keeps a third of its trials, for three times the steps
_MEDIAN_SPACING = 1.5
_MEDIAN_START = 3  # complete trials before there is a median
_LATEST_SHARE = 2 / 3  # of the budget; stopping later saves too little


class Pruning:
    def __init__(self, search: Search, marks: Sequence[int]) -> None:
        self._name, self._marks = search.chosen_pruner, marks
        self._first = max(1, int(marks[-1] * (search.prune_after or (0.2 if self._name == "median" else 0.1))))
        self.pruner: BasePruner = {
            "hyperband": HyperbandPruner(self._first, marks[-1], _REDUCTION),
            "halving": SuccessiveHalvingPruner(self._first, _REDUCTION),
            "median": MedianPruner(_MEDIAN_START, self._first),
            "none": NopPruner(),
        }[self._name]

    def checks(self, study: optuna.Study, trial: FrozenTrial) -> list[int]:
        """The marks at which the pruner compares this trial with others."""
        if self._name == "none":
            return []
        rung: float = self._first
        if isinstance(self.pruner, HyperbandPruner):
            self.pruner.prune(study, create_trial(state=TrialState.RUNNING))  # its first call makes the brackets
            rung *= _REDUCTION ** self.pruner._get_bracket_id(study, trial)  # Optuna has no public way to ask
        checks = set()
        while rung <= self._marks[-1]:
            checks.add(next(mark for mark in self._marks if mark >= rung))
            rung *= _MEDIAN_SPACING if self._name == "median" else _REDUCTION
        return sorted(mark for mark in checks if mark <= _LATEST_SHARE * self._marks[-1])

    def next_pause(self, study: optuna.Study, trial: FrozenTrial) -> int | None:
        """None runs the trial to its end. The recipe always does, since the others are measured against it."""
        complete = study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
        if trial.number == RECIPE_TRIAL or (self._name == "median" and len(complete) < _MEDIAN_START):
            return None
        return next((mark for mark in self.checks(study, trial) if mark > (trial.last_step or 0)), None)

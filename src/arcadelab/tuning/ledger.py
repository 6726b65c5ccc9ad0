"""One arm's trials, kept in a stored Optuna study. A search continues from this alone."""

import math
from typing import Any

import optuna
from optuna.storages import BaseStorage
from optuna.trial import FrozenTrial, TrialState, create_trial

from arcadelab.errors import InputError
from arcadelab.results.searches import OPTUNA_STATES, Curve, TrialRecord
from arcadelab.tuning.arms import Arm
from arcadelab.tuning.plan import SearchPlan
from arcadelab.tuning.pruning import Pruning
from arcadelab.tuning.sampling import directions
from arcadelab.tuning.scoring import marks_of, value_of
from arcadelab.tuning.space import Point, params_of

_TERMS, _SETTINGS, _RESULT = "terms", "settings", "result"

optuna.logging.set_verbosity(optuna.logging.WARNING)


def _terms(plan: SearchPlan, arm: Arm) -> dict[str, Any]:
    """All that must stay the same for old and new trials to compare."""
    search, recipe = plan.search, arm.recipe.record
    terms: dict[str, Any] = {f"space.{each.name}": str(each) for each in arm.space}
    terms |= {"steps": plan.steps, "pruner": search.chosen_pruner}
    terms |= search.model_dump(mode="json", include={"seeds", "sampler", "prune_after", "objective", "cost"})
    for side in ("game", "agent", "evaluation"):
        terms |= {f"{side}.{key}": value for key, value in recipe.model_dump()[side].items()}
    return terms


def _record(trial: FrozenTrial) -> TrialRecord:
    result = trial.user_attrs.get(_RESULT, {"outcome": "failed"}) if trial.state.is_finished() else {}
    return TrialRecord(number=trial.number, settings=trial.user_attrs.get(_SETTINGS, trial.params), **result)


def stored_trials(plan: SearchPlan, arm: Arm, storage: BaseStorage) -> list[TrialRecord]:
    """The trials to continue from. Raises InputError if they were made on other terms."""
    if arm.name not in optuna.get_all_study_names(storage):
        return []
    study = optuna.load_study(study_name=arm.name, storage=storage)
    trials = [_record(trial) for trial in study.get_trials(deepcopy=False)]
    if all(trial.outcome == "failed" for trial in trials):
        return []  # they say nothing of the settings, and the cause may have been mended
    before, now = study.user_attrs.get(_TERMS, {}), _terms(plan, arm)
    # A setting that only one version of arcadelab has is no change.
    keys = [key for key in now | before if key.startswith("space.") or (key in before and key in now)]
    if differing := [key for key in keys if before.get(key) != now.get(key)]:
        changes = ", ".join(
            f"{key} was {before.get(key, 'left out')} and is now {now.get(key, 'left out')}" for key in differing[:3]
        )
        raise InputError(
            f"{plan.out}: holds trials of {arm.name} that would not compare with new ones: {changes}. "
            "Undo the change, or choose another --out."
        )
    return trials


class Ledger:
    def __init__(self, plan: SearchPlan, arm: Arm, storage: BaseStorage) -> None:
        self.arm, self._storage, self._search = arm, storage, plan.search
        self.trials = stored_trials(plan, arm, storage)
        if not self.trials and arm.name in optuna.get_all_study_names(storage):
            optuna.delete_study(study_name=arm.name, storage=storage)
        self._pruning = Pruning(plan.search, marks_of(arm.recipe))
        self._study = optuna.create_study(
            storage=storage,
            study_name=arm.name,
            directions=directions(bool(plan.search.cost)),
            pruner=self._pruning.pruner,
            load_if_exists=True,
        )
        if not self.trials:
            self._study.set_user_attr(_TERMS, _terms(plan, arm))

    @property
    def unfinished(self) -> list[TrialRecord]:
        return [trial for trial in self.trials if trial.outcome == "running"]

    def _id(self, number: int) -> int:
        study = self._storage.get_study_id_from_name(self.arm.name)
        return self._storage.get_trial_id_from_study_id_trial_number(study, number)

    def _frozen(self, number: int) -> FrozenTrial:
        return self._storage.get_trial(self._id(number))

    def add(self, point: Point) -> TrialRecord:
        """One write, so that a kill leaves no trial with half of its settings."""
        trial = TrialRecord(number=len(self.trials), settings=self.arm.effective(point))
        described = params_of(trial.settings, self.arm.space)
        self._study.add_trial(
            create_trial(state=TrialState.RUNNING, user_attrs={_SETTINGS: trial.settings}, **described)
        )
        self.trials.append(trial)
        return trial

    def set_unfinished(self, state: TrialState) -> None:
        """They are WAITING while no command works on them."""
        for trial in self.unfinished:
            if self._frozen(trial.number).state in {TrialState.RUNNING, TrialState.WAITING} - {state}:
                self._storage.set_trial_state_values(self._id(trial.number), state)

    def next_pause(self, number: int) -> int | None:
        return self._pruning.next_pause(self._study, self._frozen(number))

    def report(self, number: int, curve: Curve) -> bool:
        """Tell Optuna what is new in the curve. Returns whether the pruner would stop the trial at its end."""
        if self._search.cost:  # Optuna keeps no curves for two objectives
            return False
        frozen, stop = self._frozen(number), False
        checks, known = self._pruning.checks(self._study, frozen), frozen.last_step or 0
        for length, (mark, _) in enumerate(curve, 1):
            if mark > known:
                self._storage.set_trial_intermediate_value(
                    self._id(number), mark, value_of(curve[:length], self._search.objective)
                )
                # Asking also enters the trial in that rung, so it is done even where the trial has not paused.
                stop = mark in checks and self._pruning.pruner.prune(self._study, self._frozen(number))
        return stop

    def end(self, trial: TrialRecord) -> None:
        number = trial.number
        result = trial.model_dump(mode="json", exclude={"number", "settings"})
        self._storage.set_trial_user_attr(self._id(number), _RESULT, result)
        if trial.outcome in ("diverged", "invalid") and not self._search.cost:
            # A pruned trial takes its last report as its value.
            after = (self._frozen(number).last_step or 0) + 1
            self._storage.set_trial_intermediate_value(self._id(number), after, -math.inf)
        values = [each for each in (trial.value, trial.cost) if each is not None]
        state = TrialState[OPTUNA_STATES[trial.outcome]]
        self._study.tell(number, values if trial.outcome == "complete" else None, state)
        self.trials[number] = trial

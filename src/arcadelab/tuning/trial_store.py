"""One agent's trials, kept in a stored Optuna study. A search continues from this alone."""

import math

import optuna
from optuna.storages import BaseStorage
from optuna.trial import FrozenTrial, TrialState, create_trial

from arcadelab.results.searches import OPTUNA_STATES, Curve, TrialRecord
from arcadelab.tuning.agent_search import AgentSearch
from arcadelab.tuning.comparability import adopt
from arcadelab.tuning.plan import SearchPlan
from arcadelab.tuning.pruning import Pruning
from arcadelab.tuning.sampling import directions
from arcadelab.tuning.scoring import marks_of, value_of
from arcadelab.tuning.space import Point, params_of

# The names of Optuna's user attributes.
_SETTINGS, _RESULT = "settings", "result"

optuna.logging.set_verbosity(optuna.logging.WARNING)


def _record(trial: FrozenTrial) -> TrialRecord:
    result = trial.user_attrs.get(_RESULT, {"outcome": "failed"}) if trial.state.is_finished() else {}
    return TrialRecord(number=trial.number, settings=trial.user_attrs.get(_SETTINGS, trial.params), **result)


def stored_study(agent: AgentSearch, storage: BaseStorage) -> optuna.Study | None:
    """None if there is nothing to continue from. Failed trials say nothing, and their cause may have been mended."""
    if agent.name not in optuna.get_all_study_names(storage):
        return None
    study = optuna.load_study(study_name=agent.name, storage=storage)
    return study if any(_record(trial).outcome != "failed" for trial in study.get_trials(deepcopy=False)) else None


class TrialStore:
    def __init__(self, plan: SearchPlan, agent: AgentSearch, storage: BaseStorage) -> None:
        self.agent, self._storage, self._search = agent, storage, plan.search
        stored = stored_study(agent, storage)
        self.trials = [_record(trial) for trial in stored.get_trials(deepcopy=False)] if stored else []
        if not self.trials and agent.name in optuna.get_all_study_names(storage):
            optuna.delete_study(study_name=agent.name, storage=storage)
        self._pruning = Pruning(plan.search, marks_of(agent.recipe))
        self._study = optuna.create_study(
            storage=storage,
            study_name=agent.name,
            directions=directions(bool(plan.search.cost)),
            pruner=self._pruning.pruner,
            load_if_exists=True,
        )
        self.harmless_edits = adopt(self._study, plan, agent)

    @property
    def unfinished(self) -> list[TrialRecord]:
        return [trial for trial in self.trials if trial.outcome == "running"]

    def _id(self, number: int) -> int:
        study = self._storage.get_study_id_from_name(self.agent.name)
        return self._storage.get_trial_id_from_study_id_trial_number(study, number)

    def _frozen(self, number: int) -> FrozenTrial:
        return self._storage.get_trial(self._id(number))

    def add(self, point: Point) -> TrialRecord:
        """One write, so that a kill leaves no trial with half of its settings."""
        trial = TrialRecord(number=len(self.trials), settings=self.agent.effective(point))
        described = params_of(trial.settings, self.agent.space)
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

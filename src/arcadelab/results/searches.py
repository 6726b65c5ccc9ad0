"""The stored form of a search: search.json, trials.csv, best.yaml, Optuna's journal and the runs of its trials."""

import io
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import pandas as pd
from pydantic import AliasChoices, BaseModel, Field, model_validator
from ruamel.yaml import YAML

from arcadelab.errors import InputError
from arcadelab.results.files import safe_name
from arcadelab.results.privacy import masked, scrubbed, scrubbed_command
from arcadelab.results.versioned import NewerFormatError, read_versioned

if TYPE_CHECKING:
    from optuna.storages import JournalStorage

FORMAT = 2
SEARCH = "search.json"
TRIALS_TABLE = "trials.csv"
BEST = "best.yaml"
OPTUNA_LOG = "optuna.log"
TRIALS = "trials"
CONFIRM = "confirm"
RECIPE_TRIAL = 0
_LARGEST_BYTES = 64 * 2**20

Curve = list[tuple[int, float]]  # agent steps, and the mean validation score
TrialOutcome = Literal["running", "complete", "pruned", "diverged", "invalid", "failed"]
# Samplers skip a trial in the state FAIL, so one that is bad through its settings is PRUNED.
OPTUNA_STATES = {"running": "RUNNING", "complete": "COMPLETE", "failed": "FAIL"} | dict.fromkeys(
    ("pruned", "diverged", "invalid"), "PRUNED"
)


class TrialRecord(BaseModel):
    number: int
    settings: dict[str, Any]  # the searched ones that have an effect in this trial
    outcome: TrialOutcome = "running"
    reason: str = ""  # why it diverged, is invalid or failed
    value: float | None = None  # the objective, or for a pruned trial what it was by then
    cost: float | None = None  # the second objective
    curve: Curve = []
    cpu_seconds: float = 0.0  # of all its runs, with their validations

    @property
    def went_wrong(self) -> bool:
        return self.outcome in ("diverged", "invalid", "failed")


class Axis(BaseModel):
    """A searched setting. Without `choices` it is a range."""

    name: str
    choices: list[Any] | None = None
    low: float | None = None
    high: float | None = None
    log: bool = False


class Candidate(BaseModel):
    """A trial's settings in the confirmation, under the names that its runs have there."""

    trial: int
    game: str
    agent: str
    validation: float | None = None  # the objective on fresh seeds; None unless every seed finished


class AgentTrials(BaseModel):
    """One agent's part of a search. `name` is also that of its Optuna study."""

    name: str
    space: list[Axis]
    trials: list[TrialRecord]
    importances: dict[str, float] = {}
    candidates: list[Candidate] = []
    winner: int | None = None  # a trial's number

    @model_validator(mode="after")
    def _numbers_agree(self) -> Self:
        numbers, chosen = list(range(len(self.trials))), {each.trial for each in self.candidates}
        if (
            [each.number for each in self.trials] != numbers
            or chosen - set(numbers)
            or self.winner not in {*chosen, None}
        ):
            raise ValueError("its trials, candidates and winner do not agree")
        return self

    @property
    def complete(self) -> list[TrialRecord]:
        """The best first."""
        return sorted((each for each in self.trials if each.outcome == "complete"), key=lambda each: -(each.value or 0))

    @property
    def front(self) -> list[TrialRecord]:
        """The trials that no other beats in score without costing more, the best first."""
        front: list[TrialRecord] = []
        costed = [(-(each.value or 0), each.cost, each) for each in self.complete if each.cost is not None]
        for _, cost, trial in sorted(costed, key=lambda row: row[:2]):
            if not front or cost < (front[-1].cost or 0):
                front.append(trial)
        return front


class SearchRecord(BaseModel):
    format: int = FORMAT
    name: str
    command: str
    game: str
    steps: int
    seeds: list[int]
    confirm_seeds: list[int]
    is_raced: bool = False  # each agent's confirmation has `seeds: auto`, and takes the first of those seeds
    sampler: str
    pruner: str
    objective: Literal["final", "mean"]
    cost: Literal["cpu_seconds", "peak_rss_mb"] | None
    agents: list[AgentTrials] = Field(validation_alias=AliasChoices("agents", "arms"))  # "arms" in format 1


def confirmation_folder(out: Path, agent: str, *, is_raced: bool) -> Path:
    """Each agent's candidates race among themselves, so they are a study of their own."""
    return out / CONFIRM / "raced" / safe_name(agent) if is_raced else out / CONFIRM


def search_json(record: SearchRecord) -> bytes:
    return record.model_dump_json(indent=1).encode() + b"\n"


def read_search(folder: Path) -> SearchRecord:
    fix = "Delete it, and run the search again to rewrite it."
    return shareable_search(read_versioned(folder / SEARCH, SearchRecord, FORMAT, _LARGEST_BYTES, fix))


def shareable_search(record: SearchRecord) -> SearchRecord:
    """Without the user's credentials and folders."""
    shared = record.model_copy(update={"command": scrubbed_command(record.command)}, deep=True)
    for agent in shared.agents:
        for axis in agent.space:
            axis.choices = masked(axis.choices)
        for trial in agent.trials:
            trial.settings, trial.reason = masked(trial.settings), scrubbed(trial.reason)
    return shared


def refuse_newer_format(folder: Path) -> None:
    """Any other fault of search.json is mended by writing it again."""
    try:
        read_search(folder)
    except NewerFormatError:
        raise
    except InputError:
        pass


def trials_table(record: SearchRecord) -> pd.DataFrame:
    """A row per trial, with Optuna's names for the columns that it has too."""
    rows = []
    for agent in record.agents:
        front = {trial.number for trial in agent.front}
        for trial in agent.trials:
            value = float("-inf") if trial.outcome in ("diverged", "invalid") else trial.value
            row = {"number": trial.number, "state": OPTUNA_STATES[trial.outcome], "value": value}
            row |= {f"params_{name}": as_scalar(setting) for name, setting in trial.settings.items()}
            row |= {"agent": agent.name, "outcome": trial.outcome, "steps": trial.curve[-1][0] if trial.curve else 0}
            row |= {"cpu_seconds": trial.cpu_seconds, "reason": trial.reason}
            rows.append(row | ({"cost": trial.cost, "pareto": trial.number in front} if record.cost else {}))
    params = dict.fromkeys(f"params_{axis.name}" for agent in record.agents for axis in agent.space)
    rest = ["agent", "outcome", "steps", "cpu_seconds", *(["cost", "pareto"] if record.cost else []), "reason"]
    return pd.DataFrame(rows, columns=["number", "state", "value", *params, *rest])


def as_scalar(value: Any) -> Any:
    """Optuna and spreadsheets hold no lists, so a list stands there as its JSON text."""
    return json.dumps(value) if isinstance(value, list | dict) else value


def best_yaml(study: dict[str, Any]) -> bytes:
    writer, text = YAML(typ="safe", pure=True), io.StringIO()
    writer.default_flow_style, writer.width = False, 1000
    writer.representer.sort_base_mapping_type_on_output = False
    writer.representer.ignore_aliases = lambda _: True
    writer.dump(study, text)
    return text.getvalue().encode()


def open_storage(out: Path, *, as_writer: bool) -> "JournalStorage":
    """The writer holds the output folder, so a lock or half a line can only be what a killed command left."""
    from optuna.storages import JournalStorage
    from optuna.storages.journal import JournalFileBackend, JournalFileOpenLock

    path = out / OPTUNA_LOG
    if as_writer and path.exists():
        (out / f"{OPTUNA_LOG}.lock").unlink(missing_ok=True)
        os.truncate(path, path.read_bytes().rfind(b"\n") + 1)
    try:
        return JournalStorage(JournalFileBackend(str(path), JournalFileOpenLock(str(path))))
    except (ValueError, KeyError, TypeError, AssertionError) as error:
        raise InputError(f"{path}: is damaged ({error}). Restore it, or choose another --out.") from None

"""A search's output folder: what it already holds, and writing to it without touching what is not ours."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arcadelab.errors import InputError
from arcadelab.report.build import check_report_folder
from arcadelab.report.formats.spreadsheet import to_csv
from arcadelab.results import searches
from arcadelab.results.files import REPORT, STUDY_RUNS
from arcadelab.results.folder import OutputFolder, next_set_aside
from arcadelab.results.searches import BEST, CONFIRM, OPTUNA_LOG, SEARCH, TRIALS, TRIALS_TABLE, SearchRecord
from arcadelab.tuning.comparability import changes_since
from arcadelab.tuning.confirmation import check_confirmation
from arcadelab.tuning.plan import SearchPlan
from arcadelab.tuning.trial_store import stored_study
from arcadelab.workers.backlog import OnEdit, edit_error

_REWRITTEN = (SEARCH, TRIALS_TABLE, BEST)


@dataclass(frozen=True)
class SearchSurvey:
    trials: list[int]  # so far, for each agent
    is_stale: bool = False  # the folder's trials are from before an edit, and are to be set aside


def survey_search(plan: SearchPlan, on_edit: OnEdit) -> SearchSurvey:
    """Raises every InputError that the output folder gives cause for, and changes nothing."""
    _refuse_foreign_files(plan.out)
    counts, changes = [0] * len(plan.agents), []
    if os.path.isfile(plan.out / OPTUNA_LOG):  # noqa: PTH113 (Path.is_file raises on an overlong name)
        storage = searches.open_storage(plan.out, as_writer=False)
        for index, agent in enumerate(plan.agents):
            if study := stored_study(agent, storage):
                counts[index] = len(study.get_trials(deepcopy=False))
                changes += changes_since(study, plan, agent)
    if changes and on_edit == "retrain":
        return SearchSurvey([0] * len(plan.agents), is_stale=True)
    if changes and not (on_edit == "harmless" and all(change.may_be_harmless for change in changes)):
        raise edit_error(plan.out, "trials", changes)
    check_confirmation(plan, on_edit)
    return SearchSurvey(counts)


def _folder(out: Path) -> OutputFolder:
    has_a_search = os.path.exists(out / SEARCH) and os.path.exists(out / OPTUNA_LOG)  # noqa: PTH110
    return OutputFolder(out, "search", from_format_1=_REWRITTEN if has_a_search else ())


def _refuse_foreign_files(out: Path) -> None:
    if os.path.exists(out / STUDY_RUNS):  # noqa: PTH110
        raise InputError(f"{out}: holds a study. Give this search its own name, or choose another --out.")
    folder = _folder(out)
    searches.refuse_newer_format(out)
    folder.check(_REWRITTEN if SEARCH in folder.names else [*_REWRITTEN, OPTUNA_LOG, TRIALS])
    check_report_folder(out / REPORT)


def set_search_aside(out: Path) -> Path:
    place = next_set_aside(out)
    place.mkdir(parents=True)
    for name in (CONFIRM, TRIALS, OPTUNA_LOG, *_REWRITTEN):
        if (out / name).exists():
            (out / name).rename(place / name)
    return place


def write_search(out: Path, record: SearchRecord) -> None:
    shared = searches.shareable_search(record)
    _folder(out).write(
        {SEARCH: searches.search_json(shared), TRIALS_TABLE: to_csv(searches.trials_table(shared)).encode()}
    )


def write_best(out: Path, study: dict[str, Any] | None) -> None:
    """None removes the file, so that no earlier winner is taken for this search's."""
    _folder(out).write({BEST: searches.best_yaml(study)} if study else {}, remove=[BEST])

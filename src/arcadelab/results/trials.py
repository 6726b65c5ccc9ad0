"""The run folders of a search's trials, and telling them from those of studies."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from arcadelab.results.checkpoints import Checkpoints
from arcadelab.results.files import RECORD, safe_name
from arcadelab.results.record import find_runs, read_record, write_record
from arcadelab.results.run import Run
from arcadelab.results.searches import SEARCH, TRIALS, Curve


def trial_folder(out: Path, arm: str, number: int) -> Path:
    """It holds a folder per seed."""
    return out / TRIALS / safe_name(arm) / f"trial-{number}"


def clear_trial(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def retire_trial(folder: Path) -> None:
    """A trial that has ended needs no checkpoint, and its paused runs will not go on."""
    for path in folder.glob(f"*/{RECORD}"):
        Checkpoints(path.parent).drop()
        if (record := read_record(path.parent)).status == "running":
            write_record(path.parent, record.model_copy(update={"status": "finished"}), durable=False)


def validation_curve(folder: Path) -> Curve:
    """Of one run, without a validation that was cut short."""
    if not (folder / RECORD).exists():
        return []
    record = read_record(folder)
    games = Run(record.game.name, record.agent.name, record, folder, folder.name, "running").evaluations
    steps = games[games["phase"] == "validation"].groupby("step")["score"]
    means = steps.mean()[steps.count() == record.evaluation["episodes"]]
    return [(int(step), float(score)) for step, score in means.items()]


def find_searches(folders: Sequence[Path]) -> list[Path]:
    """The output folders of searches, at or below these."""
    return sorted({path.parent.resolve() for folder in folders for path in folder.rglob(SEARCH)})


def studies_without_trials(folders: Sequence[Path]) -> list[Path]:
    """Folders that hold the same runs as these, but for those of trials, which have no test games."""
    kept: list[Path] = []
    for folder in folders:
        if not find_runs(folder):
            continue
        if (folder / SEARCH).is_file():
            kept += studies_without_trials([each for each in _subfolders(folder) if each.name != TRIALS])
        else:
            kept += studies_without_trials(_subfolders(folder)) if find_searches([folder]) else [folder]
    return kept


def _subfolders(folder: Path) -> list[Path]:
    return sorted(each for each in folder.iterdir() if each.is_dir() and not each.is_symlink())

"""The run folders of a search's trials, and telling them from those of studies."""

from collections.abc import Sequence
from pathlib import Path

from arcadelab.results.checkpoints import Checkpoints
from arcadelab.results.files import RECORD, SET_ASIDE, is_set_aside, safe_name
from arcadelab.results.folder import next_set_aside
from arcadelab.results.record import read_record, write_record
from arcadelab.results.run import Run
from arcadelab.results.searches import SEARCH, TRIALS, Curve
from arcadelab.results.storage import RunFiles, find_runs


def trial_folder(out: Path, agent: str, number: int) -> Path:
    """It holds a folder per seed."""
    return out / TRIALS / safe_name(agent) / f"trial-{number}"


def clear_trial(out: Path, agent: str, number: int) -> None:
    """What an earlier trial of this number left is set aside."""
    folder = trial_folder(out, agent, number)
    if folder.exists():
        place = next_set_aside(out) / folder.relative_to(out)
        place.parent.mkdir(parents=True)
        folder.rename(place)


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
    files = RunFiles(folder)
    record = files.record.model_copy(update={"status": "running"})  # a trial has no test games to count
    games = Run(files, record, folder.name).evaluations
    steps = games[games["phase"] == "validation"].groupby("step")["score"]
    means = steps.mean()[steps.count() == record.evaluation["episodes"]]
    return [(int(step), float(score)) for step, score in means.items()]


def find_searches(folders: Sequence[Path]) -> list[Path]:
    """The output folders of searches, at or below these."""
    found = ((folder, path.parent) for folder in folders for path in folder.rglob(SEARCH))
    return sorted({out.resolve() for folder, out in found if not is_set_aside(out.relative_to(folder))})


def studies_without_trials(folders: Sequence[Path]) -> list[Path]:
    """Folders that hold the same runs as these, but for those of trials, which have no test games."""
    kept: list[Path] = []
    for folder in folders:
        if folder.name == SET_ASIDE or not find_runs(folder):
            continue
        if (folder / SEARCH).is_file():
            kept += studies_without_trials(
                [each for each in _subfolders(folder) if each.name not in (TRIALS, SET_ASIDE)]
            )
        else:
            kept += studies_without_trials(_subfolders(folder)) if find_searches([folder]) else [folder]
    return kept


def _subfolders(folder: Path) -> list[Path]:
    return sorted(each for each in folder.iterdir() if each.is_dir() and not each.is_symlink())

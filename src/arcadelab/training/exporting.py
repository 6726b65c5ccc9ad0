"""A small copy of a study or a run, to share or to keep in git."""

import io
import shutil
from pathlib import Path

from arcadelab.errors import InputError
from arcadelab.results.copies import FOR_A_REPORT, copy_run
from arcadelab.results.files import CLAIMS, MODEL, RECORD, SUMMARY, WORKER_LOG
from arcadelab.results.model import write_weights
from arcadelab.results.record import RunRecord, find_runs, read_record
from arcadelab.results.trials import find_searches


def export_runs(source: Path, out: Path, *, with_models: bool = False) -> tuple[int, int]:
    """Returns the number of runs, and the bytes in their copies. Failed and unfinished runs are copied too."""
    records = {folder: read_record(folder) for folder in find_runs(source)}
    if not records:
        raise InputError(f"{source}: no runs here. Give the output folder of a study.")
    for search in find_searches([source]):
        raise InputError(f"{search}: is a search, whose trials have no test games. Give its confirm folder.")
    if out.resolve().is_relative_to(source.resolve()):
        raise InputError(f"--out: {out} is inside {source}. Choose a folder outside it.")
    targets = {folder: out / folder.relative_to(source) for folder in records}
    for folder, target in targets.items():
        _refuse_to_replace_another(target, records[folder])
    for folder, target in targets.items():
        record = records[folder]
        sizes = {name: size for name, size in record.file_sizes.items() if name in FOR_A_REPORT}
        if with_models and record.status == "finished":
            weights = _playing_weights(folder)
            target.mkdir(parents=True, exist_ok=True)
            write_weights(target, weights)
            sizes[MODEL] = (target / MODEL).stat().st_size
        copy_run(folder, target, record.model_copy(update={"file_sizes": sizes, "video": None}), FOR_A_REPORT)
    for path in [*source.rglob(SUMMARY), *source.rglob(CLAIMS)]:
        if (copy := out / path.relative_to(source)).parent.is_dir() and not path.is_symlink():
            shutil.copyfile(path, copy)
    return len(targets), sum(path.stat().st_size for target in targets.values() for path in target.glob("*.*"))


def _refuse_to_replace_another(target: Path, record: RunRecord) -> None:
    """An earlier copy of the same run may be brought up to date. A run that was trained there may not."""
    if (target / RECORD).exists():
        held = read_record(target)
        is_same = all(getattr(held, key) == getattr(record, key) for key in ("game", "agent", "seed", "budget"))
        if not is_same or (target / WORKER_LOG).exists():
            raise InputError(f"{target}: holds another run. Choose another --out, or delete it.")


def _playing_weights(folder: Path) -> bytes:
    """The target network becomes a second name for the online one, which torch then stores once."""
    import torch

    from arcadelab.training.stored_runs import StoredRun

    weights = StoredRun(folder).policy.state_dict()
    file = io.BytesIO()
    torch.save({name: weights[name.replace("_target.", ".", 1)] for name in weights}, file)
    return file.getvalue()

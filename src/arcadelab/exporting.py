"""A small copy of a study or a run, to share or to keep in git. It holds no credential and no folder of the user's."""

import pickle
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from arcadelab.errors import InputError
from arcadelab.report.adapter import comparisons_of
from arcadelab.report.formats.spreadsheet import to_csv
from arcadelab.report.summary import summarize, summary_csv
from arcadelab.report.verdicts import verdict_table
from arcadelab.results.files import CLAIMS, MODEL, RECORD, STUDY_RUNS, SUMMARY, VERDICTS, WORKER_LOG
from arcadelab.results.folder import OutputFolder
from arcadelab.results.identity import identity_of
from arcadelab.results.membership import Contents, Membership, contents_of
from arcadelab.results.model import read_members, weights_archive
from arcadelab.results.privacy import place_under_shared_names, private_values, scrubbed_name, shareable
from arcadelab.results.reading import read_results
from arcadelab.results.record import RunRecord
from arcadelab.results.storage import FOR_A_REPORT, RunFiles, as_tables, find_runs
from arcadelab.results.stored_claims import Claim, claims_json, find_claims, read_claims
from arcadelab.results.trials import find_searches

File = tuple[Path, bytes]  # by its path in the export


def export_runs(source: Path, out: Path, *, with_models: bool = False, in_tables: bool = False) -> tuple[int, int]:
    """Returns the number of runs, and the bytes in their copies. Failed and unfinished runs are copied too."""
    contents = contents_of(source)
    if not contents.members:
        raise InputError(f"{source}: no runs here. Give the output folder of a study.")
    for search in find_searches([source]):
        raise InputError(f"{search}: is a search, whose trials have no test games. Give its confirm folder.")
    if out.resolve().is_relative_to(source.resolve()):
        raise InputError(f"--out: {out} is inside {source}. Choose a folder outside it.")
    if with_models and in_tables:
        raise InputError("--models: a model needs its run's folder. Leave out --tables.")
    runs = {_place(run, source): run for run in contents.members}
    folder = _export_folder(out, contents.members)
    # It is built apart, so that a refusal or an error leaves an earlier export whole.
    with TemporaryDirectory(prefix="arcadelab-") as temporary:
        draft = Path(temporary)
        _write_all(draft, _tables(runs) if in_tables else _run_folders(runs, with_models))
        _write_all(draft, _study_files(source, draft, runs, contents))
        files = {path.relative_to(draft).as_posix(): path for path in draft.rglob("*") if path.is_file()}
        folder.replace_all(files)
        return len(runs), sum(path.stat().st_size for path in files.values())


def _write_all(folder: Path, files: Iterator[File]) -> None:
    for path, content in files:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def _place(run: RunFiles, source: Path) -> Path:
    return place_under_shared_names(run.folder.relative_to(source), run.record, shareable(run.record))


def _export_folder(out: Path, runs: Sequence[RunFiles]) -> OutputFolder:
    """An earlier copy of the same runs may be brought up to date. Any other run may be its owner's only copy."""
    ours = [identity_of(run.record).of_training for run in runs]
    by_key = {identity.key for identity in ours} | {identity.without_sources().key for identity in ours}
    earlier = find_runs(out) if out.is_dir() else []
    for run in earlier:
        if identity_of(run.record).of_training.key not in by_key or run.size(WORKER_LOG) is not None:
            raise InputError(f"{run.folder}: holds another run. Choose another --out, or move the runs in {out} away.")
    paths = [run.folder / name for run in earlier for name in (RECORD, MODEL, *FOR_A_REPORT)]
    names = [path.relative_to(out).as_posix() for path in paths]
    folder = OutputFolder(out, "export", from_format_1=[*names, SUMMARY, CLAIMS] if earlier else [])
    if folder.purposes & {"study", "search"}:
        raise InputError(f"{out}: is the output folder of a study or a search. Choose another --out.")
    return folder


def _shared_record(run: RunFiles) -> RunRecord:
    sizes = {name: size for name, size in run.record.file_sizes.items() if name in FOR_A_REPORT}
    return shareable(run.record).model_copy(update={"file_sizes": sizes, "video": None})


def _tables(runs: Mapping[Path, RunFiles]) -> Iterator[File]:
    """One set for each study."""
    studies: dict[Path, dict[str, tuple[RunRecord, RunFiles]]] = {}
    for place, run in runs.items():
        study = _study_of(place)
        studies.setdefault(study, {})[place.relative_to(study).as_posix()] = _shared_record(run), run
    for study, members in studies.items():
        yield from ((study / name, content) for name, content in as_tables(members).items())


def _study_of(place: Path) -> Path:
    return place.parents[3] if place.parts[-4:-3] == ("runs",) else Path()


def _run_folders(runs: Mapping[Path, RunFiles], with_models: bool) -> Iterator[File]:
    for place, run in runs.items():
        record = _shared_record(run)
        yield from ((place / name, run.read(name)) for name in FOR_A_REPORT if run.size(name) is not None)
        if with_models and record.status == "finished":
            model = weights_archive(_playing_weights(run))
            record.file_sizes[MODEL] = len(model)
            yield place / MODEL, model
        yield place / RECORD, record.to_json()


def _study_files(source: Path, draft: Path, runs: Mapping[Path, RunFiles], contents: Contents) -> Iterator[File]:
    private = {value: stand_in for run in runs.values() for value, stand_in in private_values(run.record).items()}
    places = [*runs, *(folder.relative_to(source) for folder in contents.missing)]
    for study in {_study_of(place) for place in runs if "runs" in place.parts}:
        if membership := contents.studies.get(source / study):
            listed = [place.relative_to(study).as_posix() for place in places if _study_of(place) == study]
            contenders = {run.rpartition("/")[0] for run in listed}
            seen = {name: seeds for name, seeds in membership.verdict_seen_at.items() if name in contenders}
            shared = Membership(runs=listed, ended=membership.ended, settle=membership.settle, verdict_seen_at=seen)
            yield study / STUDY_RUNS, shared.to_json()
        results = read_results([draft / study])
        yield study / SUMMARY, summary_csv(summarize(results))
        yield study / VERDICTS, to_csv(verdict_table(comparisons_of(results))).encode()
    for study in find_claims([source]):
        claims = [_shared_claim(claim, private) for claim in read_claims(study)]
        yield study.relative_to(source.resolve()) / CLAIMS, claims_json(claims)


def _shared_claim(claim: Claim, private: Mapping[str, str]) -> Claim:
    sides = {"of": claim.of, "against": claim.against}
    names = {side: tuple(scrubbed_name(name, private) for name in pair) for side, pair in sides.items() if pair}
    return claim.model_copy(update=names)


def _playing_weights(run: RunFiles) -> dict[str, bytes]:
    from arcadelab.agents.weights import for_playing  # it loads torch

    try:
        return for_playing(read_members(run.folder), has_own_predict=bool(run.record.policy.get("own_predict")))
    except (pickle.UnpicklingError, RuntimeError, EOFError):
        raise InputError(f"{run.folder / MODEL}: holds no plain weights for this run. Restore it.") from None

"""The weights in model.zip, and nothing else: the archive's other members hold pickles."""

import io
import zipfile
import zlib
from pathlib import Path

from arcadelab.errors import InputError
from arcadelab.results.files import MODEL

LARGEST_WEIGHTS_BYTES = 2**31
_WEIGHTS = "policy.pth"


def weights_archive(weights: bytes) -> bytes:
    """An archive of the weights alone. Its date is fixed, so the same weights give the same bytes."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_WEIGHTS), weights, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def read_weights(run_folder: Path) -> bytes:
    path = run_folder / MODEL
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.getinfo(_WEIGHTS).file_size > LARGEST_WEIGHTS_BYTES:
                raise InputError(f"{path}: the weights are over the limit of {LARGEST_WEIGHTS_BYTES // 2**30} GB.")
            return archive.read(_WEIGHTS)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Only a finished run has a model; run its study to the end.") from None
    except (OSError, zipfile.BadZipFile, zlib.error, KeyError, EOFError, NotImplementedError) as error:
        raise InputError(f"{path}: is damaged ({error}). Restore it, or run its study again.") from None

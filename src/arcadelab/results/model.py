"""The members of model.zip, as bytes. They may hold pickles, and none is opened here."""

import io
import re
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from arcadelab.errors import InputError
from arcadelab.results.files import MODEL

LARGEST_WEIGHTS_BYTES = 2**31
_WEIGHTS = "policy.pth"
_FOR_PLAYING = re.compile(r"data|(?!.*optimizer)[\w.]+\.pth")


def weights_archive(members: Mapping[str, bytes]) -> bytes:
    """Its date is fixed, so the same weights give the same bytes."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def read_weights(run_folder: Path) -> bytes:
    """The policy's."""
    members = read_members(run_folder)
    if _WEIGHTS not in members:
        raise InputError(f"{run_folder / MODEL}: is damaged (no {_WEIGHTS}). Restore it, or run its study again.")
    return members[_WEIGHTS]


def read_members(run_folder: Path) -> dict[str, bytes]:
    """All that playing may need, which leaves out the optimizers."""
    path = run_folder / MODEL
    try:
        with zipfile.ZipFile(path) as archive:
            wanted = [each for each in archive.infolist() if _FOR_PLAYING.fullmatch(each.filename)]
            if sum(each.file_size for each in wanted) > LARGEST_WEIGHTS_BYTES:
                raise InputError(f"{path}: the weights are over the limit of {LARGEST_WEIGHTS_BYTES // 2**30} GB.")
            return {each.filename: archive.read(each) for each in wanted}
    except FileNotFoundError:
        fix = "Run its study to the end, or export it with --models."
        raise InputError(f"{path}: no such file. {fix}") from None
    except (OSError, zipfile.BadZipFile, zlib.error, KeyError, EOFError, NotImplementedError) as error:
        raise InputError(f"{path}: is damaged ({error}). Restore it, or run its study again.") from None

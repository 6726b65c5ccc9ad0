"""Windows, simulated: a file that a reader has open cannot be replaced."""

import math
from pathlib import Path

import pytest

from arcadelab.results.files import atomic_write


@pytest.mark.parametrize(("refusals", "reader_sees"), [(3, b"old"), (math.inf, b"new")])
def test_a_file_that_is_being_read_is_still_written(tmp_path, monkeypatch, refusals, reader_sees):
    replace, waits = Path.replace, []

    def replace_unless_open(new, old):
        if len(waits) < refusals:
            raise PermissionError(13, "Access is denied")
        return replace(new, old)

    monkeypatch.setattr(Path, "replace", replace_unless_open)
    monkeypatch.setattr("time.sleep", waits.append)
    path = tmp_path / "run.json"
    path.write_bytes(b"old")
    with path.open("rb") as reader:
        with atomic_write(path) as file:
            file.write(b"new")
        assert reader.read() == reader_sees
    assert path.read_bytes() == b"new"
    assert list(tmp_path.iterdir()) == [path]

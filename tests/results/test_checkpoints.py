import numpy as np
import pytest

from arcadelab.results.checkpoints import Checkpoints
from arcadelab.results.logs import RunLogs


def state(number):
    pages = {str(page): bytes([page]) * 100 for page in range(number, number + 2)}
    return {"number": number, "array": np.arange(500) + number, "store": {"sealed": pages}}


def test_every_kind_of_value_comes_back(tmp_path):
    records = np.zeros(2, np.dtype([("a", "f4"), ("b", "?")]))
    saved = {"big": 2**100, "none": None, "list": (1, 0.1, "é"), "bytes": b"\0x", "scalar": np.float32(0.1)}
    Checkpoints(tmp_path).save(saved | {"records": records})
    loaded = Checkpoints(tmp_path).load()
    assert loaded.pop("records").dtype == records.dtype
    assert loaded == saved | {"list": [1, 0.1, "é"]}
    assert loaded["scalar"].dtype == np.float32


def test_two_checkpoints_stay_and_a_sealed_page_is_written_once(tmp_path):
    checkpoints = Checkpoints(tmp_path)
    for number in range(4):
        checkpoints.save(state(number))
    pages = {path: path.stat().st_ino for path in tmp_path.glob("checkpoints/sealed-*")}
    assert sorted(path.read_bytes()[0] for path in pages) == [2, 3, 4]
    assert len(list(tmp_path.glob("checkpoints/*.zip"))) == 2
    resumed = Checkpoints(tmp_path)
    resumed.save(resumed.load())
    assert all(pages[path] == path.stat().st_ino for path in tmp_path.glob("checkpoints/sealed-*"))


@pytest.mark.parametrize("damage", ["cut", "flipped", "empty", "page"])
def test_a_damaged_checkpoint_falls_back_to_the_one_before(tmp_path, damage):
    checkpoints = Checkpoints(tmp_path)
    checkpoints.save(state(1))
    checkpoints.save(state(2))
    path = tmp_path / "checkpoints/000002.zip"
    if damage == "page":
        path = next(page for page in tmp_path.glob("checkpoints/sealed-*") if page.read_bytes()[0] == 3)
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes({"cut": data[:100], "empty": b""}.get(damage, data))
    loaded = Checkpoints(tmp_path).load()
    assert loaded["number"] == 1
    assert loaded["store"] == state(1)["store"]


def test_a_pickled_array_is_never_loaded(tmp_path):
    import zipfile

    (tmp_path / "checkpoints").mkdir()
    with zipfile.ZipFile(tmp_path / "checkpoints/000001.zip", "w") as archive:
        archive.writestr("state.json", '{"x": {"$array": "0"}}')
        with archive.open("0", "w") as member:
            np.save(member, np.array([{}], dtype=object))
    assert Checkpoints(tmp_path).load() is None


def test_logs_rewind_to_a_position_and_notice_a_change_before_it(tmp_path):
    logs = RunLogs(tmp_path)
    logs.rewind()
    logs.evaluations.append([{"score": 1.5}])
    positions, text = logs.positions(), logs.evaluations.path.read_text()
    logs.evaluations.append([{"score": 2.5}])
    assert logs.hold(positions)
    logs.rewind(positions)
    assert logs.evaluations.path.read_text() == text
    logs.evaluations.path.write_text(text.replace("1.5", "1.6"))
    assert not logs.hold(positions)

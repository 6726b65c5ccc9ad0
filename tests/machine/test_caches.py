"""An install and a home that cannot be written. Files stand in the way of their folders, which stops root too."""

import os
import shutil
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import arcadelab
from arcadelab.machine.caches import provide_cache_folders

VARIABLES = ("NUMBA_CACHE_DIR", "MPLCONFIGDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME")
PROGRAM = """
import numba, numpy, arcadelab, matplotlib
from arcadelab.agents.replay import sum_tree
sum_tree.SumTree(2).find(numpy.zeros(1))
print(sum_tree.__file__, matplotlib.get_configdir(), sep="\\n")
"""


@pytest.fixture
def usual_folder(tmp_path, monkeypatch):
    (tmp_path / "home").touch()
    kept = {name: value for name, value in os.environ.items() if name not in VARIABLES}
    monkeypatch.setattr(os, "environ", kept | {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path)})
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.delitem(sys.modules, "numba", raising=False)  # this process's own cache stays where it is
    return tmp_path / f"arcadelab-cache-{os.getuid()}"


@pytest.mark.slow
def test_code_compiles_into_a_private_folder_without_a_warning(tmp_path, usual_folder):
    install = tmp_path / "site/arcadelab"
    shutil.copytree(Path(arcadelab.__file__).parent, install, ignore=shutil.ignore_patterns("__pycache__"))
    (install / "agents/replay/__pycache__").touch()
    environment = os.environ | {"PYTHONPATH": str(install.parent)}
    result = subprocess.run([sys.executable, "-c", PROGRAM], env=environment, capture_output=True, text=True)
    assert result.stderr == ""
    module, matplotlib_folder = map(Path, result.stdout.splitlines())
    assert module.is_relative_to(install) and matplotlib_folder.is_relative_to(usual_folder)
    assert list(usual_folder.rglob("*.nbi"))
    assert stat.S_IMODE(usual_folder.stat().st_mode) == 0o700


@pytest.mark.parametrize("found", ["private", "open to all", "a link"])
def test_a_folder_that_is_there_is_used_only_if_it_is_private(tmp_path, usual_folder, found):
    if found == "a link":
        usual_folder.symlink_to(tempfile.mkdtemp())
    else:
        usual_folder.mkdir()
        usual_folder.chmod(0o700 if found == "private" else 0o777)
    provide_cache_folders()
    chosen = Path(os.environ["NUMBA_CACHE_DIR"]).parent
    assert (chosen == usual_folder) == (found == "private")
    assert stat.S_IMODE(chosen.lstat().st_mode) == 0o700


def test_a_writable_home_and_the_users_own_choice_are_left_alone(tmp_path, usual_folder):
    os.environ["NUMBA_CACHE_DIR"] = "mine"
    provide_cache_folders()
    assert os.environ["NUMBA_CACHE_DIR"] == "mine"
    del os.environ["MPLCONFIGDIR"]
    os.environ["HOME"] = str(tmp_path)
    provide_cache_folders()
    assert "MPLCONFIGDIR" not in os.environ

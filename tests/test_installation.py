"""A wheel and a git install, each in a fresh virtual environment, run the quickstart from another folder."""

import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
SMALL = ["seeds=1", "steps=512", "agents=[random, ddqn]", "evaluation.max_steps=20", "video_seconds=0.2"]


def run(*command, cwd):
    return subprocess.run(list(map(str, command)), cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def snapshot(folder):
    """The working tree as a repository of its own, so that uncommitted work is tested too."""
    for name in run("git", "ls-files", "-co", "--exclude-standard", "-z", ":!results", cwd=ROOT).split("\0")[:-1]:
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "snapshot"]):
        run("git", *identity, *arguments, cwd=folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_quickstart_runs_from_an_installed_copy(source, tmp_path):
    repository, environment, elsewhere = snapshot(tmp_path / "repository"), tmp_path / "venv", tmp_path / "elsewhere"
    elsewhere.mkdir()
    venv.create(environment)
    python = environment / "bin/python"
    # The dependencies are borrowed, since torch alone takes minutes to install. A plain path runs no .pth file there,
    # so the editable arcadelab stays out of sight.
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    wanted = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, cwd=repository)
        (wanted,) = tmp_path.glob("*.whl")
    run(
        python, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--ignore-installed", wanted, cwd=elsewhere
    )
    shutil.rmtree(repository)
    assert run(python, "-c", "import arcadelab; print(arcadelab.__file__)", cwd=elsewhere).startswith(str(packages))

    arcadelab = environment / "bin/arcadelab"
    if source == "git":
        run(arcadelab, "init", ".", cwd=elsewhere)
        assert {"Makefile", "envs", "experiments", "tuning"} == {path.name for path in elsewhere.iterdir()}
    printed = run(arcadelab, "run", "quickstart", "--workers", 1, *(f"--set={each}" for each in SMALL), cwd=elsewhere)
    assert "ddqn will not learn: its budget ends before learning_starts" in printed
    out = elsewhere / "results/quickstart"
    assert pd.read_csv(out / "summary.csv").set_index("agent").steps.to_dict() == {"ddqn": 512, "random": 0}
    assert "video.mp4" in (out / "report/index.html").read_text()

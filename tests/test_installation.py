"""A wheel and a git install, each in a fresh virtual environment without our development packages."""

import os
import shutil
import subprocess
import sys
import venv
from importlib import metadata
from pathlib import Path

import pandas as pd
import pytest
from packaging.requirements import Requirement

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
SMALL = ["seeds=1", "steps=512", "agents=[random, ddqn]", "evaluation.max_steps=20", "video_seconds=0.2"]
SMALL += ["ddqn.learning_starts=128"]
NOT_NEEDED = ["pytest", "hypothesis", "mypy", "distributed", "playwright", "stable_retro", "gym_super_mario_bros"]
ORIGINS = """
import importlib.util, sys
for name in sys.argv[1:]:
    spec = importlib.util.find_spec(name)
    print(spec and spec.origin)
"""


def run(*command, cwd, env=None):
    env = env or {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    command = [str(part) for part in command]
    return subprocess.run(command, cwd=cwd, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout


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


def needed_by(requirements):
    """The installed distributions that pip would bring for these requirements, and no others."""
    found, waiting = {}, [(text, "") for text in requirements]
    while waiting:
        text, extra = waiting.pop()
        wanted = Requirement(text)
        if wanted.marker and not wanted.marker.evaluate({"extra": extra}):
            continue
        for its_extra in ("", *wanted.extras):
            if (wanted.name, its_extra) not in found:
                found[wanted.name, its_extra] = distribution = metadata.distribution(wanted.name)
                waiting += [(each, its_extra) for each in distribution.requires or []]
    return found.values()


def install(wanted, environment):
    """Returns the folder of packages. The dependencies are links to ours, since torch takes minutes to install."""
    venv.create(environment)
    (packages,) = environment.glob("lib/*/site-packages")
    build_tools = os.environ | {"PYTHONPATH": str(Path(pytest.__file__).parents[1])}
    pip = [environment / "bin/python", "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    run(*pip, "--ignore-installed", wanted, cwd=environment, env=build_tools)
    (arcadelab,) = metadata.distributions(path=[str(packages)])
    for distribution in needed_by(arcadelab.requires):
        for top in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(distribution.locate_file(top))
    return packages


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    return snapshot(tmp_path_factory.mktemp("repository"))


def test_quickstart_runs_from_a_wheel_with_only_its_declared_dependencies(repository, tmp_path):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, cwd=repository)
    (wheel,) = tmp_path.glob("*.whl")
    packages = install(wheel, tmp_path / "venv")
    origins = run(tmp_path / "venv/bin/python", "-c", ORIGINS, "arcadelab", *NOT_NEEDED, cwd=tmp_path).splitlines()
    assert origins == [str(packages / "arcadelab/__init__.py"), *["None"] * len(NOT_NEEDED)]

    settings = [f"--set={each}" for each in SMALL]
    run(tmp_path / "venv/bin/arcadelab", "run", "quickstart", "--workers", 1, *settings, cwd=tmp_path)
    out = tmp_path / "results/quickstart"
    assert pd.read_csv(out / "summary.csv").set_index("agent").steps.to_dict() == {"ddqn": 512, "random": 0}
    assert "video.mp4" in (out / "report/index.html").read_text()


def test_a_git_install_starts_a_project(repository, tmp_path):
    install(f"git+{repository.as_uri()}", tmp_path / "venv")
    arcadelab, project = tmp_path / "venv/bin/arcadelab", tmp_path / "project"
    run(arcadelab, "init", project, cwd=tmp_path)
    assert {"Makefile", "envs", "experiments", "tuning"} == {path.name for path in project.iterdir()}
    assert "ddqn" in run("make", "quickstart", f"ARCADELAB={arcadelab}", "ARGS=--dry-run", cwd=project)


@pytest.mark.parametrize(("target", "has_rom"), [("install", False), ("quickstart", False), ("mario", True)])
def test_marios_rom_is_installed_only_on_request(target, has_rom, tmp_path):
    commands = run("make", "--dry-run", target, f"VENV={tmp_path}/venv", cwd=ROOT)
    assert "pip install" in commands
    assert ("gym-super-mario-bros" in commands) == has_rom

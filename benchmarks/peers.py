"""Other tools, each in an environment of its own. Our packages lie beneath its own, so torch is fetched once."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from typing import Any

import torch

PACKAGES = {
    "sbx": ["sbx-rl==0.28.0", "box2d==2.3.10"],
    "rltools": ["rltools[mkl]==2.2.1"],
    "rl_zoo": ["rl_zoo3==2.9.2"],
}
ROOT = Path(__file__).parents[1]
_FOLDER = Path(sys.prefix) / "peers"


def python_of(peer: str) -> Path:
    """Installs it at the first call."""
    folder = _FOLDER / peer
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    python, done = Path(paths["scripts"]) / "python", folder / ".installed"
    if not done.exists() or done.read_text().split() != PACKAGES[peer]:
        venv.create(folder, clear=True)
        Path(paths["purelib"], "ours.pth").write_text(str(Path(torch.__file__).parents[1]))
        subprocess.run([python, "-I", "-m", "pip", "install", "-q", *PACKAGES[peer]], check=True)
        done.write_text(" ".join(PACKAGES[peer]))
    return python


def ask(peer: str, request: Any = None) -> list[Any]:
    """Run `benchmarks/<peer>_peer.py`, which prints a line of JSON for each answer."""
    command = [python_of(peer), "-m", f"benchmarks.{peer}_peer", json.dumps(request)]
    with_ours = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "src")])}
    printed = subprocess.run(command, env=with_ours, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [json.loads(line) for line in printed.splitlines() if line.startswith("{")]

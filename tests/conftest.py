import os
from contextlib import closing

import pytest

# Before torch loads. Workers run on one thread, and results are compared with theirs bit for bit.
os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ.setdefault("SDL_AUDIODRIVER", "dummy")


@pytest.fixture
def project(tmp_path, monkeypatch):
    from projects import Project

    with closing(Project(tmp_path / "my project", monkeypatch)) as project:
        yield project

"""The process from which runs are forked."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

LAUNCHER = """
import os, sys
from numba import njit
from arcadelab.workers import launcher

replies = os.dup(1)
os.dup2(2, 1)
launcher._load_libraries = njit(lambda: None) if sys.argv[1] == "compiles" else lambda: None
launcher._load_from_the_cache(replies)
os.write(replies, " ".join(sys.argv[1:]).encode())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere runs are not forked")
@pytest.mark.parametrize(("start", "reply"), [("compiles", b"compiles again"), ("cached", b"cached")])
def test_one_that_had_to_compile_starts_again_once(start, reply):
    assert subprocess.check_output([sys.executable, "-c", LAUNCHER, start]) == reply

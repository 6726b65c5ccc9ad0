"""Our agents against SBX's (SB3 on JAX), with RL Zoo's settings."""

from typing import Any

from benchmarks import peers


def measure() -> list[dict[str, Any]]:
    return peers.ask("sbx")

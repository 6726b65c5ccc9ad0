"""What a run has cost, summed over its pieces."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from arcadelab.machine import peak_rss_mb

_FIELDS = ("cpu_seconds", "evaluation_cpu_seconds", "checkpoint_wall_seconds", "wall_seconds", "peak_rss_mb")


class Costs:
    """All CPU time from construction on counts as training, except inside `evaluating` and `checkpointing`."""

    def __init__(self, earlier: dict[str, float] | None = None) -> None:
        self._totals = dict.fromkeys(_FIELDS, 0.0) | (earlier or {})
        self._cpu_goes_to: str | None = "cpu_seconds"
        self._cpu, self._wall = time.process_time(), time.perf_counter()

    def totals(self) -> dict[str, Any]:
        """By their names in run.json."""
        cpu, wall = time.process_time(), time.perf_counter()
        if self._cpu_goes_to:
            self._totals[self._cpu_goes_to] += cpu - self._cpu
        else:
            self._totals["checkpoint_wall_seconds"] += wall - self._wall
        self._totals["wall_seconds"] += wall - self._wall
        self._totals["peak_rss_mb"] = max(self._totals["peak_rss_mb"], peak_rss_mb())
        self._cpu, self._wall = cpu, wall
        return {name: round(value, 3) for name, value in self._totals.items()}

    @property
    def training_seconds(self) -> float:
        return float(self.totals()["cpu_seconds"])

    @contextmanager
    def _charging(self, account: str | None) -> Iterator[None]:
        self.totals()
        before, self._cpu_goes_to = self._cpu_goes_to, account
        try:
            yield
        finally:
            self.totals()
            self._cpu_goes_to = before

    def evaluating(self) -> Any:
        return self._charging("evaluation_cpu_seconds")

    def checkpointing(self) -> Any:
        return self._charging(None)

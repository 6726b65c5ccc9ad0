"""All that a run writes about itself while it trains: run.json, the CSV logs and TensorBoard."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from arcadelab.results.logs import RunLogs
from arcadelab.results.record import RunRecord, write_record
from arcadelab.results.tensorboard_log import TensorBoardLog
from arcadelab.training.costs import Costs

_SECONDS_BETWEEN_RECORDS = 1.0


class Recorder:
    def __init__(self, folder: Path, record: RunRecord, logs: RunLogs, state: dict[str, Any] | None) -> None:
        """`state` is a checkpoint's, or None to start from nothing."""
        self._folder, self.record, self._logs = folder, record, logs
        logs.rewind(state["positions"] if state else None)
        if state:
            self.record = record.model_copy(update=state["record"])
        self._tensorboard = TensorBoardLog(folder, self.record.steps + 1 if state else 0)
        self.costs = Costs(state["costs"] if state else None)
        self._episodes: list[dict[str, Any]] = []
        self._record_due = 0.0

    @staticmethod
    def can_continue(state: dict[str, Any], record: RunRecord, logs: RunLogs) -> bool:
        """A run has one precision from start to end, so on hardware that gives it another it starts afresh."""
        precision = record.agent.precision
        return state.get("precision", precision) == precision and logs.hold(state["positions"])

    def add_episode(self, step: int, episode: dict[str, Any]) -> None:
        self._episodes.append({**episode, "step": step, "t": self.costs.training_seconds})

    def _flush_episodes(self) -> None:
        self._logs.monitor.append(self._episodes)
        self._episodes = []

    def add_progress(self, agent: Any, logged: dict[str, float], *, keep_all: bool) -> None:
        """Without `keep_all`, only TensorBoard gets what has no column of its own."""
        if keep_all:
            self._logs.progress.widen(logged)
        values = dict(logged)
        for key, name in (("r", "rollout/ep_rew_mean"), ("l", "rollout/ep_len_mean"), ("score", "rollout/score")):
            if recent := [episode[key] for episode in agent.ep_info_buffer or () if key in episode]:
                values[name] = float(np.mean(recent))
        values |= {"time/cpu_seconds": self.costs.training_seconds, "time/episodes": agent.episodes_finished}
        self._logs.progress.append([values | {"time/total_timesteps": agent.num_timesteps}])
        self._tensorboard.add(agent.num_timesteps, values)
        self._flush_episodes()

    def add_evaluation(self, phase: str, step: int, rows: Sequence[dict[str, Any]]) -> None:
        shared = {"phase": phase, "step": step, "cpu_seconds": self.costs.training_seconds}
        self._logs.evaluations.append(row | shared for row in rows)
        known = {key: [row[key] for row in rows if row[key] is not None] for key in rows[0] if key != "episode"}
        self._tensorboard.add(
            step, {f"{phase}/{key}": float(np.mean(values)) for key, values in known.items() if values}
        )
        self.record.latest_score = float(np.mean(known["score"]))

    @property
    def record_is_due(self) -> bool:
        return time.monotonic() >= self._record_due

    def write_record(self, *, durable: bool = False, **changes: Any) -> None:
        self.record = self.record.model_copy(update=self.costs.totals() | changes)
        write_record(self._folder, self.record, durable=durable)
        self._record_due = time.monotonic() + _SECONDS_BETWEEN_RECORDS

    def sync(self) -> dict[str, Any]:
        """Put the logs safely on disk, and return where they stand."""
        self._flush_episodes()
        return self._logs.positions()

    def state_dict(self) -> dict[str, Any]:
        kept = {"steps", "episodes", "latest_score", "resumed_at", "resumed_exactly"}
        return {
            "positions": self.sync(),
            "costs": self.costs.totals(),
            "record": self.record.model_dump(include=kept),
            "precision": self.record.agent.precision,
        }

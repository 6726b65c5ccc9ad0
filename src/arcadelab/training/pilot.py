"""Turning a budget of CPU time into steps, by training for a few seconds and keeping nothing of it."""

from typing import Any

from arcadelab.training.loop import Stopped, Training

_SHARE_OF_THE_BUDGET = 0.1
_FEWEST_SECONDS, _MOST_SECONDS = 4.0, 60.0


class Paced(Stopped):
    def __init__(self, steps: int) -> None:
        self.steps = steps


class Pilot(Training):
    """It logs as a run does, since that costs time too, and it neither validates nor writes a checkpoint."""

    def __init__(self, *parts: Any) -> None:
        super().__init__(*parts)
        self._seconds = self._budget.cpu_seconds or 0.0
        self._timed = min(max(_SHARE_OF_THE_BUDGET * self._seconds, _FEWEST_SECONDS), _MOST_SECONDS)
        self._marks: list[tuple[int, float]] = []  # steps and CPU seconds, from the first update on

    def checkpoint(self) -> None:
        pass

    def _between_rollouts(self) -> None:
        steps, spent = self._agent.num_timesteps, self._recorder.costs.training_seconds
        if steps > self._job.agent.settings.first_update_step():
            self._marks.append((steps, spent))
        if spent >= self._seconds:
            raise Paced(max(steps, 1))
        if len(self._marks) > 2 and spent - self._marks[0][1] >= self._timed:
            # The first updates are slow, as caches fill.
            steps_before, spent_before = self._marks[len(self._marks) // 4]
            pace = (steps - steps_before) / (spent - spent_before)
            raise Paced(steps + round(pace * (self._seconds - spent)))
        if self._should_stop():
            raise Stopped

"""Live progress of runs, read from their run.json: a table on a terminal, and plain lines elsewhere."""

import sys
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice

from rich.console import Group, RenderableType
from rich.live import Live

from arcadelab.cli.terminal import console, duration, number, printable, show_drawing, table
from arcadelab.errors import InputError
from arcadelab.results.record import RunRecord, read_record
from arcadelab.study.job import Job, Outcome
from arcadelab.workers.runner import Observer

_SECONDS_BETWEEN_LINES = 20
_MOST_LISTED = 10
_HEADINGS = ("run", "done", "steps", "score", "steps/s", "left")


def _cells(job: Job, record: RunRecord) -> list[str]:
    share = record.share_done
    speed = record.steps / record.wall_seconds if record.steps and record.wall_seconds else None
    left = duration(record.wall_seconds * (1 - share) / share) if 0 < share < 1 else "testing" if share else ""
    return [job.label, f"{share:.0%}", f"{record.steps:,}", number(record.latest_score), number(speed), left]


class TerminalObserver(Observer):
    def __init__(self) -> None:
        self._console = console()
        self._live = Live(console=self._console, auto_refresh=False, transient=True) if sys.stdout.isatty() else None
        self._total = self._ended = self._workers = 0
        self._race: list[RenderableType] = []
        self._places: dict[tuple[str, str], str] | None = None  # None until a race has begun
        self._began = time.monotonic()
        self._line_due = self._began + _SECONDS_BETWEEN_LINES

    def note(self, message: str) -> None:
        self._console.print(message, soft_wrap=True)

    def reused(self, count: int) -> None:
        self.note(f"Runs reused from other studies: {count}.")

    def kept(self, others: Sequence[str]) -> None:
        if others:
            self.note("Also in the folder, and in no table:")
        for sentence in others[:_MOST_LISTED]:
            self.note(f"  {printable(sentence)}")
        if len(others) > _MOST_LISTED:
            self.note(f"  ... and {len(others) - _MOST_LISTED} more, which the report lists.")

    def racing(self, rows: Sequence[Sequence[str]], runs_left: int, seconds_left: float | None) -> None:
        time_left = f", or about {duration(seconds_left)}" if seconds_left else ""
        runs = "1 run is" if runs_left == 1 else f"{runs_left:,} runs are"
        left = f"At most {runs} left{time_left}." if runs_left else ""
        self._race = [table(("game", "agent", "seeds", "place"), rows, 4), left, ""]
        if self._places is None:
            self._places = {}
            self.note(f"Racing until each game has its answer, {self._workers} at a time. {left}")
        for game, agent, _, place in rows:
            if self._places.get((game, agent), "in") != place:  # also on a terminal, whose table goes at the end
                self._places[game, agent] = place
                self.note(printable(f"{game} / {agent}: {place}. {left}".rstrip()))

    def drawing(self, done: int, total: int) -> None:
        self.close()
        show_drawing(done, total)

    def started(self, jobs: Sequence[Job], skipped: int, workers: int) -> None:
        self._total, self._ended, self._workers = len(jobs), 0, workers
        self._race, self._places = [], None
        if jobs:
            before = f" Finished before: {skipped}." if skipped else ""
            self.note(f"Runs to do: {len(jobs)}, {workers} at a time.{before}")
        elif skipped:
            self.note("Every run is finished already.")

    def running(self, jobs: Collection[Job]) -> None:
        if not jobs or (not self._live and time.monotonic() < self._line_due):
            return
        rows = []
        for job in islice(jobs, self._workers):  # jobs start in the order in which they were handed out
            with suppress(InputError):  # it has not written its record yet
                rows.append(_cells(job, read_record(job.folder)))
        if self._live:
            count = f"{self._ended} of {self._total} runs ended, " if self._total else ""
            footer = f"{count}{duration(time.monotonic() - self._began)} so far"
            self._live.start()
            self._live.update(Group(*self._race, table(_HEADINGS, rows, 1), footer), refresh=True)
            return
        self._line_due = time.monotonic() + _SECONDS_BETWEEN_LINES
        for label, *cells in rows:
            facts = (f"{heading} {cell}" for heading, cell in zip(_HEADINGS[1:], cells, strict=True) if cell)
            self.note(f"{label}: {', '.join(facts)}")

    def ended(self, job: Job, outcome: Outcome) -> None:
        self._ended += 1
        count = f"[{self._ended}/{self._total}] " if self._total else ""
        if outcome.is_failure:
            self.note(f"{count}{job.label} failed: {outcome.message}")
        elif outcome.status == "finished" and job.test:
            record = read_record(job.folder)
            self.note(
                f"{count}{job.label}: test score {number(record.latest_score)} in {duration(record.wall_seconds)}"
            )

    def close(self) -> None:
        if self._live:
            self._live.stop()


@contextmanager
def watching() -> Iterator[TerminalObserver]:
    observer = TerminalObserver()
    try:
        yield observer
    except KeyboardInterrupt:
        observer.close()
        print("Interrupted. Run the same command again to go on.", file=sys.stderr)
        raise
    finally:
        observer.close()

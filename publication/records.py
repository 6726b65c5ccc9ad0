"""What one agent reaches on each game, beside its target: from plain pixels, and with aids."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from arcadelab.groups import grouped
from arcadelab.report.blocks import Column, Table
from arcadelab.report.wording import Format, compact, fixed_format, listed, percent, time_taken, whole
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.contenders import Contender
from arcadelab.stats.intervals import Floats
from publication.studies import comparisons, is_complete, processors
from publication.timing import Timing


@dataclass(frozen=True)
class Record:
    study: str
    game: str  # as the study names it
    title: str
    unit: str  # "won" and "cleared" count games; any other is the score's
    target: float

    @property
    def comparison(self) -> Comparison:
        (found,) = (each for each in comparisons(self.study) if each.title == self.game)
        return found

    @property
    def contender(self) -> Contender:
        (learner,) = self.comparison.learners
        return learner

    @property
    def column(self) -> str:
        return "success" if self.unit in ("won", "cleared") else "score"

    @property
    def of_seeds(self) -> Floats:
        return self.contender.test_means(self.column)

    @property
    def of_random_play(self) -> float:
        assert self.comparison.baseline
        return self.comparison.baseline.test_mean(self.column)

    @property
    def form(self) -> Format:
        return percent if self.column == "success" else fixed_format(self.of_seeds)

    @property
    def result(self) -> str:
        return f"{self.form(self.of_seeds.mean())} {self.unit}"

    @property
    def range(self) -> str:
        return f"{self.form(self.of_seeds.min())} to {self.form(self.of_seeds.max())}"

    @property
    def standing(self) -> str:
        target = f"{self.target:.0%}" if self.column == "success" else whole(self.target)
        outcome = "met" if self.of_seeds.mean() >= self.target else "missed"
        return f"{target}: {outcome}{'' if is_complete(self.study) else ' so far'}"


PLAIN = [
    Record("one-recipe", "flappy-bird-plain", "Flappy Bird", "pipes", 150),
    Record("one-recipe", "frogger-plain", "Frogger", "points", 100),
    Record("one-recipe", "mario-plain", "Mario 1-1", "cleared", 0.8),
    Record("one-recipe", "pong", "Pong", "points", 10),
    Record("one-recipe", "breakout", "Breakout", "points", 50),
]
AIDED = [
    Record("record-space-survival", "space-survival", "Space Survival", "won", 0.99),
    Record("record-flappy-bird", "flappy-bird", "Flappy Bird", "pipes", 300),
    Record("record-frogger", "frogger", "Frogger", "points", 125),
    Record("record-mario", "mario", "Mario 1-1", "cleared", 0.9),
]
# For each of AIDED: the earlier study's result, and the best public one.
_OTHERS = [
    ("20% won", "The earlier study's"),
    ("About 1 pipe, under harder rules", "116.2 pipes, on another clone"),
    ("About 15", "122.2 at 5M steps"),
    ("Close to random", "100% at 4.5M steps, with seven actions"),
]


def plain_table() -> Table:
    random_play = Column("Random play", [each.form(each.of_random_play) for each in PLAIN])
    return _table(PLAIN, "The five games that it was developed on", [random_play, _targets(PLAIN)])


def aided_table() -> Table:
    earlier, public = zip(*_OTHERS, strict=True)
    others = [Column("Earlier study", earlier), Column("Best public result", public)]
    return _table(AIDED, "Our best results with aids", [_targets(AIDED), *others])


def readme_table() -> Table:
    inputs = ["Plain pixels"] * len(PLAIN) + ["Aided"] * len(AIDED)
    return _table([*PLAIN, *AIDED], "Results", [Column("Setting", inputs)])


def _targets(records: Sequence[Record]) -> Column:
    return Column("Target for the mean", [each.standing for each in records])


def _table(records: Sequence[Record], title: str, more: Sequence[Column]) -> Table:
    agents = [each.contender for each in records]
    timing = Timing.of([each.comparison for each in records])
    columns = [
        Column("Game", [each.title for each in records]),
        Column("Agent", [each.agent for each in agents]),
        Column("Test result", [each.result for each in records]),
        Column("Range (seeds)", [f"{each.range} ({each.contender.seeds})" for each in records]),
        *more,
        Column("Steps", [each.setup.budget["steps"] for each in agents], compact),
        Column("CPU", [timing.cost(each, "cpu_seconds") for each in agents], time_taken),
        Column("Memory (MB)", [timing.cost(each, "peak_rss_mb") for each in agents], whole),
    ]
    games = min(len(run.test_games["score"]) for each in agents for run in each.finished)
    note = f"The mean, range and number of the seeds' final models, each on {games} or more test games."
    return Table("results", title, columns, " ".join([note, timing.note(), *_timed_elsewhere(records, timing)]))


def _timed_elsewhere(records: Sequence[Record], timing: Timing) -> Iterator[str]:
    others = [each for each in records if not timing.runs_of(each.contender).runs]
    for group in grouped(others, lambda each: processors([each.contender])):
        times = [f"{each.title} takes {time_taken(each.contender.cost('cpu_seconds').value)}" for each in group]
        yield f"A dash stands for {processors([group[0].contender])}, where {listed(times)}."

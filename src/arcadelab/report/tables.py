"""The tables of one game."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from arcadelab.report.blocks import Column, Link, Table
from arcadelab.report.race_words import place_in
from arcadelab.report.verdicts import seeds_to_settle
from arcadelab.report.wording import MISSING, counted, fixed_format, percent, processor_suffix, spell, whole
from arcadelab.results.run import Run
from arcadelab.stats.comparisons import DEFAULT_TARGET_SHARE, Comparison
from arcadelab.stats.contenders import Contender
from arcadelab.stats.pairs import Pair
from arcadelab.stats.race import Race

MOST_ROWS_UNFOLDED = 20
_USUAL_COLUMNS = ("score", "reward", "length", "success", "truncated")


def agent_columns(contenders: Sequence[Contender]) -> list[Column]:
    return [
        Column("Agent", [each.name for each in contenders]),
        Column("Seeds", [each.seeds for each in contenders], whole),
    ]


def score_table(comparison: Comparison) -> Iterator[Table]:
    rows = comparison.ranked
    form = fixed_format(each.score for each in rows)
    measures = [
        Column("Mean score", [each.score for each in rows], form),
        Column("IQM", [each.iqm for each in rows], form),
        Column("Worst seed", [each.worst_score for each in rows], form),
        Column("Success", [each.success for each in rows], percent),
        *(Column(name, [each.test_mean(name) for each in rows]) for name in _extras(rows)),
        Column("Length", [each.test_mean("length") for each in rows]),
        Column("Reward per step", [each.reward_per_step for each in rows]),
        Column("Cut off", [each.test_mean("truncated") or np.nan for each in rows], percent),
    ]
    shown = _with_numbers(measures)
    note = "Brackets hold 95% intervals over seeds. IQM is the mean of the middle half of the seeds."
    if games := sorted({len(run.test_games["score"]) for each in rows for run in each.finished if run.test_games}):
        played = " or ".join(counted(count, "test game") for count in games)
        note = f"A seed's score is its final model's mean over {played}. {note} Length is in agent steps."
    if any(column.title == "Cut off" for column in shown):
        note += " Cut off is the share of games that a limit on steps or score ended."
    if any(run.setup.acting for each in rows for run in each.finished if not each.is_baseline):
        shown.append(Column("Acting", [_acting(each) for each in rows]))
        note += " Acting is how it played its test games: always its best action (greedy), or not (noisy)."
    yield Table("scores", "Scores", [*agent_columns(rows), *shown], note)


def _acting(contender: Contender) -> str:
    if contender.is_baseline:
        return MISSING
    ways = Counter(run.setup.acting or "not recorded" for run in contender.finished)
    if len(ways) == 1:
        return next(iter(ways))
    return ", ".join(f"{count} {way}" for way, count in sorted(ways.items()))


def difference_tables(comparison: Comparison) -> Iterator[Table]:
    if comparison.race:
        yield from _race_tables(comparison, comparison.race)
        return
    if main := [*comparison.against_the_first, *comparison.against_random]:
        note = (
            "The agent with the highest mean leads if its 95% interval against each rival is above 0. The intervals "
            "against random play are widened to hold together. The seeds needed are a rough guide: they take today's "
            "gap and spread to be the true ones."
        )
        yield pairs_table("differences", "Differences in mean score", main, note)
    if len(comparison.between_learners) > len(comparison.against_the_first):
        note = "For a full ranking. The intervals are widened so that all of them hold together 95% of the time."
        yield pairs_table("all-pairs", "Every pair of agents", comparison.between_learners, note, folded=True)


def _race_tables(comparison: Comparison, race: Race) -> Iterator[Table]:
    names = [*race.left, *reversed(race.dropped)]
    if len(names) > 1:
        columns = [
            Column("Agent", names),
            Column("Seeds", [race.used[name] for name in names], whole),
            Column("Place", [place_in(race, name) for name in names]),
        ]
        note = "The race looked after each seed. Its intervals allow for all the looks, so early ones are wide."
        yield Table("race", "The race", columns, note)
    if comparison.against_random:
        note = "The intervals are widened so that all of them hold together 95% of the time."
        yield pairs_table("differences", "Against random play", comparison.against_random, note)


def pairs_table(name: str, title: str, rows: Sequence[Pair], note: str = "", folded: bool = False) -> Table:
    columns = [
        Column("Agent", [each.first.name for each in rows]),
        Column("Against", [each.second.name for each in rows]),
        Column("Difference", [each.difference for each in rows]),
        Column("Verdict", [outcome(each) for each in rows]),
    ]
    return Table(name, title, columns, note, folded or len(rows) > MOST_ROWS_UNFOLDED)


def cost_tables(comparison: Comparison) -> Iterator[Table]:
    """One for each kind of processor."""
    for processor, learners in comparison.by_processor.items():
        rows = Comparison(processor, learners).ranked
        if any(run.costs for each in rows for run in each.finished):
            yield _cost_table(comparison, rows, "Costs" + processor_suffix(comparison, processor))


def _cost_table(comparison: Comparison, rows: Sequence[Contender], title: str) -> Table:
    target = comparison.target
    columns = _with_numbers(
        [
            Column("Steps", [each.cost("steps").value for each in rows], whole),
            Column("CPU (s)", [each.cost("cpu_seconds").value for each in rows]),
            Column("Memory (MB)", [each.cost("peak_rss_mb").value for each in rows], whole),
            Column("Parameters", [each.cost("parameters").value for each in rows], whole),
        ]
    )
    note = "Means per run."
    if any(each.setup.is_ours for each in rows):
        note += " CPU time is training alone, and memory is the peak of the run's process."
    if np.isfinite(target) and all(each.finished[0].validations for each in rows):
        to_target = [
            Column("Seeds at target", [each.seeds_reaching(target) for each in rows], whole),
            Column("Steps to target", [each.cost_to_reach(target, "step") for each in rows], whole),
            Column("CPU to target (s)", [each.cost_to_reach(target, "cpu_seconds") for each in rows]),
        ]
        columns += to_target if rows[0].setup.is_ours else _with_numbers(to_target)
        note += f" The target is a validation score of {spell(target)}"
        if comparison.stated_target is None:
            note += f", {DEFAULT_TARGET_SHARE:.0%} of the way from no skill to the best mean"
        note += (
            ". The cost of first reaching it is the median over all seeds, and is given only if more than half got "
            "there."
        )
    return Table("costs", title, [*agent_columns(rows), *columns], note)


def forgetting_table(comparison: Comparison) -> Iterator[Table]:
    rows = [each for each in comparison.ranked_learners if np.isfinite(each.fall.value)]
    if not rows:
        return
    peaks = [each.best_validation for each in rows]
    form = fixed_format(peaks)
    columns = [
        Column("Best validation", peaks, form),
        Column("Apparent fall", [each.apparent_fall for each in rows], form),
        Column("Corrected fall", [each.fall for each in rows], form),
    ]
    note = (
        "From a run's best validation to its last. The best of many noisy scores owes something to luck, so for the "
        "corrected fall one half of the validation games picks the peak and the other half measures it."
    )
    yield Table("forgetting", "Forgetting", [*agent_columns(rows), *columns], note)


def published_table(comparison: Comparison) -> Iterator[Table]:
    if rows := comparison.published:
        columns = [
            Column("Result", [each.label for each in rows]),
            Column("Score", [each.score for each in rows]),
            Column("Source", [each.source for each in rows]),
        ]
        yield Table("published", "Published scores", columns, "Measured under another protocol, so only a rough guide.")


def video_table(comparison: Comparison) -> Iterator[Table]:
    rows = []
    for contender in comparison.ranked:
        run = contender.median_run.origin
        if isinstance(run, Run) and run.record.video and run.video:
            rows.append((contender.name, run.record.seed, run.record.video, run.video))
    if rows:
        links = [Link(f"{'first' if film.cut else 'all'} {film.seconds:.3g} s", path) for _, _, film, path in rows]
        columns = [
            Column("Agent", [name for name, *_ in rows]),
            Column("Seed", [seed for _, seed, *_ in rows], str),
            Column("Score", [film.score for _, _, film, _ in rows]),
            Column("Video", links),
        ]
        yield Table("videos", "Videos", columns, "The median test game of each agent's median seed.")


def outcome(pair: Pair) -> str:
    if pair.settled:
        return "better" if pair.difference.value > 0 else "worse"
    return f"not settled: needs {seeds_to_settle(pair)}" if pair.difference.value else "tied"


def _extras(contenders: Sequence[Contender]) -> list[str]:
    """The game's own columns that every run has."""
    games = [run.test_games for each in contenders for run in each.finished]
    return [name for name in games[0] if name not in _USUAL_COLUMNS and all(name in each for each in games)]


def _with_numbers(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if set(column.texts) != {MISSING}]


MAIN_TABLES = (score_table, difference_tables, cost_tables, published_table, video_table)

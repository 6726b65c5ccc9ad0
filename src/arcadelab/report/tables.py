"""The tables of one game."""

from collections.abc import Iterator, Sequence

import numpy as np

from arcadelab.report.blocks import Column, Link, Table
from arcadelab.report.contenders import Contender
from arcadelab.report.contests import DEFAULT_TARGET_SHARE, Contest
from arcadelab.report.differences import Comparison
from arcadelab.report.verdicts import leader_comparisons, seeds_to_settle
from arcadelab.report.wording import MISSING, counted, fixed_format, percent, spell, whole
from arcadelab.results.logs import EVALUATION_COLUMNS
from arcadelab.stats.intervals import interquartile_mean, mean_interval

MOST_ROWS_UNFOLDED = 20


def agent_columns(contenders: Sequence[Contender]) -> list[Column]:
    return [
        Column("Agent", [each.name for each in contenders]),
        Column("Seeds", [each.seeds for each in contenders], whole),
    ]


def score_table(contest: Contest) -> Iterator[Table]:
    rows = contest.ranked
    form = fixed_format(each.score for each in rows)
    measures = [
        Column("Mean score", [each.score for each in rows], form),
        Column("IQM", [interquartile_mean(each.scores) for each in rows], form),
        Column("Worst seed", [each.scores.min() for each in rows], form),
        Column("Success", [each.success for each in rows], percent),
        *(Column(name, [each.per_run(name).mean() for each in rows]) for name in _extras(rows)),
        Column("Length", [each.per_run("length").mean() for each in rows]),
        Column("Reward per step", [(each.per_run("reward") / each.per_run("length")).mean() for each in rows]),
        Column("Cut off", [each.per_run("truncated").mean() or np.nan for each in rows], percent),
    ]
    games = sorted({len(run.test_games) for each in rows for run in each.finished})
    played = " or ".join(counted(count, "test game") for count in games)
    shown = _with_numbers(measures)
    note = (
        f"A seed's score is its final model's mean over {played}. Brackets hold "
        "95% intervals over seeds. IQM is the mean of the middle half of the seeds. Length is in agent steps."
    )
    if shown[-1] is measures[-1]:
        note += " Cut off is the share of games that a limit on steps or score ended."
    yield Table("scores", "Scores", [*agent_columns(rows), *shown], note)


def difference_tables(contest: Contest) -> Iterator[Table]:
    main = [*leader_comparisons(contest), *contest.against_random]
    if main:
        note = (
            "The intervals are widened so that those of all pairs of agents hold together 95% of the time, and "
            "likewise those against random play. The seeds needed are a rough guide: they take today's gap and spread "
            "to be the true ones."
        )
        yield comparison_table("differences", "Differences in mean score", main, note)
    if len(contest.between_learners) > len(leader_comparisons(contest)):
        yield comparison_table("all-pairs", "Every pair of agents", contest.between_learners, folded=True)


def comparison_table(name: str, title: str, rows: Sequence[Comparison], note: str = "", folded: bool = False) -> Table:
    columns = [
        Column("Agent", [each.first.name for each in rows]),
        Column("Against", [each.second.name for each in rows]),
        Column("Difference", [each.difference for each in rows]),
        Column("Verdict", [outcome(each) for each in rows]),
    ]
    return Table(name, title, columns, note, folded or len(rows) > MOST_ROWS_UNFOLDED)


def cost_table(contest: Contest) -> Iterator[Table]:
    rows, target = contest.ranked_learners, contest.target
    if not rows:
        return
    columns = [
        Column("Steps", [each.mean_cost("steps") for each in rows], whole),
        Column("CPU (s)", [each.mean_cost("cpu_seconds") for each in rows]),
        Column("Memory (MB)", [each.mean_cost("peak_rss_mb") for each in rows], whole),
        Column("Parameters", [each.mean_cost("parameters") for each in rows], whole),
    ]
    note = "Means per run. CPU time is training alone, and memory is the peak of the run's process."
    if np.isfinite(target):
        steps, seconds = (
            [np.array([run.first_reaching(target, unit) for run in each.finished_histories]) for each in rows]
            for unit in ("step", "cpu_seconds")
        )
        columns += [
            Column("Seeds at target", [np.isfinite(each).sum() for each in steps], whole),
            Column("Steps to target", [np.median(each) for each in steps], whole),
            Column("CPU to target (s)", [np.median(each) for each in seconds]),
        ]
        origin = f", {DEFAULT_TARGET_SHARE:.0%} of the way from no skill to the best mean" * (
            contest.stated_target is None
        )
        note += (
            f" The target is a validation score of {spell(target)}{origin}. The cost of first reaching it is the "
            "median over all seeds, and is given only if more than half got there."
        )
    yield Table("costs", "Costs", [*agent_columns(rows), *columns], note)


def forgetting_table(contest: Contest) -> Iterator[Table]:
    rows = [each for each in contest.ranked_learners if np.isfinite(each.falls).all()]
    if not rows:
        return
    peaks = [np.mean([run.validation().y.max() for run in each.finished_histories]) for each in rows]
    apparent = [float(np.mean([run.apparent_fall for run in each.finished_histories])) for each in rows]
    form = fixed_format(peaks)
    columns = [
        Column("Best validation", peaks, form),
        Column("Apparent fall", apparent, form),
        Column("Corrected fall", [mean_interval(each.falls) for each in rows], form),
    ]
    note = (
        "From a run's best validation to its last. The best of many noisy scores owes something to luck, so for the "
        "corrected fall one half of the validation games picks the peak and the other half measures it."
    )
    yield Table("forgetting", "Forgetting", [*agent_columns(rows), *columns], note)


def published_table(contest: Contest) -> Iterator[Table]:
    if rows := contest.published:
        columns = [
            Column("Result", [each.label for each in rows]),
            Column("Score", [each.score for each in rows]),
            Column("Source", [each.source for each in rows]),
        ]
        yield Table("published", "Published scores", columns, "Measured under another protocol, so only a rough guide.")


def video_table(contest: Contest) -> Iterator[Table]:
    medians = [(each.name, each.median_run) for each in contest.ranked]
    rows = [
        (name, run.record.seed, run.record.video, run.video) for name, run in medians if run.record.video and run.video
    ]
    if rows:
        links = [Link(f"{'first' if film.cut else 'all'} {film.seconds:.3g} s", path) for _, _, film, path in rows]
        columns = [
            Column("Agent", [name for name, *_ in rows]),
            Column("Seed", [seed for _, seed, *_ in rows], str),
            Column("Score", [film.score for _, _, film, _ in rows]),
            Column("Video", links),
        ]
        yield Table("videos", "Videos", columns, "The median test game of each agent's median seed.")


def outcome(comparison: Comparison) -> str:
    if comparison.settled:
        return "better" if comparison.difference.value > 0 else "worse"
    return f"not settled: needs {seeds_to_settle(comparison)}" if comparison.difference.value else "tied"


def _extras(contenders: Sequence[Contender]) -> list[str]:
    """The game's own numeric columns that every run has."""
    frames = [run.evaluations for each in contenders for run in each.finished]
    names = [name for name in frames[0] if name not in EVALUATION_COLUMNS]
    return [name for name in names if all(name in frame and frame[name].dtype.kind in "fiub" for frame in frames)]


def _with_numbers(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if set(column.texts) != {MISSING}]


ABOVE_THE_PLOTS = (score_table, difference_tables, cost_table)
BELOW_THE_PLOTS = (forgetting_table, published_table, video_table)

"""The order of a report."""

from collections import Counter
from collections.abc import Iterator, Sequence

from arcadelab.report.across_games import across_games
from arcadelab.report.answers import answer, overview
from arcadelab.report.blocks import (
    Answer,
    Block,
    Bullets,
    Column,
    Figure,
    Fold,
    Heading,
    Paragraph,
    Section,
    Table,
    Verdict,
)
from arcadelab.report.claim_table import JudgedClaim, claims_table, judge_claims
from arcadelab.report.fairness import unequal_setups
from arcadelab.report.plots import LEADING_PLOTS, PLOTS, figures_of, learning
from arcadelab.report.provenance import provenance
from arcadelab.report.tables import MAIN_TABLES, MOST_ROWS_UNFOLDED, forgetting_table
from arcadelab.report.variants import variants
from arcadelab.report.wording import counted, whole
from arcadelab.results.reading import Results
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.pooling import Pooled, pool

FEW_GAMES = 4  # more need an overview
MOST_GAMES_IN_FULL = 8  # of other tools' games; past that, each gets only its tables and learning curves
MOST_GAMES_SHOWN = 100  # of those too; the rest are in verdicts.csv and summary.csv
HOW_TO_READ = (
    "In a game's chart a dot is a seed and the upright mark their mean. Pale bars and brackets hold 95% intervals. "
    "A question that is not settled is still open: it does not mean that the agents are equal."
)


def sections_of(
    results: Results | None,
    comparisons: Sequence[Comparison],
    verdicts: Sequence[str] = (),
    extra: Sequence[Section] = (),
    claims: Sequence[JudgedClaim] | None = None,
    notes: Sequence[str] = (),
) -> list[Section]:
    """`verdicts` go before those of the games. `notes` say what was read from other tools."""
    if claims is None:
        claims = judge_claims(results) if results else []
    theirs = [each for each in comparisons if not each.contenders[0].setup.is_ours]
    brief = set(theirs) if len(theirs) > MOST_GAMES_IN_FULL else set()
    unshown = set(theirs[MOST_GAMES_SHOWN:])
    # Damage comes to light as the logs are read, so the games come before anything that reports it.
    games = {
        each: brief_section(each) if each in brief else game_section(each)
        for each in comparisons
        if each not in unshown
    }
    pooled = pool(comparisons)
    across = [*across_games(comparisons, pooled), *variants(comparisons)]
    body = [*across, *games.values()] if _needs_overview(comparisons) else [*games.values(), *across]
    if claims:
        body.insert(0, Section("Claims", [claims_table(claims)]))

    remarks: list[Block] = [*map(Paragraph, notes), *_remarks(results)]
    if unshown:
        remarks.append(Paragraph(f"This page shows {len(games)} of {len(comparisons):,} games. verdicts.csv has all."))
    cards = [answer(each, score_figure_in(section)) for each, section in games.items()]
    opening: list[Block] = [*map(Verdict, verdicts)]
    if _needs_overview(comparisons):
        first = overview(comparisons, pooled)
        opening += [first, *remarks, Paragraph(HOW_TO_READ), *cards, *_wanted_table(comparisons)]
        opening += [Fold("The first chart as a file"), first.figure] if first.figure else []
    else:
        opening += [*cards, *_wanted_table(comparisons), *remarks, Paragraph(HOW_TO_READ)]
    closing = [provenance(results, comparisons)] if results else []
    return [Section("Verdicts", opening), *body, *extra, *closing]


def answers_of(comparisons: Sequence[Comparison], pooled: Pooled | None, most: int) -> list[Answer]:
    first = [overview(comparisons, pooled)] if _needs_overview(comparisons) else []
    return [*first, *map(answer, comparisons[:most])]


def _needs_overview(comparisons: Sequence[Comparison]) -> bool:
    return len(comparisons) > FEW_GAMES or sum(each.scale is not None for each in comparisons) > 1


def score_figure_in(section: Section) -> Figure | None:
    return next((block for block in section.blocks if isinstance(block, Figure) and block.name == "scores"), None)


def _remarks(results: Results | None) -> Iterator[Paragraph]:
    if results is None:
        return
    edits = Counter(edit for run in results.each for edit in run.record.context.harmless_edits)
    for edit, runs in sorted(edits.items()):
        yield Paragraph(f"Declared harmless, for {counted(runs, 'run')} that it came after: {edit}.")
    if results.problems:
        yield Paragraph(f"Provenance lists {counted(len(results.problems), 'damaged or missing file')}.")


def _wanted_table(comparisons: Sequence[Comparison]) -> Iterator[Table]:
    rows = [(each.title, *wanted) for each in comparisons if each.race for wanted in each.race.wanted.items()]
    if rows:
        games, agents, seeds = zip(*rows, strict=True)
        columns = [Column("Game", games), Column("Agent", agents), Column("Seeds in all", seeds, whole)]
        note = "The totals that the race needs for its next look."
        yield Table("wanted", "Seeds wanted next", columns, note, len(rows) > MOST_ROWS_UNFOLDED)


def game_section(comparison: Comparison) -> Section:
    leading = [*figures_of(comparison, LEADING_PLOTS), *unequal_terms_blocks(comparison)]
    blocks = [*leading, Fold("Scores, differences and costs"), *_tables(comparison), Fold("More plots and diagnostics")]
    blocks += [*figures_of(comparison, PLOTS), *forgetting_table(comparison)]
    return Section(comparison.title, blocks)


def brief_section(comparison: Comparison) -> Section:
    blocks = [*learning.by_steps(comparison), *unequal_terms_blocks(comparison), *_tables(comparison)]
    return Section(comparison.title, blocks, folded=True)


def _tables(comparison: Comparison) -> list[Block]:
    if not comparison.ranked:
        return [Paragraph("No run has finished.")]
    return [table for tables in MAIN_TABLES for table in tables(comparison)]


def unequal_terms_blocks(comparison: Comparison) -> list[Block]:
    items = [f"{topic.capitalize()}: {text}." for topic, text in unequal_setups(comparison).items()]
    return [Heading("Unequal terms"), Bullets(items)] if items else []

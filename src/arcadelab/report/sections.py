"""The order of a report."""

from collections import Counter
from collections.abc import Sequence

from arcadelab.report.across_games import across_games
from arcadelab.report.blocks import Block, Bullets, Heading, Paragraph, Section, Verdict
from arcadelab.report.claim_table import JudgedClaim, claims_table, judge_claims
from arcadelab.report.fairness import unequal_setups
from arcadelab.report.plots import PLOTS
from arcadelab.report.provenance import provenance
from arcadelab.report.tables import ABOVE_THE_PLOTS, BELOW_THE_PLOTS
from arcadelab.report.variants import variants
from arcadelab.report.wording import counted
from arcadelab.results.reading import Results
from arcadelab.stats.comparisons import Comparison

_HOW_TO_READ = (
    "Each trained run counts as one piece of evidence, however many games it played. Brackets hold 95% intervals, "
    "and a leader has to beat every rival. A question that is not settled is still open: "
    "it does not mean that the agents are equal."
)


def sections_of(
    results: Results,
    comparisons: Sequence[Comparison],
    verdicts: Sequence[str],
    extra: Sequence[Section],
    claims: Sequence[JudgedClaim] | None = None,
) -> list[Section]:
    if claims is None:
        claims = judge_claims(results)
    # Damage comes to light as the logs are read, so the games come before anything that reports it.
    body = [
        *across_games(comparisons),
        *variants(comparisons),
        *map(game_section, comparisons),
        *extra,
    ]
    if claims:
        body.insert(0, Section("Claims", [claims_table(claims)]))
    opening: list[Block] = [*map(Verdict, verdicts), Paragraph(_HOW_TO_READ)]
    edits = Counter(edit for run in results.each for edit in run.record.context.harmless_edits)
    for edit, runs in sorted(edits.items()):
        opening.append(Paragraph(f"Declared harmless, for {counted(runs, 'run')} that it came after: {edit}."))
    if results.problems:
        opening.append(Paragraph(f"Provenance lists {counted(len(results.problems), 'damaged or missing file')}."))
    return [Section("Verdicts", opening), *body, provenance(results, comparisons)]


def game_section(comparison: Comparison) -> Section:
    blocks = unequal_terms_blocks(comparison)
    if comparison.ranked:
        blocks += [table for tables in ABOVE_THE_PLOTS for table in tables(comparison)]
    else:
        blocks.append(Paragraph("No run has finished."))
    blocks += [figure for plot in PLOTS for figure in plot(comparison)]
    blocks += [table for tables in BELOW_THE_PLOTS for table in tables(comparison)]
    return Section(comparison.title, blocks)


def unequal_terms_blocks(comparison: Comparison) -> list[Block]:
    items = [f"{topic.capitalize()}: {text}." for topic, text in unequal_setups(comparison).items()]
    return [Heading("Unequal terms"), Bullets(items)] if items else []

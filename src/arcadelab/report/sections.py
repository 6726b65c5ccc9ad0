"""The order of a report."""

from collections.abc import Sequence

from arcadelab.report.across_games import across_games
from arcadelab.report.blocks import Block, Bullets, Heading, Paragraph, Section, Verdict
from arcadelab.report.claims import claim_sections
from arcadelab.report.contests import Contest
from arcadelab.report.plots import PLOTS
from arcadelab.report.provenance import provenance
from arcadelab.report.tables import ABOVE_THE_PLOTS, BELOW_THE_PLOTS
from arcadelab.report.terms import unequal_terms
from arcadelab.report.variants import variants
from arcadelab.report.wording import counted
from arcadelab.results.reading import Results

_HOW_TO_READ = (
    "Each trained run counts as one piece of evidence, however many games it played. Brackets hold 95% intervals, "
    "which for differences are corrected for the number of comparisons. A question that is not settled is still open: "
    "it does not mean that the agents are equal."
)


def sections_of(
    results: Results, contests: Sequence[Contest], verdicts: Sequence[str], extra: Sequence[Section]
) -> list[Section]:
    # Damage comes to light as the logs are read, so the games come before anything that reports it.
    body = [
        *claim_sections(results.studies_with_claims),
        *across_games(contests),
        *variants(contests),
        *map(_game, contests),
        *extra,
    ]
    opening: list[Block] = [*map(Verdict, verdicts), Paragraph(_HOW_TO_READ)]
    if results.problems:
        opening.append(Paragraph(f"Provenance lists {counted(len(results.problems), 'damaged file')}."))
    return [Section("Verdicts", opening), *body, provenance(results, contests)]


def _game(contest: Contest) -> Section:
    blocks: list[Block] = []
    if terms := unequal_terms(contest):
        blocks += [Heading("Unequal terms"), Bullets([f"{term.capitalize()}: {text}." for term, text in terms.items()])]
    if contest.ranked:
        blocks += [table for tables in ABOVE_THE_PLOTS for table in tables(contest)]
    else:
        blocks.append(Paragraph("No run has finished."))
    blocks += [figure for plot in PLOTS for figure in plot(contest)]
    blocks += [table for tables in BELOW_THE_PLOTS for table in tables(contest)]
    return Section(contest.title, blocks)

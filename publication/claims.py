"""The earlier studies' claims: a tally, and each study's verdicts."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from arcadelab.report.blocks import Block, Code, Column, Figure, Fold, Paragraph, Section, Table
from arcadelab.report.claim_table import claims_table
from arcadelab.report.plots import varied
from arcadelab.report.wording import whole
from arcadelab.stats.comparisons import Comparison
from publication import claim_studies, originals
from publication.studies import CLAIM_STUDIES, comparisons, setting_of, title_of
from publication.words import words

_SETTLED = ("supported", "contradicted", "no difference")
_SOURCES = {
    "Space_RL": "Space_RL's claims",
    "proposed in Space_RL": "Its proposals",
    "DeVries and Friberg": "DeVries and Friberg's claims",
    "proposed by DeVries and Friberg": "Their proposals",
    "": "Our own questions",
}


def section() -> Section:
    details = (block for study in CLAIM_STUDIES for block in _one_study(study))
    return Section("Do the earlier studies' claims hold?", [*words("claims"), _tally(), *details])


def _tally() -> Table:
    judged = [each for study in CLAIM_STUDIES for each in claim_studies.judged(study)]
    by_source = [[each for each in judged if (each.claim.by or "") == source] for source in _SOURCES]
    assert sum(map(len, by_source)) == len(judged)
    rows = [Counter[str](each.judgement.verdict for each in group) for group in (*by_source, judged)]
    columns = [
        Column("Source", [*_SOURCES.values(), "All"]),
        *(Column(verdict.capitalize(), [row[verdict] for row in rows], whole) for verdict in _SETTLED),
        Column("Open", [row.total() - sum(row[verdict] for verdict in _SETTLED) for row in rows], whole),
    ]
    return Table("tally", "Verdicts on the claims", columns)


def _one_study(study: str) -> Iterator[Block]:
    tables = [claims_table(claim_studies.judged(study)), *claim_studies.contenders_tables(study)]
    yield Fold(CLAIM_STUDIES[study])
    yield Paragraph(setting_of(study))
    yield from words(study)
    yield Code(f"make {study}")
    yield from (replace(table, name=f"{study}-{table.name}") for table in tables)
    if study in originals.THEIR_AGENT:
        for pair in originals.pairs(study):
            yield from _of_game(pair, originals.plot(pair))
    else:
        for comparison in comparisons(study):
            yield from _of_game(comparison, varied.plot(comparison))


def _of_game(comparison: Comparison, figures: Iterable[Figure]) -> Iterator[Figure]:
    """Tells one game's figures from another's."""
    for each in figures:
        yield replace(each, name=f"{comparison.title}-{each.name}", title=f"{title_of(comparison)}: {each.title}")

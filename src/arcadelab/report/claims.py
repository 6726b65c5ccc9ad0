"""Judging a study's claims: supported, contradicted or not settled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from arcadelab.report.blocks import Column, Section, Table
from arcadelab.report.contenders import Contender, contenders_of
from arcadelab.report.measures import MEASURES
from arcadelab.report.wording import MINUS, spell
from arcadelab.results.claims import Claim, read_claims
from arcadelab.results.reading import read_results
from arcadelab.results.record import find_runs
from arcadelab.stats.differences import Sample, welch
from arcadelab.stats.intervals import NO_ESTIMATE, Estimate, mean_interval, run_variance

NOTE = (
    "A claim is supported if the whole 95% interval over seeds meets its test, and contradicted if none of it does. "
    "Each has its own interval, with no correction for the number of claims."
)


@dataclass(frozen=True)
class Finding:
    claim: Claim
    test: str  # in words
    measured: Estimate
    seeds: int  # of the contender with fewer

    @property
    def verdict(self) -> str:
        _, low, high = self.measured
        floor = -np.inf if self.claim.above is None else self.claim.above
        ceiling = np.inf if self.claim.below is None else self.claim.below
        if floor < low and high < ceiling:
            return "supported"
        return "contradicted" if high < floor or low > ceiling else "not settled"


def claim_sections(studies: Sequence[Path]) -> Iterator[Section]:
    if findings := [finding for study in studies for finding in findings_of(study)]:
        yield Section("Claims", [claims_table(findings)])


def findings_of(study: Path) -> list[Finding]:
    """From the study's own runs alone, since merging can rename contenders or add seeds that were not planned."""
    claims = read_claims(study)
    found = contenders_of(read_results([study])) if claims and find_runs(study) else []
    by_names = {(each.record.game.name, each.record.agent.name): each for each in found}
    findings = []
    for claim in claims:
        sides = [by_names.get(names) for names in (claim.of, claim.against) if names]
        seeds = min(side.seeds if side else 0 for side in sides)
        measured = _measure(claim, *filter(None, sides)) if seeds else NO_ESTIMATE
        findings.append(Finding(claim, _test_in_words(claim, list(by_names)), measured, seeds))
    return findings


def claims_table(findings: Sequence[Finding]) -> Table:
    columns = [
        Column("Claim", [each.claim.claim + f" ({each.claim.by})" * bool(each.claim.by) for each in findings]),
        Column("Test", [each.test for each in findings]),
        # As text, since each row has its own unit.
        Column("Measured", [spell(each.measured) for each in findings]),
        Column("Seeds", [each.seeds for each in findings], str),
        Column("Verdict", [each.verdict for each in findings]),
    ]
    return Table("claims", "Claims and what was measured", columns, NOTE)


def _measure(claim: Claim, contender: Contender, rival: Contender | None = None) -> Estimate:
    per_run = MEASURES[claim.measure].per_run

    def noise(each: Contender) -> float:
        return each.test_noise if claim.measure == "score" else 0.0

    def sample(each: Contender, other: Contender) -> Sample:
        values = per_run(each, other)
        return Sample(values.mean(), run_variance(values, noise(each)), len(values))

    if rival is None:
        measured = mean_interval(per_run(contender, None), noise(contender))
    elif min(contender.seeds, rival.seeds) > 1:
        measured, _ = welch(sample(contender, rival), sample(rival, contender))
    else:
        measured = Estimate(per_run(contender, rival).mean() - per_run(rival, contender).mean(), np.nan, np.nan)
    # Runs that all agree give no spread to judge by, which is not the same as certainty.
    return measured if measured.low < measured.high else Estimate(measured.value, np.nan, np.nan)


def _test_in_words(claim: Claim, everyone: Sequence[tuple[str, str]]) -> str:
    sides = [names for names in (claim.of, claim.against) if names]
    games, agents = ({names[index] for names in sides} for index in (0, 1))
    several_games = len({game for game, _ in everyone}) > 1
    if len(games) == 1:
        who = " minus ".join(agent for _, agent in sides) + f" on {sides[0][0]}" * several_games
    else:
        who = " minus ".join(game if len(agents) == 1 else f"{agent} on {game}" for game, agent in sides)
    limits = (("over", claim.above), ("under", claim.below))
    bounds = " and ".join(f"{word} {bound:,.10g}".replace("-", MINUS) for word, bound in limits if bound is not None)
    words = MEASURES[claim.measure].words
    return f"{words[0].upper()}{words[1:]}, {who}: {bounds}"

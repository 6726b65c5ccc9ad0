"""A study's claims and their verdicts, in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from arcadelab.errors import InputError
from arcadelab.report.adapter import contenders_of, names_in_study
from arcadelab.report.blocks import Column, Table
from arcadelab.report.wording import MINUS, listed, spell
from arcadelab.results.reading import Results, read_results
from arcadelab.results.stored_claims import Claim, read_claims
from arcadelab.stats.claims import Judgement, judge
from arcadelab.stats.contenders import Contender, processors_of

NOTE = (
    "A claim is supported if the whole 95% interval over seeds meets its test, and contradicted if none of it does. "
    "Each has its own interval, with no correction for the number of claims. With seeds: auto it allows for every look."
)
NOTE_ON_MARGINS = " No difference means that the interval holds 0 and lies wholly within the margin."
MEASURES = {
    "score": "Test score",
    "success": "Test games won (%)",
    "curve": "Mean validation score",
    "peak": "Best checkpoint's score",
    "fall": "Fall from the peak",
    "flattery": "Luck in the best checkpoint's score",
    "equal-cpu": "Score at equal CPU time",
    "step-reward-lead": "Extra growth of reward per step (%)",
    "cpu": "CPU time (s)",
    "memory": "Peak memory (MB)",
}
_OBSTACLES = {
    "no runs": "no run has finished",
    "one seed": "one seed gives no interval",
    "no spread": "the seeds agree exactly, and are too few to rule out chance",
    "not measured": "the runs lack this measure",
    "processors differ": "the runs trained on different processors ({processors})",
    "code differs": "the game's code was edited between the runs",
}


@dataclass(frozen=True)
class JudgedClaim:
    claim: Claim
    test: str  # in words
    judgement: Judgement
    reason: str  # in words, where something stands in the way of a verdict

    @property
    def verdict(self) -> str:
        return f"{self.judgement.verdict}: {self.reason}" if self.reason else self.judgement.verdict

    @property
    def sentence(self) -> str:
        text = f"{self.claim.claim}: {self.verdict}. {self.test}."
        if self.judgement.verdict == "no verdict" or not self.judgement.seeds:
            return text
        return f"{text} Measured {spell(self.judgement.measured)}."


def judge_claims(results: Results) -> list[JudgedClaim]:
    judged = []
    for study in results.studies_with_claims:
        claims = read_claims(study)
        contenders = {names_in_study(each): each for each in _own_contenders(study, results)}
        judged += [_judged(claim, contenders) for claim in claims]
    return judged


def claims_table(rows: Sequence[JudgedClaim]) -> Table:
    columns = [
        Column("Claim", [_credited(each.claim) for each in rows]),
        Column("Test", [each.test for each in rows]),
        # As text, since each row has its own unit.
        Column("Measured", [spell(each.judgement.measured) for each in rows]),
        Column("Seeds", [each.judgement.seeds for each in rows], str),
        Column("Verdict", [each.verdict for each in rows]),
    ]
    has_margins = any(each.claim.margin for each in rows)
    return Table("claims", "Claims and what was measured", columns, NOTE + NOTE_ON_MARGINS if has_margins else NOTE)


def _own_contenders(study: Path, results: Results) -> list[Contender]:
    """Merging can rename contenders, or add seeds that were not planned, so a merged study is read again alone."""
    if all(run.folder.is_relative_to(study) for run in results.each):
        return contenders_of(results)
    try:
        return contenders_of(read_results([study]))
    except InputError:  # it has no runs yet
        return []


def _judged(claim: Claim, contenders: dict[tuple[str, str], Contender]) -> JudgedClaim:
    names = [each for each in (claim.of, claim.against) if each]
    sides = [contenders.get((game, agent)) or Contender(game, agent, agent, []) for game, agent in names]
    judgement = judge(claim.measure, sides, claim.above, claim.below, claim.margin)
    reason = ""
    if judgement.obstacle:
        reason = _OBSTACLES[judgement.obstacle].format(processors=listed(processors_of(sides)))
    several_games = len({game for game, _ in contenders}) > 1
    test = f"{MEASURES[claim.measure]}, {_who(names, several_games)}: {_bounds(claim)}"
    return JudgedClaim(claim, test, judgement, reason)


def _credited(claim: Claim) -> str:
    return f"{claim.claim} ({claim.by})" if claim.by else claim.claim


def _who(names: Sequence[tuple[str, str]], several_games: bool) -> str:
    games, agents = zip(*names, strict=True)
    if len(set(games)) == 1:
        who = " minus ".join(agents)
        return f"{who} on {games[0]}" if several_games else who
    if len(set(agents)) == 1:
        return " minus ".join(games)
    return " minus ".join(f"{agent} on {game}" for game, agent in names)


def _bounds(claim: Claim) -> str:
    limits = (("over", claim.above), ("under", claim.below))
    bounds = " and ".join(f"{word} {bound:,.10g}".replace("-", MINUS) for word, bound in limits if bound is not None)
    return f"{bounds}, with a margin of {claim.margin:,.10g}" if claim.margin else bounds

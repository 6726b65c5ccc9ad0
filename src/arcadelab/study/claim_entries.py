"""A study's `claims`: their keys, and the contenders that they name."""

from collections.abc import Sequence
from typing import Any, Self

from pydantic import model_validator

from arcadelab.errors import InputError, suggest
from arcadelab.results.claims import Claim, Measure, Names
from arcadelab.settings import Settings
from arcadelab.study.job import Job
from arcadelab.study.layers import Layers, shorten
from arcadelab.study.schema import Name
from arcadelab.study.yaml_files import as_mapping


class ClaimTerms(Settings):
    claim: Name
    """The statement, in words."""
    by: str = ""
    """Who made it."""
    measure: Measure = "score"
    """What decides it."""
    of: Name
    """A contender: `GAME / AGENT`, or either name alone where that leaves no doubt."""
    against: Name | None = None
    """Another contender, whose measure is subtracted."""
    above: float | None = None
    """The claim holds if the result is over this. With `against` and no bound, it is 0."""
    below: float | None = None
    """The claim holds if the result is under this."""

    @model_validator(mode="after")
    def _can_be_judged(self) -> Self:
        if self.against is None and self.above is None and self.below is None:
            raise ValueError("nothing decides this claim; add against, above or below")
        if self.against is None and self.measure == "equal-cpu":
            raise ValueError("the measure equal-cpu compares two contenders; add against")
        if self.above is not None and self.below is not None and self.above >= self.below:
            raise ValueError("no result is both over above and under below; make above the smaller")
        return self


def resolve_claims(raws: Sequence[Any], jobs: Sequence[Job], source: str, *, may_be_absent: bool) -> list[Claim]:
    """With `may_be_absent`, a claim about a contender that `--set` has removed is left out."""
    known = _spellings(jobs)
    claims = []
    for number, raw in enumerate(raws, 1):
        where = f"{source}: claim {number}"
        terms = Layers(where, as_mapping(raw, where)).validate(ClaimTerms)
        named = {key: text for key in ("of", "against") if (text := getattr(terms, key))}
        if may_be_absent and any(_folded(text) not in known for text in named.values()):
            continue
        sides = {key: _contender(text, known, f"{where}: {key}") for key, text in named.items()}
        if sides["of"] == sides.get("against"):
            raise InputError(f"{where}: against: names the same contender as of. Name another.")
        bound = {"above": 0.0} if terms.above is None and terms.below is None else {}
        claims.append(Claim(**terms.model_dump() | sides | bound))
    return claims


def _folded(text: str) -> str:
    return " / ".join(part.strip() for part in text.casefold().split("/"))


def _spellings(jobs: Sequence[Job]) -> dict[str, list[Names]]:
    """A game's name alone stands for its learners, so that a baseline beside one agent leaves no doubt."""
    known: dict[str, list[Names]] = {}
    for job in jobs:
        game, agent = names = job.record.game.name, job.record.agent.name
        learns = job.record.agent.kind != "random"
        for spelling in {_folded(text) for text in (f"{game} / {agent}", agent, *[game] * learns)}:
            known.setdefault(spelling, []).append(names)
    return known


def _contender(text: str, known: dict[str, list[Names]], where: str) -> Names:
    matches = known.get(_folded(text), [])
    if not matches:
        hint = suggest(text, known, "--dry-run without the claim lists the names.")
        raise InputError(f"{where}: '{shorten(text)}' is not in this study. {hint}")
    if len(matches) > 1:
        raise InputError(f"{where}: '{shorten(text)}' fits several. Write one, such as '{' / '.join(matches[0])}'.")
    return matches[0]

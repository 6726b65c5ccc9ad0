"""A study's `claims`: their keys, and the contenders that they name."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from pydantic import field_validator, model_validator

from arcadelab.errors import InputError, Problems, suggest
from arcadelab.results.stored_claims import Claim, Measure, Names
from arcadelab.settings import Positive, Settings
from arcadelab.study.job import Job
from arcadelab.study.layers import Layers, shorten
from arcadelab.study.schema import Name
from arcadelab.study.yaml_files import as_mapping


class ClaimEntry(Settings):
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
    margin: Positive | None = None
    """A difference too small to matter, in the measure's unit. An interval within it ends as "no difference"."""

    @field_validator("margin", mode="before")
    @classmethod
    def _is_no_share(cls, margin: Any) -> Any:
        if str(margin).strip().endswith("%"):
            raise ValueError("a claim's margin is in the unit of its measure; give a number, such as 50")
        return margin

    @model_validator(mode="after")
    def _can_be_judged(self) -> Self:
        if self.against is None and self.above is None and self.below is None:
            raise ValueError("nothing decides this claim; add against, above or below")
        if self.margin and (self.against is None or self.above or self.below):
            raise ValueError("margin is for a difference from 0; give against, and leave out above and below")
        if self.against is None and self.measure == "equal-cpu":
            raise ValueError("the measure equal-cpu compares two contenders; add against")
        if self.above is not None and self.below is not None and self.above >= self.below:
            raise ValueError("no result is both over above and under below; make above the smaller")
        return self


_NEED_VALIDATIONS = ("curve", "peak", "fall", "flattery", "equal-cpu", "step-reward-lead", "cpu")
_NEED_TWO_GAMES = ("peak", "fall", "flattery")


@dataclass(frozen=True)
class Cast:
    """Whom a claim may name."""

    jobs: Mapping[Names, Job]  # one for each contender
    as_written: Sequence[Names]  # the contenders of the file, some of which `--set` may have removed
    can_be_won: Collection[str]  # the games' names


def resolve_claims(raws: Sequence[Any], cast: Cast, source: str) -> list[Claim]:
    """A claim about a contender that `--set` has removed is left out."""
    claims, problems = [], Problems()
    randoms = {names for names, job in cast.jobs.items() if not job.agent.settings.learns}
    known, written = _spellings(cast.jobs, randoms), _spellings(cast.as_written, ())
    for number, raw in enumerate(raws, 1):
        where = f"{source}: claim {number}"
        with problems.collected():
            entry = Layers(where, as_mapping(raw, where)).validate(ClaimEntry)
            named = {key: text for key in ("of", "against") if (text := getattr(entry, key))}
            removed = {key for key, text in named.items() if _folded(text) in written.keys() - known.keys()}
            sides = {key: _contender(named[key], known, f"{where}: {key}") for key in named if key not in removed}
            if removed:
                continue
            if sides["of"] == sides.get("against"):
                raise InputError(f"{where}: against: names the same contender as of. Name another.")
            for names in sides.values():
                if obstacle := _obstacle(entry.measure, cast.jobs[names], cast):
                    raise InputError(f"{where}: measure: {obstacle}")
            bound = {"above": 0.0} if entry.above is None and entry.below is None else {}
            claims.append(Claim(**entry.model_dump() | sides | bound))
    problems.raise_any()
    return claims


def _obstacle(measure: Measure, job: Job, cast: Cast) -> str | None:
    """Why the runs of this job's contender cannot have the measure."""
    if measure in _NEED_VALIDATIONS and not job.agent.settings.learns:
        return f"{job.agent.name} does not train, so it has no {measure}. Choose score."
    if measure in _NEED_TWO_GAMES and job.evaluation.episodes < 2:
        return f"{measure} splits the validation games in two. Raise evaluation.episodes."
    if measure == "success" and job.game.name not in cast.can_be_won:
        return f"{job.game.name} has no notion of success. Choose score, or give the game a success_score."
    return None


def _folded(text: str) -> str:
    return " / ".join(part.strip() for part in text.casefold().split("/"))


def _spellings(contenders: Iterable[Names], baselines: Collection[Names]) -> dict[str, list[Names]]:
    """A game's name alone stands for its learners, so that a baseline beside one agent leaves no doubt."""
    known: dict[str, list[Names]] = {}
    for game, agent in contenders:
        texts = [f"{game} / {agent}", agent] + ([] if (game, agent) in baselines else [game])
        for spelling in set(map(_folded, texts)):
            known.setdefault(spelling, []).append((game, agent))
    return known


def _contender(text: str, known: dict[str, list[Names]], where: str) -> Names:
    matches = known.get(_folded(text), [])
    if not matches:
        hint = suggest(text, known, "--dry-run without the claim lists the names.")
        raise InputError(f"{where}: '{shorten(text)}' is not in this study. {hint}")
    if len(matches) > 1:
        raise InputError(f"{where}: '{shorten(text)}' fits several. Write one, such as '{' / '.join(matches[0])}'.")
    return matches[0]

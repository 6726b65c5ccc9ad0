"""A run that another tool trained."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Kind = Literal["given", "evaluation", "training"]  # "given": the source does not say how its scores were measured
UNNAMED_GAME = "unnamed game"


class Reading(NamedTuple):
    """What was read as what, in words that name no folder."""

    source: str
    kind: Kind
    stands_for: str  # the number that stands for a run
    detail: str = ""


class Episodes(NamedTuple):
    """Training games, in the order in which they ended."""

    rewards: Floats
    lengths: Floats


@dataclass(slots=True)
class OutsideRun:
    score: float  # NaN for a run that failed
    reading: Reading
    place: str  # for error messages only
    game: str = ""
    agent: str = ""
    seed: int | str | None = None
    steps: Floats | None = None
    curve: Floats | None = None  # a row per step, and a column per game played there
    episodes: Episodes | None = None


def kind_of(name: str) -> Kind:
    """What the name of a column or a tag says of its scores."""
    if re.search(r"(?<![a-z])(eval|test|valid)", name, re.IGNORECASE):
        return "evaluation"
    return "training" if re.search(r"train|rollout|collect|episodic|ep_rew", name, re.IGNORECASE) else "given"


def last_tenth(steps: Floats, scores: Floats) -> float:
    """Single training games are noisy, so the mean of those in the last tenth of training stands for a run."""
    return float(scores[steps >= 0.9 * steps[-1]].mean())


def spelling(name: str) -> str:
    """The same for names that differ only in letter case, spaces, underscores or the width of their letters."""
    return re.sub(r"(?<!\d)[\s_]+|[\s_]+(?!\d)", "", normalize("NFKC", name).casefold().rstrip("."))

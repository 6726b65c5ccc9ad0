"""What is known of how a run was set up, as plain data. A bare table of scores knows none of it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class OutsideScore(NamedTuple):
    """A result that others published."""

    label: str
    score: float
    source: str


class Rule(NamedTuple):
    """What `seeds: auto` goes by."""

    max_seeds: int = 20
    margin: float | str = "5%"  # points, or a percentage of the gap from no skill to the best mean
    study: str = ""  # runs that two studies raced apart are no one race


class Scale(NamedTuple):
    """The two ends of a game's normalized score."""

    game: str
    random: float
    human: float
    credit: str = ""


@dataclass(frozen=True)
class Listing:
    """The game or the agent, as the study lists it."""

    kind: str = ""
    name: str = ""  # before `vary` made several of it
    settings: Mapping[str, Any] = field(default_factory=dict)
    varied: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Setup:
    game: Listing = Listing()
    agent: Listing = Listing()
    rules: Mapping[str, Any] = field(default_factory=dict)  # scores under the same rules can be compared
    training_aids: Sequence[str] = ()  # the game's settings that are no part of its rules
    budget: Mapping[str, float] = field(default_factory=dict)  # the amount by its unit, such as "steps"
    evaluation: Mapping[str, Any] = field(default_factory=dict)
    protocol: Mapping[str, Any] = field(default_factory=dict)  # the evaluation settings that can change a score
    acting: str | None = None  # in its test games: "greedy" or "noisy"
    earlier_steps: int = 0  # of the run that it went on from
    tuning_trials: int = 0
    trained_in: str = ""  # a study's name
    target_score: float | None = None
    published: Sequence[OutsideScore] = ()
    score_range: tuple[float, float] = (-math.inf, math.inf)
    rule: Rule | None = None  # None: its seeds were fixed
    verdict_seen_at: int | None = None  # the seeds that it had when its study first gave a verdict
    kind_of_score: str = "test"  # ours; another tool's is "evaluation", "training", or "given" if it does not say

    @property
    def is_ours(self) -> bool:
        return self.kind_of_score == "test"

    @property
    def code(self) -> Any:
        """Digests of the user's code behind the game. After an edit, a point may not mean what it did."""
        return self.rules.get("code")

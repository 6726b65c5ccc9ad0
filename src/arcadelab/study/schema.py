"""The keys of a study file, and those of a game file that are not the game's own."""

import re
import unicodedata
from collections.abc import Callable
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, WrapValidator, model_validator

from arcadelab.results.budget import UNITS, Budget
from arcadelab.settings import Count, NonNegative, Positive, Settings

MOST_RUNS = 10_000
DEFAULT_VALIDATIONS = 10


def _is_printable(name: str) -> str:
    if not name.strip() or any(unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") for letter in name.strip()):
        raise ValueError("a name is one line of visible text")
    return name.strip()


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | dict) else value


def counting_from(first: int) -> BeforeValidator:
    """Lets a count stand for a list of seeds."""

    def seed_list(seeds: Any) -> Any:
        if isinstance(seeds, list | tuple) and seeds:
            return seeds
        count = float(seeds) if isinstance(seeds, str) and seeds.isdecimal() else seeds
        if isinstance(count, bool) or not isinstance(count, int | float) or not 1 <= count <= MOST_RUNS or count % 1:
            raise ValueError(
                f"give a count from 1 to {MOST_RUNS:,}, a list such as [3, 4, 5], or for a whole study, auto"
            )
        return list(range(first, first + int(count)))

    return BeforeValidator(seed_list)


def or_auto(seeds: Any, validate: Callable[[Any], tuple[int, ...]]) -> tuple[int, ...]:
    """`auto` fixes no seed, so it stands as none."""
    return () if isinstance(seeds, str) and seeds.strip().casefold() == "auto" else validate(seeds)


def _margin(written: Any) -> float | str:
    text = str(written).strip()
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})? ?%?", text, re.IGNORECASE):
        raise ValueError("give 0 or more points, such as 50, or a percentage, such as 5%")
    return text.replace(" ", "") if text.endswith("%") else float(text)


def _distinct(seeds: tuple[int, ...]) -> tuple[int, ...]:
    if len(set(seeds)) < len(seeds):
        raise ValueError("a seed is repeated; keep one")
    return seeds


Name = Annotated[str, Field(max_length=200), AfterValidator(_is_printable)]
Entries = Annotated[list[Any], BeforeValidator(_as_list), Field(min_length=1)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
Seeds = Annotated[tuple[Seed, ...], counting_from(0), AfterValidator(_distinct)]
Games = Annotated[int, Field(ge=1, le=100_000)]


class Evaluation(Settings):
    every: Count | None = None
    """Agent steps between validations. Default: a tenth of the budget."""
    episodes: Games = 10
    """Games in each validation. They draw the curves and steer searches."""
    test_episodes: Games = 100
    """Games that the final model plays once, for the reported score."""
    max_steps: Count = 27_000
    """An evaluation game is cut off after this many agent steps, and keeps its score so far."""
    deterministic: bool | None = None
    """`true` takes the best action. `false` plays with noise: actor-critics draw from their policy, and Q-learners take
    1% random actions. Default: whichever does better on the validation games."""


class Budgeted(Settings):
    steps: Count | None = None
    """Budget in agent steps. Default: the game file's, or 150,000."""
    episodes: Count | None = None
    """Budget in training games, in place of `steps`."""
    cpu_seconds: Annotated[float, Field(ge=0.1, le=1e8)] | None = None
    """Budget in CPU time of training, in place of `steps`. Each agent is timed once, and gets the steps that fit."""

    @model_validator(mode="after")
    def _one_budget(self) -> Self:
        given = [unit for unit in UNITS if getattr(self, unit)]
        if len(given) > 1:
            raise ValueError(f"{given[0]} and {given[1]} are both set; keep one")
        return self

    @property
    def budget(self) -> Budget | None:
        given = self.model_dump(include=set[str](UNITS), exclude_none=True)
        return Budget(**given) if given else None


class Options(Settings):
    """How runs are carried out. None of it changes their numbers, so it may differ between the pieces of a run."""

    checkpoint_seconds: Positive = 120
    """Wall time between checkpoints. Ctrl-C and SIGTERM also write one."""
    keep_replay: bool = False
    """Keep a finished run's last checkpoint, which holds its replay."""
    video_seconds: NonNegative = 30
    """The video of a run's median test game is cut to this length. 0 records none."""
    hang_seconds: Positive = 600
    """A run that takes no step for this long is killed and marked as failed."""


class Settle(Settings):
    max_seeds: int = Field(default=20, ge=3, le=1000)
    """No agent gets more. A question that is still open then is unsettled."""
    margin: Annotated[float | str, PlainValidator(_margin)] = "5%"
    """A gap too small to matter: in points, or as a percentage of the gap from random play to the best mean."""


class Study(Options, Budgeted):
    name: Name
    """Default: the file's name. The output goes to `results/<name>`."""
    description: str = ""
    """One line, shown by `arcadelab list`."""
    games: Entries
    """Each is a built-in name, a game file, a Gymnasium id or `module:id`, or an entry."""
    agents: Entries
    """Each is a name or an entry."""
    seeds: Annotated[Seeds, WrapValidator(or_auto)] = (0, 1, 2)
    """A count, which means 0, 1, 2..., or a list. `auto` adds seeds until each game has a leader or a tie."""
    settle: Settle = Settle()
    """For `seeds: auto`. See Settle."""
    evaluation: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    """See Evaluation."""
    reuse: Annotated[list[Name], BeforeValidator(_as_list)] = []  # noqa: RUF012
    """Output folders of other studies. A finished run there with the same identity is copied, not trained."""
    claims: Annotated[list[Any], BeforeValidator(_as_list)] = []  # noqa: RUF012
    """Statements for the report to judge. See Claim."""

    @property
    def settling(self) -> Settle | None:
        return None if self.seeds else self.settle


class Published(Settings):
    label: Name
    score: float
    source: str


class GameEntry(Budgeted):
    """What a game file or entry holds beside the game's settings."""

    game: Name
    """A built-in name, another game file to start from, a Gymnasium id or `module:id`."""
    name: Name | None = None
    """Shown in tables and used for folders. Default: the file's name, or the id."""
    description: str = ""
    """One line, shown by `arcadelab list`."""
    recipe: Name | None = None
    """The recipe that agents get on this game. Default: the one with its name, or else a general one."""
    evaluation: dict[str, Any] = {}  # noqa: RUF012
    """See Evaluation."""
    seeds: Seeds | None = None
    """Only in a study's entry: this game's own, in place of the study's."""
    target_score: float | None = None
    """The report gives the steps and CPU time that each agent needs to reach it."""
    score_range: tuple[float | None, float | None] | None = None
    """The lowest and the highest score that a game can give, with `null` for no limit. No interval runs outside."""
    published: list[Published] = []  # noqa: RUF012
    """Others' scores, each with a `label`, `score` and `source`. The report draws them as reference lines."""


class AgentEntry(Budgeted):
    """What an agent entry holds beside the agent's settings."""

    agent: Name
    """One of the built-in agents, or `module:Class` for an SB3 algorithm or a class with a `predict` method."""
    name: Name | None = None
    """Shown in tables and used for folders. Default: the agent's, or the class's."""
    recipe: bool | Name = True
    """`false` starts from the agent's defaults; a name starts from that recipe file in place of the game's."""
    games: Annotated[list[Name], Field(min_length=1), BeforeValidator(_as_list)] | None = None
    """Run only on the study's games with these names."""
    zoo: Annotated[str, Field(min_length=1, max_length=4000)] | None = None
    """One of RL Zoo's hyperparameter files. The stock class is trained with the file's entry for the game."""
    start_from: Annotated[str, Field(min_length=1, max_length=4000)] | None = None
    """Begin with the weights of OUT/runs/GAME/AGENT, seed by seed, or with those of one run or built-in model."""
    tuning_trials: int | None = Field(default=None, ge=0)
    """Trials of the search behind these settings, which the report states. Default: the recipe's."""

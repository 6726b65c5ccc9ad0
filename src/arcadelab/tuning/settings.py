"""The keys of a search file."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, WrapValidator, model_validator

from arcadelab.settings import Count, Positive, Settings
from arcadelab.study.schema import MOST_RUNS, Entries, Name, Options, Seeds, Settle, counting_from, or_auto

DEFAULT_TRIALS = 30
_FIRST_FRESH_SEED = 2000
Pruner = Literal["hyperband", "halving", "median", "none"]


class Range(Settings):
    """It holds whole numbers if the setting does."""

    low: float
    """The smallest value."""
    high: float
    """The largest value."""
    log: bool = False
    """Draw evenly from the logarithm."""
    step: Positive | None = None
    """Only `low`, `low + step` and so on."""

    @model_validator(mode="after")
    def _holds_values(self) -> Self:
        if self.low >= self.high:
            raise ValueError("low should be below high")
        if self.log and self.low <= 0:
            raise ValueError("a logarithmic range needs a low above 0")
        if self.log and self.step:
            raise ValueError("log and step are both set; keep one, or list the values")
        steps = (self.high - self.low) / self.step if self.step else 1
        if not 1 - 1e-9 <= steps < 1e12 or abs(steps - round(steps)) > 1e-9:
            raise ValueError("whole steps should lead from low to high")
        return self


class Confirm(Settings):
    top: int = Field(default=3, ge=1, le=100)
    """How many of the best trials are trained again, beside the recipe."""
    seeds: Annotated[Seeds, counting_from(_FIRST_FRESH_SEED), WrapValidator(or_auto)] = (2000, 2001, 2002, 2003, 2004)
    """A count, which means 2000, 2001..., or a list. `auto` races the candidates until one leads or they tie."""
    settle: Settle = Settle()
    """For `seeds: auto`, as in a study."""
    steps: Count | None = None
    """Budget of each run, here and in best.yaml. Default: that of the trials."""

    @property
    def settling(self) -> Settle | None:
        return None if self.seeds else self.settle

    @property
    def possible_seeds(self) -> tuple[int, ...]:
        return self.seeds or tuple(range(_FIRST_FRESH_SEED, _FIRST_FRESH_SEED + self.settle.max_seeds))

    @model_validator(mode="after")
    def _settle_has_a_use(self) -> Self:
        if self.seeds and "settle" in self.model_fields_set:
            raise ValueError("settle would be ignored. It needs seeds: auto")
        return self


class Search(Options):
    name: Name
    """Default: the file's name. The output goes to `results/<name>`."""
    description: str = ""
    """One line, shown by `arcadelab list`."""
    game: Any
    """A name or an entry, as in a study."""
    agent: Entries
    """A name, an entry as in a study, or a list of them. An entry may have a `space` of its own."""
    steps: Count | None = None
    """Agent steps per trial and seed. Default: the game's."""
    trials: int | None = Field(default=None, ge=1, le=MOST_RUNS)
    """Per agent, with the recipe. Default: 30; a whole grid; or as many as `cpu_seconds` allows."""
    cpu_seconds: Positive | None = None
    """Per agent: no trial starts once its trials have used this much CPU time."""
    seeds: Annotated[Seeds, counting_from(1000)] = (1000, 1001)
    """Of every trial. A count, which means 1000, 1001..., or a list."""
    sampler: Literal["tpe", "random", "grid"] = "tpe"
    """What proposes the trials."""
    sampler_seed: int = Field(default=0, ge=0, lt=2**32)
    """Another value gives other proposals."""
    pruner: Pruner | None = None
    """What stops poor trials early. Default: `hyperband`, or `none` for a grid and with a `cost`."""
    prune_after: Annotated[float, Field(ge=0.01, le=0.6)] | None = None
    """Share of `steps` before a trial can first be pruned. Default: 0.1, or 0.2 for `median`."""
    objective: Literal["final", "mean"] = "final"
    """The game's score on the last validation, or its mean over all validations after the untrained one."""
    cost: Literal["cpu_seconds", "peak_rss_mb"] | None = None
    """A second objective, to be kept low: a run's CPU time of training, or its peak memory."""
    space: dict[str, Any] | None = None
    """For each setting of the agent or the game, a list of choices or a Range. Default: the agent's own space."""
    confirm: Confirm = Confirm()
    """See Confirm."""
    evaluation: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    """As in a study."""

    @property
    def chosen_pruner(self) -> Pruner:
        return self.pruner or ("none" if self.cost or self.sampler == "grid" else "hyperband")

    @property
    def most_trials(self) -> int:
        return self.trials or (MOST_RUNS + 1 if self.cpu_seconds or self.sampler == "grid" else DEFAULT_TRIALS)

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if shared := set(self.seeds) & set(self.confirm.possible_seeds):
            raise ValueError(f"confirm.seeds: the trials use seed {min(shared)} too. Choose fresh ones")
        if self.cost and self.chosen_pruner != "none":
            raise ValueError("pruner: a pruned trial has no cost to compare. Use none, or remove cost")
        if self.prune_after and self.chosen_pruner == "none" and self.pruner is None:
            raise ValueError("prune_after: would be ignored. It needs a pruner")
        return self

"""Simulated studies for the racing benchmarks, and the rule's results on them. Arrays are by study, agent and seed."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from arcadelab.stats.intervals import Floats
from arcadelab.stats.race_rule import replay
from arcadelab.stats.race_runs import margin_of
from benchmarks.interval_coverage import SCORES


class Results(NamedTuple):
    outcome: Any  # by study
    left: Any  # by study and agent
    used: Any

    @property
    def leader(self) -> Any:
        """-1 where there is none."""
        return np.where(self.outcome == "leader", self.left.argmax(axis=1), -1)


def raced(scores: Floats, margin: float | str = 0, no_skill: float = np.nan) -> Results:
    """The product's rule, with every seed on offer, and without the record of looks that `races` adds."""
    studies, agents, max_seeds = scores.shape
    found = Results(np.full(studies, "unsettled"), np.ones((studies, agents), bool), np.zeros((studies, agents), int))
    available, no_skills = np.full((studies, agents), max_seeds), np.full(studies, no_skill)
    for look in replay(scores, np.zeros_like(scores), available, no_skills, max_seeds, margin_of(margin)):
        found.outcome[look.games] = look.outcome
        found.left[look.games] = look.left
        found.used[look.games] = np.where(look.entered, look.level.seeds, found.used[look.games])
    return found


def drawn(shape: str, means: Any, spreads: Any = 1.0, studies: int = 20_000, seeds: int = 20) -> Floats:
    means, spreads = np.broadcast_arrays(np.asarray(means, dtype=float), spreads)
    luck = SCORES[shape](np.random.default_rng(0), (studies, len(means), seeds))
    return means[:, None] + spreads[:, None] * luck


def read_table(path: Path) -> Floats:
    """By game, agent and seed."""
    table = pd.read_csv(path).sort_values(["game", "agent", "seed"])
    return table["score"].to_numpy().reshape(table["game"].nunique(), table["agent"].nunique(), -1)


def normal_like(table: Floats, repeats: int, seeds: int = 20) -> tuple[Floats, Any]:
    """Normal scores with each game's means and spreads, and the best agent of each study."""
    real = np.tile(table, (repeats, 1, 1))
    luck = np.random.default_rng(0).standard_normal((*real.shape[:2], seeds))
    means, spreads = real.mean(axis=-1, keepdims=True), real.std(axis=-1, ddof=1, keepdims=True)
    return means + spreads * luck, means[..., 0].argmax(axis=1)


def shifted_to_equal(table: Floats, agents: int, repeats: int, seeds: int = 20) -> Floats:
    """Each game's best agents, shifted to equal means, with their real runs drawn with replacement."""
    best = np.argsort(-table.mean(axis=-1), axis=1)[:, :agents, None]
    real = np.tile(np.take_along_axis(table, best, axis=1), (repeats, 1, 1))
    picks = np.random.default_rng(0).integers(real.shape[-1], size=(*real.shape[:2], seeds))
    return np.take_along_axis(real - real.mean(axis=-1, keepdims=True), picks, axis=-1)

"""Which of several budgets a run gets."""

from typing import Any

from arcadelab.results.record import Budget
from arcadelab.study.layers import Layers
from arcadelab.study.overrides import SOURCE, Overrides
from arcadelab.study.schema import Budgeted

BUDGET_KEYS = ("steps", "episodes")


def budget_override(scopes: tuple[str, ...], overrides: Overrides) -> Any:
    return Layers(SOURCE, overrides.take(scopes, BUDGET_KEYS)).validate(Budgeted)


def last_budget(*candidates: Any) -> Budget:
    last = next(each for each in reversed(candidates) if each.steps or each.episodes)
    return Budget(steps=last.steps, episodes=last.episodes)

"""A game's score and success, from an environment that may report them seldom or never."""

import math
from typing import Any

import numpy as np

from arcadelab.envs.outside.settings import AnyOutsideSettings
from arcadelab.errors import InputError


def one_number(value: Any, name: str) -> float:
    try:
        return float(value.item() if isinstance(value, np.ndarray) else value)
    except (TypeError, ValueError):
        raise InputError(f"the environment gave {value!r:.60} as {name}. Give one number.") from None


class Tally:
    """One game so far. What the environment has reported holds until it reports again."""

    def __init__(self, settings: AnyOutsideSettings) -> None:
        self._settings = settings
        self.rewards = 0.0
        self.reported_score: float | None = 0.0 if settings.score_from == "info" else None
        self.reported_success: bool | None = None

    def add(self, reward: float, info: dict[str, Any]) -> None:
        self.rewards += reward
        if not info:
            return
        if info.get("score") is not None and self._settings.score_from != "rewards":
            self.reported_score = one_number(info["score"], "info['score'], which 'score_from: rewards' would ignore")
        if info.get("is_success") is not None:
            self.reported_success = bool(info["is_success"])

    @property
    def score(self) -> float:
        return self.rewards if self.reported_score is None else self.reported_score

    @property
    def success(self) -> bool | None:
        if self._settings.success_score is None:
            return self.reported_success
        return self.score >= self._settings.success_score


class ScoreUnits:
    """Watches finished games for scores in two units: points where they were reported, and rewards where not."""

    def __init__(self) -> None:
        self.lowest_points = math.inf
        self._has_points = self._has_rewards = False

    def note(self, game: Tally) -> None:
        if game.reported_score is None:
            self._has_rewards |= game.rewards != 0
        else:
            self._has_points |= not math.isclose(game.reported_score, game.rewards, rel_tol=1e-5, abs_tol=1e-5)
            self.lowest_points = min(self.lowest_points, game.reported_score)

    @property
    def are_mixed(self) -> bool:
        return self._has_points and self._has_rewards

    def refuse_a_mix(self) -> None:
        if self.are_mixed:
            raise InputError(
                "some games report info['score'] and others end without one. Give the game 'score_from: info' to "
                "score those 0, or 'score_from: rewards' to score all by their rewards, or report it at every step."
            )

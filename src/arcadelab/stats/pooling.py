"""Several games on one scale: 0 is no skill, and 1 the best agent's mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from arcadelab.stats.aggregates import pooled_interquartile_mean, probability_of_improvement
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.intervals import Estimate, Floats


@dataclass(frozen=True)
class Pooled:
    games: list[Comparison]
    scores: dict[str, list[Floats]]  # by agent, the runs of each game
    iqm: dict[str, Estimate]  # the highest first
    improvement: dict[tuple[str, str], Estimate]  # the chance that a run of the first beats one of the second
    absent: list[str]  # agents without a finished run on every game


def pool(comparisons: Sequence[Comparison]) -> Pooled | None:
    """Needs two agents that finished on the same two games."""
    games = [each for each in comparisons if len(each.ranked_learners) > 1 and each.best_mean > each.no_skill]
    by_game = [_normalized(game) for game in games]
    everyone = sorted(set().union(*by_game))
    scores = {name: [game[name] for game in by_game] for name in everyone if all(name in game for game in by_game)}
    if len(games) < 2 or len(scores) < 2:
        return None
    iqm = {name: pooled_interquartile_mean(runs) for name, runs in scores.items()}
    ranked = sorted(iqm, key=lambda name: -iqm[name].value)
    improvement = {
        (first, second): probability_of_improvement(scores[first], scores[second])
        for first, second in combinations(ranked, 2)
    }
    absent = [name for name in everyone if name not in scores]
    return Pooled(games, scores, {name: iqm[name] for name in ranked}, improvement, absent)


def _normalized(game: Comparison) -> dict[str, Floats]:
    return {
        each.name: (each.scores - game.no_skill) / (game.best_mean - game.no_skill) for each in game.ranked_learners
    }

"""Several games on one scale: 0 is no skill, and 1 the human score or, without those, the best agent's mean."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from arcadelab.groups import grouped
from arcadelab.stats.aggregates import MEASURES, pooled_interquartile_mean, probability_of_improvement, win_rates
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.contenders import Contender
from arcadelab.stats.intervals import Estimate, Floats

CURVE_POINTS = 25


@dataclass(frozen=True)
class ScaledGame:
    comparisons: Sequence[Comparison]  # several, where sources spell its name differently
    zero: float
    one: float

    @cached_property
    def agents(self) -> dict[str, Contender]:
        return {each.name: each for comparison in self.comparisons for each in comparison.ranked_learners}

    def normalized(self, scores: Floats) -> Floats:
        return (scores - self.zero) / (self.one - self.zero)


@dataclass(frozen=True)
class Pooled:
    games: Sequence[ScaledGame]
    agents: Sequence[str]  # each has a finished run on every one of the games
    absent: Sequence[str]  # the other agents
    against_humans: bool

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return [comparison for game in self.games for comparison in game.comparisons]

    @cached_property
    def scores(self) -> dict[str, list[Floats]]:
        """By agent, the runs of each game."""
        return {name: [game.normalized(game.agents[name].scores) for game in self.games] for name in self.agents}

    @cached_property
    def iqm(self) -> dict[str, Estimate]:
        """The highest first."""
        found = {name: pooled_interquartile_mean(runs) for name, runs in self.scores.items()}
        return dict(sorted(found.items(), key=lambda pair: -pair[1].value))

    @cached_property
    def measures(self) -> dict[str, dict[str, Estimate]]:
        """By measure and agent."""
        return {key: {name: measure(self.scores[name]) for name in self.iqm} for key, measure in MEASURES.items()}

    @cached_property
    def improvement(self) -> dict[tuple[str, str], Estimate]:
        """The chance that a run of the first beats one of the second."""
        pairs = combinations(self.iqm, 2)
        return {(one, other): probability_of_improvement(self.scores[one], self.scores[other]) for one, other in pairs}

    def sample_efficiency(self, name: str) -> tuple[Floats, Estimate] | None:
        """The agent's IQM over the steps that all its runs cover. None unless each run has a curve."""
        curves = [[run.validation() for run in game.agents[name].finished] for game in self.games]
        spans = [curve.x for own in curves for curve in own]
        if min(map(len, spans)) < 2:
            return None
        start, end = max(x[0] for x in spans), min(x[-1] for x in spans)
        if start >= end:
            return None
        steps = np.linspace(start, end, CURVE_POINTS)
        games = [
            game.normalized(np.array([np.interp(steps, *curve) for curve in own]))
            for game, own in zip(self.games, curves, strict=True)
        ]
        points = [pooled_interquartile_mean([runs[:, point] for runs in games]) for point in range(len(steps))]
        return steps, Estimate(*np.transpose(points))


def pool(comparisons: Sequence[Comparison]) -> Pooled | None:
    """Without human scores it needs two agents that finished on the same two games."""
    comparisons = _of_one_kind(comparisons)
    if any(each.scale for each in comparisons):
        return _on_the_human_scale([each for each in comparisons if each.scale and each.ranked_learners])
    usable = [each for each in comparisons if len(each.ranked_learners) > 1 and each.best_mean > each.no_skill]
    games = [ScaledGame([each], each.no_skill, each.best_mean) for each in usable]
    played = Counter(name for game in games for name in game.agents)
    agents = sorted(name for name, count in played.items() if count == len(games))
    if len(games) < 2 or len(agents) < 2:
        return None
    return Pooled(games, agents, sorted(set(played) - set(agents)), against_humans=False)


def win_rates_by_game(comparisons: Sequence[Comparison]) -> dict[str, list[float]]:
    """For each agent, a rate on each game where it had a rival. It needs no common scale."""
    found: dict[str, list[float]] = {}
    for rivals in (each.ranked_learners for each in comparisons if len(each.ranked_learners) > 1):
        for learner, rate in zip(rivals, win_rates([each.scores for each in rivals]), strict=True):
            found.setdefault(learner.name, []).append(rate)
    return found


def _of_one_kind(comparisons: Sequence[Comparison]) -> Sequence[Comparison]:
    """Training returns are pooled with nothing else."""
    return [each for each in comparisons if each.kind_of_score != "training"] or comparisons


def _on_the_human_scale(comparisons: Sequence[Comparison]) -> Pooled | None:
    """On the games that all agents share. An agent that would leave fewer than a third of them is left out."""
    games = []
    for same in grouped(comparisons, lambda each: each.scale):
        names = [learner.name for each in same for learner in each.ranked_learners]
        for part in [same] if len(set(names)) == len(names) else [[each] for each in same]:
            assert part[0].scale
            games.append(ScaledGame(part, part[0].scale.random, part[0].scale.human))
    played = Counter(name for game in games for name in game.agents)
    agents = [name for name, _ in played.most_common()]
    while agents:
        shared = [game for game in games if all(name in game.agents for name in agents)]
        if 3 * len(shared) >= played[agents[0]]:
            return Pooled(shared, sorted(agents), sorted(set(played) - set(agents)), against_humans=True)
        agents.pop()
    return None

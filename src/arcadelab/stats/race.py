"""A race among a game's agents: who is out, who needs more seeds, and the verdict. It keeps nothing between calls."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Literal, cast

import numpy as np
from numpy.typing import ArrayLike

from arcadelab.stats.intervals import NO_ESTIMATE, Estimate, Floats
from arcadelab.stats.race_looks import MAX_SEEDS, levels
from arcadelab.stats.race_rule import Standings, replay
from arcadelab.stats.race_runs import MARGIN, Margin, Runs, margin_of, runs_of

Outcome = Literal["leader", "tie", "unsettled", "open"]
Agents = Mapping[str, Runs | ArrayLike]
_Field = dict[str, tuple[Floats, Floats, Floats]]  # scores, noise and cost by agent
SAME_COST = 1.1  # measured times vary this much, so a smaller ratio would recommend by chance


@dataclass(frozen=True)
class Drop:
    """Why an agent is out.

    beaten: a rival leads it at the look's level. outnumbered: two or more lead it in ordinary 95% tests, so the
    look's wider interval still holds 0. failed: none of its runs finished.
    """

    agent: str
    reason: Literal["beaten", "outnumbered", "failed"]
    by: tuple[str, ...]  # the highest mean first
    difference: Estimate  # the first of them minus the agent, at the look's level


@dataclass(frozen=True)
class Look:
    seeds: int
    alpha: float  # its two-sided level; in a long race, differences share it among an agent's rivals
    margin: float  # in points
    means: Mapping[str, Estimate]  # of the agents that were in, the highest first
    differences: Mapping[tuple[str, str], Estimate]  # first minus second, for each pair of them either way round
    dropped: tuple[Drop, ...]
    left: tuple[str, ...]  # the highest mean first
    within_margin: tuple[str, ...]  # those left that are shown to be within the margin of the best
    outcome: Outcome


@dataclass(frozen=True)
class Race:
    """Its intervals allow for all the looks (Jennison and Turnbull, 1989), so they hold wherever the race stopped."""

    outcome: Outcome
    left: tuple[str, ...]  # the leader, the tie, or those still in
    recommended: str | None  # the leader; or in a tie the agent with fewest failures, then least cost, then top mean
    wanted: Mapping[str, int]  # the total that the next look needs, for each agent that lacks it
    used: Mapping[str, int]  # an agent's first seeds, on which the looks so far rest
    most: Mapping[str, int]  # the highest total that the race could still ask for, or has used
    looks: tuple[Look, ...]
    recommends_by_cost: bool = False  # it is known to be the cheapest of those left

    @property
    def leader(self) -> str | None:
        return self.left[0] if self.outcome == "leader" else None

    @property
    def dropped(self) -> dict[str, Drop]:
        return {drop.agent: drop for look in self.looks for drop in look.dropped}

    def mean(self, agent: str) -> Estimate:
        """At the last look that the agent was in."""
        return next((look.means[agent] for look in reversed(self.looks) if agent in look.means), NO_ESTIMATE)

    def difference(self, first: str, second: str) -> Estimate:
        """At the last look that both were in."""
        found = (look.differences.get((first, second)) for look in reversed(self.looks))
        return next(filter(None, found), NO_ESTIMATE)


def race(agents: Agents, max_seeds: int = MAX_SEEDS, margin: float | str = MARGIN, no_skill: float = np.nan) -> Race:
    """Replay the rule over each agent's runs in seed order. Runs beyond those it asks for change nothing.

    `no_skill` is the score of random play; where it is not known, 0 stands in. A percentage margin is a share of the
    gap from there to the best mean, and a failed run counts as that or the worst score seen, whichever is lower.
    """
    return races([agents], max_seeds, margin, no_skill)[0]


def races(
    games: Sequence[Agents], max_seeds: int = MAX_SEEDS, margin: float | str = MARGIN, no_skill: ArrayLike = np.nan
) -> list[Race]:
    """`race` for each game, but much faster than one by one. `no_skill` is one number, or one for each game."""
    gap = margin_of(margin)
    no_skills = np.full(len(games), no_skill, dtype=float)
    # In order of name, so that equal means are listed alike however the agents were given.
    fields = [{name: runs_of(agents[name]) for name in sorted(agents)} for agents in games]
    by_size = defaultdict(list)
    for game, field in enumerate(fields):
        if field:
            by_size[len(field)].append(game)
    looks: dict[int, list[Look]] = {}
    for batch in by_size.values():
        found = _histories([fields[game] for game in batch], no_skills[batch], max_seeds, gap)
        looks.update(zip(batch, found, strict=True))
    return [_race(field, looks.get(game, []), max_seeds) for game, field in enumerate(fields)]


def _histories(fields: Sequence[_Field], no_skill: Floats, max_seeds: int, margin: Margin) -> list[list[Look]]:
    available = np.array([[len(scores) for scores, _, _ in field.values()] for field in fields])
    scores, noise = np.zeros((2, *available.shape, available.max()))
    for game, field in enumerate(fields):
        for agent, (own_scores, own_noise, _) in enumerate(field.values()):
            scores[game, agent, : len(own_scores)] = own_scores
            noise[game, agent, : len(own_scores)] = own_noise
    histories: list[list[Look]] = [[] for _ in fields]
    for standings in replay(scores, noise, available, no_skill, max_seeds, margin):
        intervals = np.stack(standings.evidence.mean_intervals(standings.level.alpha), axis=-1).tolist()
        for row, game in enumerate(standings.games):
            means = [Estimate(*each) for each in intervals[row]]
            histories[game].append(_look(standings, row, list(fields[game]), means))
    return histories


def _look(standings: Standings, row: int, names: Sequence[str], means: Sequence[Estimate]) -> Look:
    entered = sorted(np.flatnonzero(standings.entered[row]).tolist(), key=lambda agent: -means[agent].value)
    least = standings.least_lead[row].tolist()
    differences = {}
    for one, other in permutations(entered, 2):
        gap = means[one].value - means[other].value
        differences[names[one], names[other]] = Estimate(gap, least[one][other], -least[other][one])

    def drops() -> Iterator[Drop]:
        for agent in entered:
            if standings.left[row, agent]:
                continue
            beaten_by = tuple(names[rival] for rival in entered if least[rival][agent] > 0)
            by = beaten_by or tuple(names[rival] for rival in entered if standings.ahead[row, rival, agent])
            if standings.evidence.finished.seeds[row, agent] == 0:
                yield Drop(names[agent], "failed", (), NO_ESTIMATE)
            else:
                difference = differences[by[0], names[agent]]
                yield Drop(names[agent], "beaten" if beaten_by else "outnumbered", by, difference)

    return Look(
        seeds=standings.level.seeds,
        alpha=standings.level.alpha,
        margin=float(standings.margin[row]),
        means={names[agent]: means[agent] for agent in entered},
        differences=differences,
        dropped=tuple(drops()),
        left=tuple(names[agent] for agent in entered if standings.left[row, agent]),
        within_margin=tuple(names[agent] for agent in entered if standings.within_margin[row, agent]),
        outcome=cast(Outcome, str(standings.outcome[row])),
    )


def _race(field: _Field, looks: Sequence[Look], max_seeds: int) -> Race:
    outcome: Outcome = "open" if field else "unsettled"
    left = tuple(field)
    if looks:
        outcome, left = looks[-1].outcome, looks[-1].left
    used = dict.fromkeys(field, 0) | {name: look.seeds for look in looks for name in look.means}
    wanted, most, recommended, by_cost = {}, used, None, False
    if outcome == "open":
        seeds = levels(max_seeds)[len(looks)].seeds
        wanted = {name: seeds for name in left if len(field[name][0]) < seeds}
        most = used | dict.fromkeys(left, max_seeds if len(left) > 1 else seeds)
    elif outcome != "unsettled":
        recommended, by_cost = _recommend(field, left, looks[-1].seeds)
    return Race(outcome, left, recommended, wanted, used, most, tuple(looks), by_cost)


def _recommend(field: _Field, left: Sequence[str], seeds: int) -> tuple[str, bool]:
    """`left` has the highest mean first. Also says whether the choice is known to be the cheapest."""
    failures, costs = {}, {}
    for name in left:
        scores, _, cost = (each[:seeds] for each in field[name])
        known = cost[~np.isnan(scores) & ~np.isnan(cost)]
        failures[name], costs[name] = np.isnan(scores).sum(), float(known.mean()) if len(known) else np.inf
    soundest = [name for name in left if failures[name] == min(failures.values())]
    least = min(costs[name] for name in soundest)
    choice = next(name for name in soundest if costs[name] <= SAME_COST * least)
    return choice, all(SAME_COST * costs[choice] < costs[name] < np.inf for name in left if name != choice)

"""The racing rule (after Maron and Moore, 1994), on many games at once. Arrays are by game, agent and seed."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from arcadelab.stats.differences import Sample, is_settled
from arcadelab.stats.intervals import Estimate, Floats
from arcadelab.stats.race_looks import Level, difference_at, levels, mean_at
from arcadelab.stats.race_runs import Margin, finished_sample

Flags = NDArray[np.bool_]
# Up to this `max_seeds`, rivals close enough to knock out the best agent by luck are too close for one of them to
# become the leader, so drops can be quick. A longer race would tell them apart, so it drops with more care.
SHORT_RACE = 20
HOPELESS = 0.02  # a race ends unsettled when its chance of a verdict by the last look falls below this
HOPELESS_FROM = 10  # seeds; fewer show the spread too roughly for that forecast


class Evidence(NamedTuple):
    """Three readings of the runs, the same unless some failed. An agent gets whichever is worse for it."""

    counted: Sample  # a failed run counts as the worst score
    finished: Sample  # or is left out, so that the spread it adds is no shelter
    credited: Sample  # what an agent can win with: as counted, but a failed run adds no certainty

    def mean_intervals(self, alpha: float) -> Estimate:
        high = np.fmin(mean_at(alpha, self.counted).high, mean_at(alpha, self.finished).high)
        return Estimate(self.counted.mean, mean_at(alpha, self.credited).low, high)


class Standings(NamedTuple):
    """One look at the games that got this far. Pairs are by game, agent and rival."""

    level: Level
    games: NDArray[np.intp]  # their places among all games
    entered: Flags  # the agents that were in before this look
    left: Flags  # and after it
    least_lead: Floats  # the low end of the interval of agent minus rival
    ahead: Flags  # the agent beats the rival in an ordinary, uncorrected test
    margin: Floats  # in points
    within_margin: Flags  # shown to be so, of every agent left
    outcome: NDArray[np.str_]  # leader, tie, unsettled or open
    evidence: Evidence


def replay(
    scores: Floats, noise: Floats, available: NDArray[np.intp], no_skill: Floats, max_seeds: int, margin: Margin
) -> Iterator[Standings]:
    """Each look in turn. A game stops when it has an outcome, or when an agent still in lacks the look's runs."""
    schedule = levels(max_seeds)
    games = np.arange(len(scores))
    entered = np.ones(available.shape, dtype=bool)
    no_skill = np.nan_to_num(no_skill, nan=0.0)
    worst = no_skill.copy()
    for level in schedule:
        ready = (~entered | (available[games] >= level.seeds)).all(axis=1)
        games, entered = games[ready], entered[ready]
        if not len(games):
            return
        # Runs that the rule has not asked for are never read.
        asked_for = np.where(entered[..., None], scores[games, :, : level.seeds], np.nan)
        worst[games] = np.fmin(worst[games], np.fmin.reduce(asked_for, axis=(1, 2)))
        evidence = _evidence(asked_for, noise[games, :, : level.seeds], worst[games])
        gain = np.maximum(evidence.counted.mean.max(axis=1) - no_skill[games], 0)
        standings = _look(games, entered, evidence, margin.points + margin.share * gain, level, schedule[-1])
        yield standings
        going_on = standings.outcome == "open"
        games, entered = games[going_on], standings.left[going_on]


def _look(games: Any, entered: Flags, evidence: Evidence, margin: Floats, level: Level, last: Level) -> Standings:
    short = last.seeds <= SHORT_RACE
    rivals = np.ones(len(games)) if short or level == last else np.maximum(entered.sum(axis=1) - 1, 1)
    least_lead, ahead = _leads(evidence, _pairs(entered), level.alpha / rivals)
    beaten = (least_lead > 0).any(axis=1)
    # Two rivals seldom both get ahead by luck, and the leader must still beat or outlast them, so less proof will do.
    outnumbered = (ahead.sum(axis=1) >= 2) & short
    scored = entered & (evidence.finished.seeds > 0)
    left = scored & ~beaten & ~outnumbered

    close_enough = least_lead >= -margin[:, None, None]
    within_margin = left & (close_enough | ~_pairs(left)).all(axis=2) & (margin[:, None] > 0)
    count = left.sum(axis=1)
    leader = (count == 1) & (scored.sum(axis=1) > 1)  # a rival that only crashed was not beaten
    tie = (count > 1) & (within_margin == left).all(axis=1)
    unsettled = (count < 2) | (level == last) | _hopeless(evidence.counted, left, margin, level, last)
    outcome = np.select([leader, tie, unsettled], ["leader", "tie", "unsettled"], "open")
    return Standings(level, games, entered, left, least_lead, ahead, margin, within_margin, outcome, evidence)


def _evidence(scores: Floats, noise: Floats, worst: Floats) -> Evidence:
    finished = finished_sample(scores, noise)
    counted = finished_sample(np.where(np.isnan(scores), worst[:, None, None], scores), noise)
    credited = Sample(counted.mean, np.maximum(counted.variance, finished.variance), finished.seeds)
    return Evidence(counted, finished, credited)


def _pairs(agents: Flags) -> Flags:
    return agents[:, :, None] & agents[:, None, :] & ~np.eye(agents.shape[1], dtype=bool)


def _leads(evidence: Evidence, pairs: Flags, alpha: Floats) -> tuple[Floats, Flags]:
    least_lead, ahead = np.full(pairs.shape, np.nan), np.zeros_like(pairs)
    has_failures = evidence.finished.seeds < evidence.counted.seeds
    for rivals, chosen in ((evidence.counted, pairs), (evidence.finished, pairs & has_failures[:, None, :])):
        game, agent, rival = np.nonzero(chosen)
        lead, p_value = difference_at(alpha[game], _pick(evidence.credited, game, agent), _pick(rivals, game, rival))
        least_lead[chosen] = np.fmax(least_lead[chosen], lead.low)
        ahead[chosen] |= (lead.value > 0) & is_settled(p_value, 1) & ~np.isnan(lead.low)
    return least_lead, ahead


def _hopeless(sample: Sample, left: Flags, margin: Floats, level: Level, last: Level) -> Flags:
    """Whether the top agent has a rival that it will neither beat nor tie with, if the gap is as it now seems.

    That is conditional power (Lan and Wittes, 1988). Giving up can only lower the error.
    """
    if not HOPELESS_FROM <= level.seeds < last.seeds:
        return np.zeros(len(left), dtype=bool)
    game, top = np.arange(len(left)), np.where(left, sample.mean, -np.inf).argmax(axis=1)
    gap = sample.mean[game, top, None] - sample.mean
    error = np.sqrt((sample.variance[game, top, None] + sample.variance) / level.seeds)
    to_show = np.maximum(gap, margin[:, None] - gap)
    z = np.divide(to_show, error, out=np.where(to_show > 0, np.inf, 0.0), where=error > 0)
    done = level.seeds / last.seeds
    chance = ndtr((z - ndtri(1 - last.alpha / 2) * np.sqrt(done)) / np.sqrt(1 - done))
    rivals = left & (np.arange(left.shape[1]) != top[:, None])
    return np.asarray((rivals & (chance < HOPELESS)).any(axis=1))


def _pick(sample: Sample, game: Any, agent: Any) -> Sample:
    return Sample(*(part[game, agent] for part in sample))

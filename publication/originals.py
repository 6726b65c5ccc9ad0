"""The earlier studies' own settings beside our recipes."""

from collections.abc import Iterator
from dataclasses import replace

from arcadelab.groups import grouped
from arcadelab.report.blocks import Figure
from arcadelab.report.plots import learning
from arcadelab.report.styles import assign_numbers
from arcadelab.stats.comparisons import Comparison
from publication.studies import comparisons, game_of

THEIR_AGENT = {"space-original": "ddqn-write-up", "pixels-original": "dqn-original"}
_THEIRS, _OURS = "their settings", "our recipe"
_NUMBERS = assign_numbers([[_OURS, _THEIRS]])


def pairs(study: str) -> list[Comparison]:
    """One per game: their agent, then ours, then random play with their controls."""
    found = []
    for same_game in grouped(comparisons(study), lambda comparison: game_of(comparison.contenders[0])):
        learners = [each for comparison in same_game for each in comparison.learners]
        (theirs,) = (each for each in learners if each.agent == THEIR_AGENT[study])
        (ours,) = (each for each in learners if each is not theirs)
        (random,) = (
            comparison.baseline for comparison in same_game if comparison.baseline and theirs in comparison.learners
        )
        named = [replace(each, name=name, number=_NUMBERS[name]) for each, name in ((theirs, _THEIRS), (ours, _OURS))]
        found.append(Comparison(game_of(theirs), [*named, random]))
    return found


def plot(pair: Comparison) -> Iterator[Figure]:
    """Ours dwarfs theirs, so theirs also has a figure to itself."""
    theirs, _, random = pair.contenders
    if len(pair.by_processor) == 1:
        yield from learning.by_time(pair)
    yield from learning.by_steps(Comparison(pair.title, [theirs, random]))

"""The earlier studies' own settings beside our recipes."""

from collections.abc import Iterator
from dataclasses import replace

from arcadelab.report.blocks import Figure
from arcadelab.report.contenders import grouped
from arcadelab.report.contests import Contest
from arcadelab.report.plots import learning
from arcadelab.report.styles import assign_styles
from publication.claims import game_of
from publication.studies import contests

THEIR_AGENT = {"space-original": "ddqn-write-up", "pixels-original": "dqn-original"}
_THEIRS, _OURS = "their settings", "our recipe"
_STYLES = assign_styles([[_OURS, _THEIRS]])


def pairs(study: str) -> list[Contest]:
    """One per game: their agent, then ours, then random play with their controls."""
    found = []
    for same_game in grouped(contests(study), lambda contest: game_of(contest.contenders[0])):
        learners = [each for contest in same_game for each in contest.learners]
        (theirs,) = (each for each in learners if each.agent == THEIR_AGENT[study])
        (ours,) = (each for each in learners if each is not theirs)
        (random,) = (contest.baseline for contest in same_game if contest.baseline and theirs in contest.learners)
        named = [replace(each, name=name, style=_STYLES[name]) for each, name in ((theirs, _THEIRS), (ours, _OURS))]
        found.append(Contest(game_of(theirs), [*named, random]))
    return found


def plot(pair: Contest) -> Iterator[Figure]:
    """Ours dwarfs theirs, so theirs also has a figure to itself."""
    theirs, _, random = pair.contenders
    yield from learning.by_time(pair)
    yield from learning.by_steps(Contest(pair.title, [theirs, random]))

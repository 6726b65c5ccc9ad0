"""The answer, as one table and one picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from arcadelab.agents.q_settings import EpsilonGreedySettings
from arcadelab.agents.registry import AGENTS
from arcadelab.report.blocks import Column, Figure, Key, Table
from arcadelab.report.styles import COLOURS, Style
from arcadelab.report.wording import listed, spell, time_taken, whole
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.contenders import Contender
from arcadelab.stats.intervals import Estimate
from arcadelab.stats.pooling import ScaledGame
from arcadelab.stats.verdicts import standing_of
from publication.studies import comparison_of, game_of, title_and_budget, title_of
from publication.timing import Timing

_Q_LEARNERS = Key("DQN family", Style(COLOURS[0], "", "s"))
_POLICY_LEARNERS = Key("Policy gradient", Style(COLOURS[1], "", "s"))
_GAP = 1.5  # between two games, in bars
_TOP = 130  # of the scale. An interval over few seeds can reach far higher


@dataclass(frozen=True)
class Result:
    """How one game ended."""

    comparison: Comparison

    @property
    def left(self) -> list[Contender]:
        """The leader, the tie, or the agents that are not shown to be worse. The one to choose comes first."""
        standing, race = standing_of(self.comparison), self.comparison.race
        if race is None:
            return [standing.judged[0], *(pair.second for pair in standing.undecided)]
        by_name = {each.name: each for each in self.comparison.learners}
        return [by_name[name] for name in sorted(race.left, key=lambda name: name != race.recommended)]

    @property
    def verdict(self) -> str:
        opening = {"leader": "", "tie": "Tie: ", "unsettled": "Not settled: "}[standing_of(self.comparison).outcome]
        return opening + listed([each.name for each in self.left])

    @property
    def gap(self) -> str:
        first, race = self.left[0], self.comparison.race
        unit = "pipes" if game_of(first) == "flappy-bird" else "points"
        if race and race.outcome == "tie":
            return f"Within {whole(race.looks[-1].margin)} {unit}"
        if race:
            rivals = self.left[1:] or [each for each in self.comparison.ranked_learners if each is not first]
            rival, difference = rivals[0], race.difference(first.name, rivals[0].name)
        else:
            closest = self.comparison.against_the_first[0]
            rival, difference = closest.second, closest.difference
        return f"{spell(difference, whole)} {unit} over {rival.name}"


def results(*studies: str) -> list[Result]:
    return [Result(comparison_of(study)) for study in studies]


def answer_table(games: Sequence[Result]) -> Table:
    firsts = [game.left[0] for game in games]
    timing = Timing.of([game.comparison for game in games])
    columns = [
        Column("Game", [title_and_budget(game.comparison) for game in games]),
        Column("Best agent", [game.verdict for game in games]),
        Column("By how much", [game.gap for game in games]),
        Column("Seeds", [each.seeds for each in firsts], whole),
        Column("CPU", [timing.cost(each, "cpu_seconds") for each in firsts], time_taken),
        Column("Memory (MB)", [timing.cost(each, "peak_rss_mb") for each in firsts], whole),
    ]
    note = f"Brackets hold 95% intervals. Seeds and costs are those of the first agent named. {timing.note(firsts)}"
    return Table("table", "The best agent on each game", columns, note)


def answer_picture(games: Sequence[Result]) -> Figure:
    caption = (
        f"From random play (0) to the best mean (100), with 95% intervals that are cut at {_TOP}. Pale agents are "
        "shown not to be the best."
    )
    return Figure("scores", "Test scores", caption, partial(_draw, games), [_Q_LEARNERS, _POLICY_LEARNERS], height=1.5)


def _draw(games: Sequence[Result], axes: Axes) -> None:
    names: dict[float, str] = {}
    start = 0.0
    for game in games:
        comparison, left = game.comparison, game.left
        scale = ScaledGame([comparison], comparison.no_skill, comparison.best_mean)
        places = start + np.arange(len(comparison.ranked_learners))
        for place, each in zip(places, comparison.ranked_learners, strict=True):
            score = Estimate(*100 * scale.normalized(np.array(each.score)))
            axes.bar(place, score.value, color=_family(each).style.colour, alpha=1 if each in left else 0.35)
            axes.plot([place, place], [score.low, min(score.high, _TOP)], color="#222222", linewidth=0.7)
            names[place] = each.name
        axes.text(places.mean(), _TOP + 4, title_of(comparison), ha="center", size=8)
        start = places[-1] + 1 + _GAP
    axes.set_xticks(list(names), list(names.values()), rotation=90, size=7)
    axes.tick_params(axis="x", length=0)
    axes.set(xlim=(-1, start - _GAP), ylim=(0, _TOP + 14), yticks=[0, 50, 100], ylabel="Share of the best (%)")


def _family(contender: Contender) -> Key:
    learns_q_values = issubclass(AGENTS[contender.setup.agent.kind].settings, EpsilonGreedySettings)
    return _Q_LEARNERS if learns_q_values else _POLICY_LEARNERS

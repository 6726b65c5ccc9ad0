"""One agent and one recipe, from plain pixels."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from arcadelab.report.blocks import Block, Column, Figure, Fold, Key, Paragraph, Reference, Section, Table
from arcadelab.report.claim_table import claims_table
from arcadelab.report.plots.curves import Bundle, CurvePlot, bundles
from arcadelab.report.plots.drawing import references
from arcadelab.report.plots.learning import BY_STEPS
from arcadelab.report.styles import Style
from arcadelab.report.wording import Format, compact, fixed_format, percent, whole
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.contenders import Contender
from arcadelab.stats.curves import Curve
from arcadelab.stats.intervals import Floats
from arcadelab.stats.runs import RunData
from publication import claim_studies
from publication.studies import comparisons, is_complete, processors, setting_of


@dataclass(frozen=True)
class Goal:
    game: str  # as the study names it
    title: str
    unit: str  # "cleared" counts games; any other is the score's
    target: float

    @property
    def comparison(self) -> Comparison:
        (found,) = (each for each in comparisons("one-recipe") if each.title == self.game)
        return found

    @property
    def contender(self) -> Contender:
        (learner,) = self.comparison.learners
        return learner

    @property
    def column(self) -> str:
        return "success" if self.unit == "cleared" else "score"

    @property
    def form(self) -> Format:
        return percent if self.column == "success" else fixed_format(self.of_seeds)

    @property
    def of_seeds(self) -> Floats:
        return self.contender.test_means(self.column)

    @property
    def of_random_play(self) -> float:
        assert self.comparison.baseline
        return self.comparison.baseline.test_mean(self.column)

    @property
    def is_met(self) -> bool:
        return bool(self.of_seeds.mean() >= self.target)

    @property
    def standing(self) -> str:
        target = percent(self.target) if self.column == "success" else whole(self.target)
        return f"{target}: {'met' if self.is_met else 'missed'}{'' if is_complete('one-recipe') else ' so far'}"

    def way_to_target(self, run: RunData) -> Curve:
        """In percent, from random play."""
        steps, reached = run.validation(self.column)
        return Curve(steps, 100 * (reached - self.of_random_play) / (self.target - self.of_random_play))


GOALS = [
    Goal("flappy-bird-plain", "Flappy Bird", "pipes", 150),
    Goal("frogger-plain", "Frogger", "points", 100),
    Goal("mario-plain", "Mario 1-1", "cleared", 0.8),
    Goal("pong", "Pong", "points", 10),
    Goal("breakout", "Breakout", "points", 50),
]
UNSEEN = {"seaquest": "Seaquest", "qbert": "Q*bert", "mario-1-2": "Mario 1-2", "mario-4-1": "Mario 4-1"}
_CURVES = CurvePlot(
    "learning",
    "Learning on five games",
    "Validation games, on a scale from random play (0) to the game's target (100). Bold lines are means over n seeds, "
    "bands their 95% intervals, and faint lines single seeds.",
    "Agent steps",
    "Way to the target (%)",
)


def section() -> Section:
    opening = (
        "lambda-dqn learns each game with the recipe that an image game gets by default. It sees gray frames of 84x84, "
        "with a skip of 4 and a stack of 4, and has no highlight, following, penalty or bonus. On every game it learns "
        "from each reward's signed root, with an episode for each life. Our three games are cropped to the playfield, "
        "and Mario has two actions: right, with or without a jump."
    )
    faults = (
        "The video of each run's first test game shows what goes wrong. In Seaquest the agent lets its oxygen run out. "
        "In Q*bert it misses the last cubes of the first pyramid. In Mario 1-2 it runs into enemies under a low "
        "wall."
    )
    transfer = "one-recipe-transfer"
    blocks: list[Block] = [Paragraph(opening), goals_table(), *curves()]
    blocks += [unseen_table(), Paragraph(f"{setting_of('one-recipe-unseen')} {faults}")]
    blocks += [Fold("From Mario 1-1 to 4-1"), Paragraph(setting_of(transfer))]
    blocks += [claims_table(claim_studies.judged(transfer)), claim_studies.contenders_table(transfer)]
    blocks += transfer_curves()
    return Section("One recipe, from plain pixels", blocks)


def goals_table() -> Table:
    agents = [goal.contender for goal in GOALS]
    columns = [
        Column("Game", [goal.title for goal in GOALS]),
        Column("Test result", [f"{goal.form(goal.of_seeds.mean())} {goal.unit}" for goal in GOALS]),
        Column("Each seed", [", ".join(map(goal.form, sorted(goal.of_seeds))) for goal in GOALS]),
        Column("Random play", [goal.form(goal.of_random_play) for goal in GOALS]),
        Column("Target", [goal.standing for goal in GOALS]),
        *_costs(agents),
    ]
    note = f"A target is met if the seeds' mean reaches it. {_method(agents)}"
    return Table("goals", "The five games that it was developed on", columns, note)


def unseen_table() -> Table:
    by_game = {each.title: each for each in comparisons("one-recipe-unseen")}
    found = [by_game[game] for game in UNSEEN]
    agents = [learner for each in found for learner in each.learners]
    columns = [
        Column("Game", list(UNSEEN.values())),
        Column("Test score", [each.score.value for each in agents], whole),
        Column("Random play", [each.baseline.score.value if each.baseline else np.nan for each in found], whole),
        Column("Cleared", [each.test_mean("success") for each in agents], percent),
        *_costs(agents),
    ]
    return Table("unseen", "Four that it had not seen, with one seed each", columns, _method(agents))


def _costs(agents: list[Contender]) -> list[Column]:
    return [
        Column("CPU (min)", [each.costs("cpu_seconds").max() / 60 for each in agents], whole),
        Column("Memory (MB)", [each.costs("peak_rss_mb").max() for each in agents], whole),
    ]


def _method(agents: list[Contender]) -> str:
    (steps,) = {each.setup.budget["steps"] for each in agents}
    games = min(len(run.test_games["score"]) for each in agents for run in each.finished)
    return (
        f"The final model after {compact(steps)} steps, on {games} or more test games. CPU time and memory are those "
        f"of each game's dearest run, in float32 on one core: {processors(agents)}."
    )


def curves() -> Iterator[Figure]:
    found: list[Bundle] = []
    for number, goal in enumerate(GOALS):
        found += bundles([replace(goal.contender, name=goal.title, number=number)], goal.way_to_target)
    return _CURVES.figures(found, [Reference(Key("target", Style("#222222", ":")), 100)])


def transfer_curves() -> Iterator[Figure]:
    """A report counts the steps of the model that a run starts from. Here both sides begin at 0."""

    def on_this_level(run: RunData) -> Curve:
        steps, scores = run.validation()
        return Curve(steps - run.setup.earlier_steps, scores)

    (comparison,) = comparisons("one-recipe-transfer")
    view = replace(BY_STEPS, x_label="Agent steps on 4-1")
    return view.figures(bundles(comparison.learners, on_this_level), references(comparison))

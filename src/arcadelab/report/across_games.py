"""The section that pools several games."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from arcadelab.report.blocks import Block, Column, Paragraph, Section, Table
from arcadelab.report.contests import Contest
from arcadelab.report.plots.drawing import Row, rows_figure
from arcadelab.report.plots.profiles import profile_figures
from arcadelab.report.tables import MOST_ROWS_UNFOLDED
from arcadelab.report.wording import listed, percent, whole
from arcadelab.stats.aggregates import pooled_interquartile_mean, probability_of_improvement


def across_games(contests: Sequence[Contest]) -> Iterator[Section]:
    """Needs two agents that finished on the same two games."""
    played = [contest for contest in contests if len(contest.ranked_learners) > 1]
    games = [contest for contest in played if contest.best_mean > contest.no_skill]
    by_name = [{learner.name: learner for learner in game.ranked_learners} for game in games]
    everyone = sorted(set().union(*by_name))
    names = [name for name in everyone if all(name in game for game in by_name)]
    if len(games) < 2 or len(names) < 2:
        return
    scores = {
        name: [
            (learners[name].scores - game.no_skill) / (game.best_mean - game.no_skill)
            for game, learners in zip(games, by_name, strict=True)
        ]
        for name in names
    }
    means = {name: pooled_interquartile_mean(scores[name]) for name in names}
    names.sort(key=lambda name: -means[name].value)
    pairs = list(combinations(names, 2))

    text = (
        f"This pools {listed([game.title for game in games], most=12)}. Each game weighs the same, on a scale where 0 "
        "is random play (or the untrained networks, where it was not run) and 1 is the best agent's mean."
    )
    if absent := [name for name in everyone if name not in names]:
        text += f" Left out for lack of a finished run on every game: {listed(absent, most=12)}."
    if unused := [contest.title for contest in contests if contest not in games]:
        text += f" Left out for lack of two agents, or of one above 0: {listed(unused, most=12)}."
    rows = [Row(name, by_name[0][name].style, means[name], np.concatenate(scores[name])) for name in names]
    pooled = [
        Column("Agent", names),
        Column("Runs", [len(row.runs) for row in rows], whole),
        Column("Normalized IQM", [means[name] for name in names]),
    ]
    improvement = [
        Column("Agent", [first for first, _ in pairs]),
        Column("Against", [second for _, second in pairs]),
        Column(
            "Probability", [probability_of_improvement(scores[one], scores[other]) for one, other in pairs], percent
        ),
    ]
    meaning = (
        "The chance that a run of the agent beats a run of the other on a game drawn from these; 50% is no advantage. "
        "The intervals are not corrected for the number of pairs."
    )
    summary = "The mean of the middle half of an agent's runs on all games, with its 95% interval."
    blocks: list[Block] = [
        Paragraph(text),
        Table("iqm", "Normalized interquartile mean", pooled, summary),
        Table("improvement", "Probability of improvement", improvement, meaning, len(pairs) > MOST_ROWS_UNFOLDED),
        rows_figure("iqm", "Normalized scores", f"{summary} Dots are runs.", rows, "Normalized score"),
        *profile_figures([(row.label, row.style, scores[row.label]) for row in rows], "Normalized score"),
    ]
    yield Section("Across games", blocks)

"""What a report opens with: for each game, the verdict in one plain sentence, a ranked chart and the cost."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from arcadelab.report.across_games import TITLE
from arcadelab.report.blocks import Answer, Column, Figure, Row
from arcadelab.report.plots.drawing import references, rows_figure
from arcadelab.report.race_words import recommendation
from arcadelab.report.styles import style_of
from arcadelab.report.verdicts import clauses_of
from arcadelab.report.wording import (
    MISSING,
    SCORE_AXIS,
    compact,
    counted,
    fixed_format,
    listed,
    one_line,
    percent,
    spell,
    time_taken,
)
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.contenders import Contender, processors_of
from arcadelab.stats.intervals import Estimate
from arcadelab.stats.pooling import Pooled, win_rates_by_game
from arcadelab.stats.race import Race
from arcadelab.stats.verdicts import standing_of

_MOST_ROWS = 30  # of an overview


def answer(comparison: Comparison, figure: Figure | None = None) -> Answer:
    ranked = comparison.ranked_learners
    seeds = sorted({each.seeds for each in ranked})
    axis = SCORE_AXIS[comparison.kind_of_score]
    if seeds:
        axis += f", {counted(seeds[0], 'seed')} each" if len(seeds) == 1 else f", {seeds[0]} to {seeds[-1]} seeds"
    return Answer(
        title=comparison.title,
        sentence=one_line(sentence(comparison)),
        rows=[Row(each.name, style_of(each), each.score, each.scores) for each in ranked],
        axis=axis,
        beside=_cost(ranked),
        lines=references(comparison),
        details=one_line("; ".join(clauses_of(comparison))) + ".",
        figure=figure,
    )


def sentence(comparison: Comparison) -> str:
    """No number in it needs explaining."""
    standing = standing_of(comparison)
    match standing.kind:
        case "no runs" | "only random":
            return "No agent has finished a run, so there is no verdict."
        case "one seed":
            best = [each.name for each in comparison.ranked_learners if each.score.value == comparison.best_mean]
            if len(comparison.ranked_learners) == 1:
                return f"{best[0]} scored {spell(comparison.best_mean)}, but one seed gives no verdict."
            return f"{listed(best)} scored highest, but one seed each gives no verdict."
        case "race":
            assert comparison.race
            return _of_a_race(comparison.race)
        case "no rival":
            return (
                f"{standing.judged[0].name} scores {spell(standing.judged[0].score.value)}, with no rival to judge by."
            )
        case "leader":
            among = " of the agents with several seeds" if standing.with_one_seed else ""
            return f"{standing.judged[0].name} is the best{among}."
    first, rivals = standing.judged[0].name, [pair.second.name for pair in standing.undecided]
    if standing.level:
        return f"{listed([first, *standing.level])} have the same mean score."
    return f"{first} is ahead, but not clearly ahead of {listed(rivals, most=3)}."


def _of_a_race(race: Race) -> str:
    if race.outcome == "leader":
        return f"{race.leader} is the best."
    if race.outcome == "tie":
        return f"{listed(race.left)} tie: choose {recommendation(race)}."
    if race.outcome == "open":
        return f"Not settled yet: {listed(list(race.wanted))} need{'s' * (len(race.wanted) == 1)} more seeds."
    return f"Not settled between {listed(race.left)}." if len(race.left) > 1 else "Too few agents finished to tell."


def _cost(ranked: Sequence[Contender]) -> Column | None:
    """CPU time where one kind of processor measured it, or else steps."""
    seconds = [each.cost("cpu_seconds").value for each in ranked]
    timed = [each for each, taken in zip(ranked, seconds, strict=True) if np.isfinite(taken)]
    if len(processors_of(timed)) == 1 and len(timed) == len(ranked):
        return Column("CPU", seconds, time_taken)
    steps = [each.cost("steps").value for each in ranked]
    return Column("Steps", steps, lambda count: compact(float(f"{count:.3g}"))) if np.isfinite(steps).any() else None


def overview(comparisons: Sequence[Comparison], pooled: Pooled | None) -> Answer:
    """On the human scale if there is one, and otherwise by the share of runs won, which needs no scale."""
    standings = [standing_of(each) for each in comparisons]
    leads = Counter(each.leader.name for each in standings if each.leader)
    styles = {learner.name: style_of(learner) for each in comparisons for learner in each.learners}
    text = _tally(leads, Counter(each.outcome for each in standings))
    if pooled and pooled.against_humans:
        rows = [Row(name, styles[name], iqm, np.empty(0)) for name, iqm in pooled.iqm.items()]
        axis, form = f"Human-normalized IQM, {counted(len(pooled.games), 'game')}", None
        details = "0 is random play and 1 is human. The IQM is the mean of the middle half of all runs."
        top = f"{rows[0].label} has {'the highest' if rows[1:] else 'an'} IQM{',' if rows[1:] else ' of'}"
        highest = fixed_format(pooled.iqm.values())(rows[0].estimate.value)
        text = f"{top} {highest}." + (f" {text}" if rows[1:] else "")
    else:
        rates = {name: np.array(each) for name, each in win_rates_by_game(comparisons).items()}
        rows = [Row(name, styles[name], Estimate(each.mean(), np.nan, np.nan), each) for name, each in rates.items()]
        rows.sort(key=lambda row: -row.estimate.value)
        axis, form = "Runs of rivals that it beats", percent
        details = "Each dot is a game, and 50% is no advantage." if rows else ""
    rows = rows[:_MOST_ROWS]
    beside = Column("Best on", [str(leads[row.label] or MISSING) for row in rows]) if leads else None
    figure = rows_figure("overview", TITLE, details, rows, axis) if rows else None
    return Answer(TITLE, one_line(text), rows, axis, beside, (), details, form, figure)


def _tally(leads: Counter[str], outcomes: Counter[str]) -> str:
    games = counted(outcomes.total(), "game")
    if not leads and not outcomes["tie"]:
        return f"No agent is shown to be the best on any of the {games}." if outcomes.total() > 1 else ""
    best = leads.most_common()
    wins = [f"{name} {'is the best ' * (not place)}on {count:,}" for place, (name, count) in enumerate(best[:3])]
    wins += [f"others on {sum(count for _, count in best[3:]):,}"] if best[3:] else []
    rest = [
        f"{count:,} {one if count == 1 else several}"
        for count, one, several in (
            (outcomes["tie"], "is a tie", "are ties"),
            (outcomes["unsettled"], "is not settled", "are not settled"),
        )
        if count
    ]
    return f"Of {games}, {'; '.join(filter(None, [listed(wins), listed(rest)]))}."

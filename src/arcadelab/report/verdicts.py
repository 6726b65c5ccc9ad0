"""A game's standing as a sentence."""

import math
from collections.abc import Sequence

import pandas as pd

from arcadelab.report.fairness import unequal_networks, unequal_setups
from arcadelab.report.race_words import race_outcome
from arcadelab.report.wording import counted, listed, one_line, spell
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.differences import MOST_SEEDS
from arcadelab.stats.pairs import Pair
from arcadelab.stats.verdicts import Standing, standing_of

_LEFT_OUT = {"failed": "failed run", "damaged": "damaged run", "running": "unfinished run", "missing": "missing run"}


def verdict(comparison: Comparison, standing: Standing | None = None) -> str:
    return one_line(f"{comparison.title}: {'; '.join(clauses_of(comparison, standing))}.")


def clauses_of(comparison: Comparison, standing: Standing | None = None) -> list[str]:
    standing = standing or standing_of(comparison)
    return [_opening(comparison, standing), *_against_random(comparison, standing), *_caveats(comparison, standing)]


def verdict_table(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    """verdicts.csv: a row per game."""
    rows = []
    for comparison in comparisons:
        standing = standing_of(comparison)
        leader = standing.leader.name if standing.leader else None
        rows.append((comparison.title, standing.outcome, leader, verdict(comparison, standing)))
    return pd.DataFrame(rows, columns=["game", "outcome", "leader", "text"])


def seeds_to_settle(pair: Pair) -> str:
    needed = pair.seeds_needed
    return f"about {needed} seeds" if needed else f"over {MOST_SEEDS} seeds"


def _opening(comparison: Comparison, standing: Standing) -> str:
    match standing.kind:
        case "no runs":
            return "no run has finished, so there is no verdict"
        case "only random":
            return f"only random play has finished, and it scores {spell(comparison.ranked[0].score)}"
        case "one seed":
            scores = listed([f"{each.name} scored {spell(each.score)}" for each in comparison.ranked])
            return f"one seed gives no verdict ({scores})"
        case "no rival":
            return f"{standing.judged[0].name} scores {spell(standing.judged[0].score)}"
        case "race":
            assert comparison.race and comparison.rule
            return race_outcome(comparison.race, comparison.rule.max_seeds)
        case "leader":
            rest = ", and the rest by more" if len(standing.beaten) > 1 else ""
            return f"{standing.judged[0].name} leads {_gap(standing.beaten[0])}{rest}"
        case "equal scores" | "unsettled":
            return _without_a_leader(standing)


def _without_a_leader(standing: Standing) -> str:
    first, level = standing.judged[0], standing.level
    if standing.kind == "equal scores":
        text = f"{listed([first.name, *level])} tie at {spell(first.score.value)}"
    else:
        behind = [pair for pair in standing.undecided if pair.difference.value]
        closest, rivals = behind[0], [pair.second.name for pair in behind]
        how = "seeds: auto" if first.setup.is_ours else "--seeds auto"
        advice = f"try {how}; it may take {seeds_to_settle(closest)} each"
        text = f"{first.name} is ahead of {_gap(closest)}, but that is not settled ({advice})"
        if rivals[1:]:
            text += f", nor is its lead over {listed(rivals[1:], most=2)}"
        if level:
            text = f"{listed([first.name, *level])} have the same mean; {text}"
    if beaten := [pair.second.name for pair in standing.beaten]:
        whom = listed(beaten) if len(beaten) < 4 else f"the other {len(beaten)}"
        text += f"; {first.name} beats {whom}"
    return text


def _gap(pair: Pair) -> str:
    """Who is behind, by how much, and what the lead cost."""
    text = f"{pair.second.name} by {spell(pair.difference)}"
    ratio = float(f"{pair.cpu_ratio:.2g}")
    if math.isnan(ratio):
        return text
    return f"{text} on the same CPU time" if ratio == 1 else f"{text} on {ratio:g} times the CPU time"


def _against_random(comparison: Comparison, standing: Standing) -> list[str]:
    pairs = comparison.against_random
    if not standing.judged:
        return []
    if not comparison.baseline:
        return ["random play is not measured"] if comparison.contenders[0].setup.is_ours else []
    of_each_run = []
    if names := [each.name for each in standing.each_run_above_random]:
        alone = len(standing.judged) == 1
        of_each_run = [
            "each of its runs beats random play" if alone else f"each run of {listed(names)} beats random play"
        ]
    if not pairs:
        return of_each_run or ["random play has one seed, too few to compare with"]

    def clause(group: list[Pair], singular: str, plural: str) -> str:
        if len(group) == 1:
            who = "it" if len(standing.judged) == 1 else group[0].first.name
            return f"{who} {singular}"
        if len(group) < len(comparison.learners):
            return f"{listed([pair.first.name for pair in group])} {plural}"
        if group is standing.not_told_from_random:  # "all are not" would read as "not all are"
            who = "neither" if len(group) == 2 else f"none of the {len(group)}"
            return f"{who} is shown to beat random play"
        who = "both" if len(group) == 2 else f"all {len(group)}"
        return f"{who} {plural}"

    groups = (
        (standing.above_random, "beats random play", "beat random play"),
        (standing.not_told_from_random, "is not shown to beat random play", "are not shown to beat random play"),
        (standing.below_random, "is worse than random play", "are worse than random play"),
    )
    clauses = [clause(group, singular, plural) for group, singular, plural in groups if group]
    if len(pairs) == 1 and clauses:  # the only difference there is, so its size belongs in the verdict
        (only,) = pairs
        size = f"difference {spell(only.difference)}"
        if not only.settled and only.difference.value:
            size += f"; settling it would take {seeds_to_settle(only)} each"
        clauses[0] += f" ({size})"
    return clauses + of_each_run


def _caveats(comparison: Comparison, standing: Standing) -> list[str]:
    caveats = ["these are training returns, not test scores"] if comparison.kind_of_score == "training" else []
    if standing.with_one_seed and standing.judged:
        singles = [f"{each.name} ({spell(each.score)})" for each in standing.with_one_seed]
        caveats.append(f"one seed gives no verdict on {listed(singles)}")
    if topics := list(unequal_setups(comparison)):
        network = f"network ({', '.join(unequal_networks(comparison.learners))})"
        named = [network if topic == "network" else topic for topic in topics]
        caveats.append(f"the terms differ in {listed(named, most=len(named))}")
    if seen := standing.seeds_added_after:
        caveats.append(f"seeds were added after a verdict on {seen} was seen, so the error may be over 5%")
    if seen := standing.seeds_cut_after:
        caveats.append(f"seeds were taken out after a verdict on {seen} was seen, so the error may be over 5%")
    left_out = standing.left_out.copy()
    if standing.kind == "race" and (failed := left_out.pop("failed", 0)):
        caveats.append(f"the race takes {counted(failed, 'failed run')} as the worst score")
    if absent := [counted(left_out[key], noun) for key, noun in _LEFT_OUT.items() if left_out[key]]:
        caveats.append(f"this leaves out {listed(absent)}")
    return caveats

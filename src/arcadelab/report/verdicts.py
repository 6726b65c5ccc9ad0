"""A sentence per game, written from the numbers."""

from collections import Counter
from collections.abc import Sequence

from arcadelab.report.contenders import Contender
from arcadelab.report.contests import Contest
from arcadelab.report.differences import Comparison
from arcadelab.report.terms import unequal_terms
from arcadelab.report.wording import counted, listed, one_line, spell
from arcadelab.stats.differences import MOST_SEEDS


def verdict(contest: Contest) -> str:
    clauses = [_standing(contest), *_against_random(contest), *_caveats(contest)]
    return one_line(f"{contest.title}: {'; '.join(clauses)}.")


def leader_comparisons(contest: Contest) -> list[Comparison]:
    return [each for each in contest.between_learners if each.first is contest.between_learners[0].first]


def seeds_to_settle(comparison: Comparison) -> str:
    needed = comparison.seeds_needed
    return f"about {needed} seeds" if needed else f"over {MOST_SEEDS} seeds"


def _judged(contest: Contest) -> list[Contender]:
    return [learner for learner in contest.ranked_learners if learner.seeds > 1]


def _standing(contest: Contest) -> str:
    if not contest.ranked:
        return "no run has finished, so there is no verdict"
    if not contest.ranked_learners:
        return f"only random play has finished, and it scores {spell(contest.ranked[0].score)}"
    judged = _judged(contest)
    if not judged:
        scores = listed([f"{each.name} scored {spell(each.score)}" for each in contest.ranked])
        return f"one seed gives no verdict ({scores})"
    if len(judged) == 1:
        return f"{judged[0].name} scores {spell(judged[0].score)}"
    return _lead(leader_comparisons(contest))


def _lead(comparisons: Sequence[Comparison]) -> str:
    leader = comparisons[0].first
    unsettled = [each for each in comparisons if not each.settled]
    if not unsettled:
        rest = ", and the rest by more" if len(comparisons) > 1 else ""
        return f"{leader.name} leads {_gap(comparisons[0])}{rest}"
    rivals = [each.second.name for each in unsettled]
    if all(each.difference.value == 0 for each in unsettled):
        text = f"{listed([leader.name, *rivals])} tie at {spell(leader.score.value)}"
    else:
        seeds = seeds_to_settle(unsettled[0])
        text = f"{leader.name} is ahead of {_gap(unsettled[0])}, but that is not settled (it would take {seeds} each)"
        if rivals[1:]:
            text += f", nor is its lead over {listed(rivals[1:], most=2)}"
    if beaten := [each.second.name for each in comparisons if each.settled]:
        text += f"; {leader.name} beats {listed(beaten) if len(beaten) < 4 else f'the other {len(beaten)}'}"
    return text


def _gap(comparison: Comparison) -> str:
    """Who is behind, by how much, and what the lead cost, if both were timed together on the same hardware."""
    ours, theirs = (each.mean_cost("cpu_seconds") for each in (comparison.first, comparison.second))
    text = f"{comparison.second.name} by {spell(comparison.difference)}"
    runs = (*comparison.first.finished, *comparison.second.finished)
    conditions = {(run.processor, run.record.context.reused_from or run.record.context.study) for run in runs}
    if not (ours > 0 and theirs > 0) or len(conditions) > 1:
        return text
    ratio = float(f"{ours / theirs:.2g}")
    return f"{text} on {'the same' if ratio == 1 else f'{ratio:g} times the'} CPU time"


def _against_random(contest: Contest) -> list[str]:
    judged, comparisons = _judged(contest), contest.against_random
    if not judged:
        return []
    if not comparisons:
        return [
            "random play has one seed, too few to compare with" if contest.baseline else "random play is not measured"
        ]
    better = [each for each in comparisons if each.settled and each.difference.value > 0]
    worse = [each for each in comparisons if each.settled and each.difference.value < 0]
    unsettled = [each for each in comparisons if not each.settled]

    def clause(group: list[Comparison], singular: str, plural: str) -> str:
        if len(group) == 1:
            return f"{'it' if len(judged) == 1 else group[0].first.name} {singular}"
        if len(group) == len(contest.learners):
            if group is unsettled:  # "all are not" would read as "not all are"
                return f"{'neither' if len(group) == 2 else f'none of the {len(group)}'} is shown to beat random play"
            return f"{'both' if len(group) == 2 else f'all {len(group)}'} {plural}"
        return f"{listed([each.first.name for each in group])} {plural}"

    clauses = [
        clause(group, *verbs)
        for group, verbs in (
            (better, ("beats random play", "beat random play")),
            (unsettled, ("is not shown to beat random play", "are not shown to beat random play")),
            (worse, ("is worse than random play", "are worse than random play")),
        )
        if group
    ]
    if len(comparisons) == 1:  # the only comparison there is, so its size belongs in the verdict
        only = comparisons[0]
        needs = f"; settling it would take {seeds_to_settle(only)} each" if unsettled and only.difference.value else ""
        clauses[0] += f" (difference {spell(only.difference)}{needs})"
    return clauses


def _caveats(contest: Contest) -> list[str]:
    caveats = []
    single = [f"{each.name} ({spell(each.score)})" for each in contest.ranked_learners if each.seeds == 1]
    if single and _judged(contest):
        caveats.append(f"one seed gives no verdict on {listed(single)}")
    if terms := unequal_terms(contest):
        caveats.append(f"the terms differ in {listed(list(terms), most=len(terms))}")
    statuses = Counter(run.status for run in contest.runs)
    words = {"failed": "failed", "damaged": "damaged", "running": "unfinished"}
    if absent := [counted(statuses[status], f"{word} run") for status, word in words.items() if statuses[status]]:
        caveats.append(f"this leaves out {listed(absent)}")
    return caveats

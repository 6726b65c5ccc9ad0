"""A race in words, for the verdict, the report's table and the terminal."""

from arcadelab.report.wording import counted, listed, spell
from arcadelab.stats.race import Drop, Race


def race_outcome(race: Race, max_seeds: int) -> str:
    """Of a race between two or more agents."""
    if not race.left:
        return "every agent failed, so there is no verdict"
    text = _among_those_left(race, max_seeds)
    if failed := [drop.agent for drop in race.dropped.values() if drop.reason == "failed"]:
        text += f" (every run of {listed(failed)} failed)"
    return text


def _among_those_left(race: Race, max_seeds: int) -> str:
    first, *others = race.left
    if race.outcome == "open":
        more = listed([f"{name} ({seeds})" for name, seeds in race.wanted.items()], most=6)
        return f"the race is still open between {listed(race.left)}; the next look needs more seeds of {more}"
    seeds = counted(race.used[first], "seed")
    if race.outcome == "leader":
        return f"{first} leads after {seeds}{_last_rival(race)}"
    if race.outcome == "tie":
        margin = spell(race.looks[-1].margin)
        return f"{listed(race.left, most=6)} tie within {margin} after {seeds}; choose {recommendation(race)}"
    if not others:
        return f"only {first} finished, so no lead is shown"
    reason = f"the limit of {seeds}" if race.used[first] >= max_seeds else f"{seeds}, as more would hardly settle it"
    gap = race.difference(first, others[0])
    place = f"ahead of {others[0]} by {spell(gap)}" if gap.value else f"level with {others[0]}"
    return f"not settled between {listed(race.left, most=6)} at {reason}; {first} is {place}"


def _last_rival(race: Race) -> str:
    drops = [drop for drop in race.dropped.values() if drop.reason == "beaten" and drop.by[0] == race.leader]
    if not drops:
        return ""
    closest = min(drops, key=lambda drop: drop.difference.value)
    return f", and beats {closest.agent} by {spell(closest.difference)}"


def recommendation(race: Race) -> str:
    return f"{race.recommended}, the cheapest" if race.recommends_by_cost else str(race.recommended)


def place_in(race: Race, name: str) -> str:
    if drop := race.dropped.get(name):
        return f"out after {counted(race.used[name], 'seed')}: {_reason(drop)}"
    if race.outcome == "tie":
        return "tied, and recommended" if name == race.recommended else "tied"
    if race.outcome != "leader" and len(race.left) == 1:
        return "without a rival"
    return {"leader": "leader", "unsettled": "not settled", "open": "in"}[race.outcome]


def _reason(drop: Drop) -> str:
    if drop.reason == "failed":
        return "its runs failed"
    if drop.reason == "outnumbered":
        return f"{listed(drop.by)} each beat it in a 95% test"
    return f"{drop.by[0]} beats it by {spell(drop.difference)}"

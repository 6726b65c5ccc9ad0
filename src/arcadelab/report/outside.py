"""Other tools' runs as the plain data that `stats` takes, beside those of our own studies."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from arcadelab.groups import grouped
from arcadelab.report.wording import counted, listed
from arcadelab.results.outside.runs import UNNAMED_GAME, Episodes, OutsideRun, Reading, spelling
from arcadelab.stats.contenders import Contender
from arcadelab.stats.curves import thinned
from arcadelab.stats.runs import Columns, RunData, TrainingLogs
from arcadelab.stats.setups import Setup

_SAME_BUDGET = 0.9  # logs end unevenly, so a run that got this share of the way to another's end had its budget
_RANDOM = ("random", "randomplay", "randomagent", "randompolicy")
_NOTHING: Columns = {}  # shared by a million runs
_KINDS = {
    "given": "",
    "evaluation": " These are evaluations made during training, not separate test games.",
    "training": " These are training returns, not test scores.",
}


def outside_contenders(outside: Sequence[Sequence[OutsideRun]], ours: Sequence[Contender]) -> list[Contender]:
    """They join a study's game of the same name. Training returns compete only with each other."""
    hosts = _hosts(ours)
    contenders = []
    for on_game in grouped(outside, lambda runs: runs[0].game):
        game, host = on_game[0][0].game, hosts.get(spelling(on_game[0][0].game))
        parts = grouped(on_game, lambda runs: runs[0].reading.kind == "training")
        for rivals in parts:
            if rivals[0][0].reading.kind == "training" and (host or len(parts) > 1):
                contenders += _rivals(rivals, f"{game} (training returns)", Setup(), [])
            elif host:
                setup = Setup(game=host.setup.game, rules=host.setup.rules)
                contenders += _rivals(rivals, host.game, setup, [each.agent for each in ours if each.game == host.game])
            else:
                contenders += _rivals(rivals, game, Setup(), [])
    return contenders


def _hosts(ours: Sequence[Contender]) -> dict[str, Contender]:
    """By the name of a game's entry, or by its id where the study has only one entry of it."""
    by_kind = grouped(ours, lambda each: each.setup.game.kind)
    only = {spelling(same[0].setup.game.kind): same[0] for same in by_kind if len({each.game for each in same}) == 1}
    return only | {spelling(each.game): each for each in ours}


def _rivals(rivals: Sequence[Sequence[OutsideRun]], game: str, shared: Setup, taken: Sequence[str]) -> list[Contender]:
    budgets = _budgets(rivals)

    @cache
    def setup(kind: str, steps: float | None) -> Setup:
        return replace(shared, kind_of_score=kind, budget={} if steps is None else {"steps": steps})

    contenders = []
    for runs, name in zip(rivals, _names(rivals, taken), strict=True):
        data = [_data(turn, run, setup(run.reading.kind, budgets.get(_end(run)))) for turn, run in enumerate(runs)]
        contenders.append(Contender(game, name, name, data, spelling(runs[0].agent) in _RANDOM))
    return contenders


def _names(rivals: Sequence[Sequence[OutsideRun]], taken: Sequence[str]) -> list[str]:
    """Namesakes are told apart by their source."""
    firsts = [runs[0] for runs in rivals]
    agents = Counter([*map(spelling, taken), *(spelling(run.agent) for run in firsts)])
    sources = Counter((run.agent, run.reading.source) for run in firsts)
    labels = [run.reading.source if sources[run.agent, run.reading.source] == 1 else run.reading.kind for run in firsts]
    return [
        run.agent if agents[spelling(run.agent)] == 1 else f"{run.agent} ({label})"
        for run, label in zip(firsts, labels, strict=True)
    ]


def _end(run: OutsideRun) -> float | None:
    return None if run.steps is None else float(run.steps[-1])


def _budgets(rivals: Sequence[Sequence[OutsideRun]]) -> Mapping[float | None, float]:
    """By a run's last step."""
    ends = {end for runs in rivals for run in runs if (end := _end(run)) is not None}
    budgets: dict[float | None, float] = {}
    budget = np.inf
    for end in sorted(ends, reverse=True):
        budgets[end] = budget = budget if end >= _SAME_BUDGET * budget else end
    return budgets


def _data(turn: int, run: OutsideRun, setup: Setup) -> RunData:
    """A race takes the runs by their seed, so that is their turn here."""
    status = "finished" if abs(run.score) < np.inf else "failed"
    data = RunData(turn, run.score, status, _NOTHING, _NOTHING, _NOTHING, setup=setup)  # type: ignore[arg-type]
    if run.steps is not None:
        data.costs = {"steps": float(run.steps[-1])}
    if run.steps is not None and run.curve is not None:
        steps, scores = run.steps, run.curve
        if scores.shape[1] == 1:
            steps, means = thinned(steps, scores[:, 0])
            scores = means[:, None]
        data.validations = {"step": steps[:, None], "score": scores}
    if run.episodes:
        data.load_logs = partial(_logs, run.episodes)
    return data


def _logs(episodes: Episodes) -> TrainingLogs:
    numbers = np.arange(1.0, len(episodes.rewards) + 1)
    return TrainingLogs({"episode": numbers, "reward": episodes.rewards, "length": episodes.lengths}, {})


def what_was_read(outside: Sequence[Sequence[OutsideRun]]) -> list[str]:
    """A few sentences for each way of reading."""
    counts: dict[Reading, Counter[tuple[str, str]]] = {}
    for runs in outside:
        for reading, count in Counter(run.reading for run in runs).items():
            counts.setdefault(reading, Counter())[runs[0].game, runs[0].agent] += count
    notes = []
    for (source, kind, stands_for, detail), runs_of in counts.items():
        games, agents = (list(dict.fromkeys(names)) for names in zip(*runs_of, strict=True))
        played = listed(games) if len(games) < 4 else counted(len(games), "game")
        notes.append(
            f"Read from {'a table' if source == 'table' else source}{f' ({detail})' if detail else ''}: "
            f"{counted(runs_of.total(), 'run')} of {listed(agents, most=8)} on {played}. "
            f"A run's number is {stands_for}.{_KINDS[kind]}"
        )
    if any(runs[0].game == UNNAMED_GAME for runs in outside):
        notes.append("Runs that name no game are compared only with each other. --game names it.")
    return notes

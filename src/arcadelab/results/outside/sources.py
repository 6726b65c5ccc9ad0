"""Any mix of studies, tables and other tools' logs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from arcadelab.errors import InputError
from arcadelab.groups import grouped
from arcadelab.results.outside.folder_names import Placed, name_by_folders
from arcadelab.results.outside.limits import MOST_AGENTS, MOST_CONTENDERS
from arcadelab.results.outside.log_folders import Logs, find_logs, format_of, read_logs
from arcadelab.results.outside.runs import UNNAMED_GAME, OutsideRun, spelling
from arcadelab.results.outside.tables import read_table
from arcadelab.results.outside.zoo import read_zoo_run, told_apart
from arcadelab.results.privacy import scrubbed
from arcadelab.results.storage import find_runs

Source: TypeAlias = Path | pd.DataFrame
ZOO = "RL Zoo"


@dataclass(frozen=True)
class SortedSources:
    studies: list[Path]  # the folders that hold runs of ours
    outside: list[list[OutsideRun]]  # the runs of each agent on each game, in the order of their seeds


def read_sources(sources: Sequence[Source], tag: str | None = None, game: str | None = None) -> SortedSources:
    """`tag` is the score in TensorBoard files and progress.csv. `game` is for the sources that name none."""
    paths = list({each.resolve(): each for each in map(_existing, sources) if each}.values())
    studies = [path for path in paths if path.is_dir() and find_runs(path)]
    of_logs = [path for path in paths if path.is_dir() or format_of(path)]
    logs = find_logs(of_logs)
    for folder in of_logs:
        if folder not in studies and folder.is_dir() and not find_logs([folder]):
            raise InputError(
                f"{folder}: no readable runs here. Give the output folder of a study, a CSV file, or a folder with "
                "Monitor files, evaluations.npz, progress.csv or TensorBoard files."
            )
    runs = _read_logs(logs, tag, game)
    frames = [each for each in sources if isinstance(each, pd.DataFrame)]
    runs += _read_tables([*frames, *(path for path in paths if path not in of_logs)], game)
    return SortedSources(studies, _by_contender(runs, game or UNNAMED_GAME))


def _existing(source: Source) -> Path | None:
    if isinstance(source, pd.DataFrame):
        return None
    if not os.path.exists(source):  # noqa: PTH110 (Path.exists raises on an overlong name)
        raise InputError(f"{source}: no such file or folder. Give a study's folder, a CSV file or a folder of logs.")
    return source


def _read_logs(logs: Sequence[Logs], tag: str | None, game: str | None) -> list[OutsideRun]:
    """RL Zoo records whose run it is. Other runs are named by their folders."""
    runs, unnamed = [], []
    of_zoo = {index: found for index, each in enumerate(logs) if (found := read_zoo_run(each.path))}
    of_zoo = dict(zip(of_zoo, told_apart(list(of_zoo.values())), strict=True))
    for index, each in enumerate(logs):
        zoo = of_zoo.get(index)
        runs.append(run := read_logs(each, tag, zoo.copies if zoo else 0))
        if zoo:
            run.game, run.agent, run.seed = zoo.game, zoo.agent, zoo.seed
            run.reading = run.reading._replace(source=ZOO, detail=run.reading.source)
        else:
            run.reading = run.reading._replace(detail="agents and seeds by the names of their folders")
            unnamed.append(Placed(run, each.path, each.depth))
    name_by_folders(unnamed, game)
    return runs


def _read_tables(sources: Sequence[Source], game: str | None) -> list[OutsideRun]:
    """A file's name stands in for a column that it lacks, where several files need telling apart."""
    tables = [(source, read_table(source)) for source in sources]
    files = [(source.absolute().with_suffix(""), runs) for source, runs in tables if isinstance(source, Path)]
    gameless = [(path, runs) for path, runs in files if runs[0].agent and not runs[0].game and not game]
    seeds = [{(run.agent, run.seed) for run in runs} for _, runs in gameless]
    if sum(map(len, seeds)) > len(set().union(*seeds)):
        stems_differ = len({path.name for path, _ in gameless}) == len(gameless)
        for path, runs in gameless:
            name = scrubbed(path.name if stems_differ else path.parent.name)
            for run in runs:
                run.game = name
    agentless = [(path, runs) for path, runs in files if not runs[0].agent]
    name_by_folders([Placed(runs[0], path, 2) for path, runs in agentless], game)
    for _, (first, *rest) in agentless:
        for run in rest:
            run.agent, run.game = first.agent, run.game or first.game
    return [run for _, runs in tables for run in runs]


def _by_contender(runs: Sequence[OutsideRun], game: str) -> list[list[OutsideRun]]:
    """Runs from different kinds of source, or with different kinds of score, are not seeds of one agent."""
    games: dict[str, str] = {}
    agents: dict[str, str] = {}
    found: dict[tuple[str, ...], list[OutsideRun]] = {}
    for same in grouped(runs, lambda run: (run.game, run.agent, run.reading)):
        first = same[0]
        its_game = games.setdefault(spelling(first.game or game), first.game or game)
        its_agent = agents.setdefault(spelling(first.agent or "agent"), first.agent or "agent")
        for run in same:
            run.game, run.agent = its_game, its_agent
        found.setdefault((its_game, its_agent, first.reading.source, first.reading.kind), []).extend(same)
    _check_limits(list(found.values()))
    return [_in_order(same) for same in found.values()]


def _check_limits(contenders: Sequence[Sequence[OutsideRun]]) -> None:
    if len(contenders) > MOST_CONTENDERS:
        raise InputError(
            f"{contenders[0][0].place}: has {len(contenders):,} pairs of a game and an agent, and the limit is "
            f"{MOST_CONTENDERS:,}. Compare fewer games at a time."
        )
    for rivals in grouped((runs[0] for runs in contenders), lambda run: run.game):
        if len(rivals) > MOST_AGENTS:
            raise InputError(
                f"{rivals[0].place}: has {len(rivals):,} agents on {rivals[0].game}, and the limit is {MOST_AGENTS}. "
                "All seeds of an agent need the same name."
            )


def _in_order(runs: list[OutsideRun]) -> list[OutsideRun]:
    """RL Zoo draws its seeds at random, so its runs stay in the order in which they were made."""
    seen: dict[int | str, OutsideRun] = {}
    for run in runs:
        if run.seed is not None and (first := seen.setdefault(run.seed, run)) is not run:
            raise InputError(
                f"{first.place} and {run.place}: two runs of {run.agent} on {run.game} with seed {run.seed}. "
                "Leave one out, or give them different names."
            )
    if runs[0].reading.source != ZOO and all(isinstance(run.seed, int) for run in runs):
        runs.sort(key=lambda run: run.seed or 0)
    return runs

"""Comparing agents from any results: our studies, tables, and other tools' logs."""

import os
from collections.abc import Iterable, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any, Literal, TypeAlias

import pandas as pd
from pandas.api.types import is_numeric_dtype

from arcadelab.errors import InputError
from arcadelab.paths import user_path
from arcadelab.report.adapter import comparisons_of
from arcadelab.report.findings import Findings
from arcadelab.report.outside import what_was_read
from arcadelab.report.wording import listed
from arcadelab.results.outside.baselines import Baselines, read_baselines
from arcadelab.results.outside.sources import Source, read_sources
from arcadelab.results.reading import read_results
from arcadelab.results.trials import studies_without_trials
from arcadelab.stats.comparisons import Comparison, race_together
from arcadelab.stats.race_looks import FIRST_LOOK, MAX_SEEDS
from arcadelab.stats.race_runs import MARGIN, margin_of
from arcadelab.stats.setups import Rule, Scale

Given: TypeAlias = str | os.PathLike[str] | pd.DataFrame | pd.Series
_MOST_SEEDS = 1000


def compare(
    source: Given | Iterable[Given],
    *,
    baselines: str | Path | pd.DataFrame | None = None,
    seeds: Literal["auto"] | None = None,
    max_seeds: int | None = None,
    margin: float | str | None = None,
    tag: str | None = None,
    game: str | None = None,
) -> Findings:
    """Which agent is best on each game, and is the difference real?

    source: a DataFrame of game, agent, seed, score and optionally step; a CSV of those; the folder of a study or of
        another tool's logs; or a list of any of these.
    baselines: "atari", or a table of game, random and human, for the normalized `aggregates`.
    seeds: "auto" replays a race over the seeds in order, and says in `wanted` which agents need more.
    max_seeds, margin: of that race; by default 20 and "5%". A bare number is a margin in points.
    tag: the score in TensorBoard files and progress.csv, where there is no clear choice.
    game: the game of the sources that name none.

    Bad input raises InputError.
    """
    rule = _rule(seeds, max_seeds, margin)
    ends = None if baselines is None else read_baselines(baselines)
    found = read_sources(_sources(source), tag, game)
    results = read_results(studies_without_trials(found.studies) or found.studies) if found.studies else None
    comparisons = comparisons_of(results, found.outside)
    if ends:
        _put_on_scale(comparisons, ends)
    if rule:
        race_together(comparisons, rule)
    return Findings(comparisons, results, what_was_read(found.outside))


def _sources(given: Any) -> list[Source]:
    given = _as_table(given)
    is_several = isinstance(given, Iterable) and not isinstance(given, str | pd.DataFrame | dict)
    parts = [_as_table(each) for each in given] if is_several else [given]
    if not parts or not all(isinstance(each, str | os.PathLike | pd.DataFrame) for each in parts):
        raise InputError("source: give a DataFrame, a path, or a list of these.")
    return [each if isinstance(each, pd.DataFrame) else user_path(os.fspath(each)) for each in parts]


def _as_table(given: Any) -> Any:
    """A groupby leaves its scores as a Series, with the game, agent and seed in the index."""
    if isinstance(given, pd.Series) and is_numeric_dtype(given):
        return given.to_frame("score" if given.name is None else given.name)
    return given


def _rule(seeds: str | None, max_seeds: int | None, margin: float | str | None) -> Rule | None:
    if seeds is None:
        if max_seeds is not None or margin is not None:
            raise InputError("max_seeds and margin belong to a race. Set seeds to auto, or leave them out.")
        return None
    if seeds != "auto":
        raise InputError(f"seeds: should be 'auto', not {seeds!r}. Leave it out to judge the seeds as they are.")
    max_seeds, margin = MAX_SEEDS if max_seeds is None else max_seeds, MARGIN if margin is None else margin
    if not isinstance(max_seeds, Integral) or not FIRST_LOOK <= max_seeds <= _MOST_SEEDS:
        raise InputError(
            f"max_seeds: should be a whole number from {FIRST_LOOK} to {_MOST_SEEDS:,}, not {max_seeds!r}."
        )
    try:
        margin_of(margin)
    except ValueError as error:
        raise InputError(str(error)) from None
    return Rule(int(max_seeds), margin)


def _put_on_scale(comparisons: Sequence[Comparison], baselines: Baselines) -> None:
    for comparison in comparisons:
        names = (comparison.title.removesuffix(" (training returns)"), comparison.contenders[0].setup.game.kind)
        if key := next(filter(None, map(baselines.key_of, filter(None, names))), None):
            comparison.scale = Scale(key, *baselines.ends[key], baselines.credit)
    if not any(each.scale for each in comparisons):
        raise InputError(
            f"baselines: none is for {listed([each.title for each in comparisons])}. Give a table of game, random "
            "and human with these games, or name the game with --game."
        )

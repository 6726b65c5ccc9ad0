"""A DataFrame as pandas leaves it after a groupby, a pivot or a concat, with all its labels moved into columns."""

from collections.abc import Hashable, Sequence

import pandas as pd
from pandas.api.types import is_numeric_dtype

from arcadelab.errors import InputError
from arcadelab.results.outside.columns import role_of

PLACE = "the DataFrame"


def flattened(frame: pd.DataFrame, roles: Sequence[str]) -> pd.DataFrame:
    """With one level of titles, and rows numbered from 0."""
    frame = _unpivoted(frame, roles)
    frame = frame.set_axis([_title(column) for column in frame.columns], axis="columns")
    in_index = [name for name in frame.index.names if name is not None and name not in frame.columns]
    _check_index(frame.index, {role_of(str(title), roles) for title in (*in_index, *frame.columns)})
    return (frame.reset_index(in_index) if in_index else frame).reset_index(drop=True)


def _title(column: Hashable) -> str:
    return " ".join(map(str, column if isinstance(column, tuple) else [column])).strip()


def _unpivoted(frame: pd.DataFrame, roles: Sequence[str]) -> pd.DataFrame:
    """A pivot names its columns' level, which says whether each is a game, an agent, a seed or a step."""
    levels = [name for name in frame.columns.names if role_of(str(name), roles)]
    by_column = {column: role_of(_title(column), roles) for column in frame.columns}
    if not levels or frame.columns.has_duplicates:
        return frame
    if frame.columns.nlevels == 1 and (role_of(str(levels[0]), roles) == "agent" or "score" in by_column.values()):
        return frame  # it reads as it stands
    labels = [column for column, role in by_column.items() if role not in (None, "score")]
    scores = frame.loc[:, [column not in labels for column in frame.columns]]
    if labels:
        scores = scores.set_index([frame[column].rename(_title(column)) for column in labels], append=True)
    stacked = scores.stack(levels).dropna(how="all")
    return stacked.to_frame("score") if isinstance(stacked, pd.Series) else stacked


def _check_index(index: pd.Index, known: set[str | None]) -> None:
    """Names in an index without a name may be games or agents, which would pass for seeds once it is dropped."""
    if {"agent", "seed"} <= known:  # rows that only the index told apart are then refused as repeats
        return
    for level, name in enumerate(index.names):
        labels = index.get_level_values(level)
        if name is None and not is_numeric_dtype(labels) and labels.nunique() > 1:
            raise InputError(
                f"{PLACE}: its index ('{labels[0]}') has no name. Name it game, agent or seed with rename_axis, "
                "or drop it with reset_index(drop=True)."
            )

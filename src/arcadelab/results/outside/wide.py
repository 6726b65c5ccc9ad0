"""A table with no column of scores, which has one for each agent or for each seed."""

import pandas as pd

from arcadelab.errors import InputError
from arcadelab.results.outside import columns
from arcadelab.results.outside.limits import check_rows
from arcadelab.results.outside.numbers import numbers
from arcadelab.results.outside.sheets import Sheet, texts


def role_across(sheet: Sheet, found: dict[str, str], others: list[str]) -> str:
    """What each of the `others` is: "agent" or "seed"."""
    if others and "seed" not in found and all(_seed_of(title) is not None for title in others):
        return "seed"
    if "agent" in found or not others:
        choice = f" Its other columns are {', '.join(others[:10])}." if others else ""
        raise InputError(f"{sheet.place}: no column is the score.{choice} Name the right one 'score'.")
    for title in others:
        doubts = (columns.STATISTIC, columns.WITHIN_A_RUN, columns.OTHER_MEASURE, columns.ONE_SEED)
        if any(doubt.fullmatch(columns.plain(title)) for doubt in doubts) or columns.role_of(title, ["seed", "step"]):
            raise InputError(
                f"{sheet.place}: no column is named 'agent' or 'score', so each would be an agent, but '{title}' "
                "does not look like one. Delete it, or name the columns game, agent, seed, step and score."
            )
    return "agent"


def stacked(sheet: Sheet, rows: pd.DataFrame, role: str, titles: list[str]) -> pd.DataFrame:
    """A row for each score. An empty cell is a seed that the agent does not have."""
    check_rows(sheet.place, len(sheet.cells) * len(titles))
    rows = pd.concat([rows.assign(**{role: _seed_of(title) if role == "seed" else title}) for title in titles])
    cells = pd.concat([sheet.cells[title] for title in titles])
    what = "every other column is taken for an agent, and a score" if role == "agent" else "a score"
    rows["score"] = numbers(sheet, cells, what)
    return rows[(texts(cells) != "").to_numpy()]


def _seed_of(title: str) -> int | None:
    numbered = columns.ONE_SEED.fullmatch(columns.plain(title))
    return int(numbered[1]) if numbered else None

"""A table of scores: a row for each run or for each of its steps, or else a column for each agent or seed."""

from pathlib import Path

import numpy as np
import pandas as pd

from arcadelab.errors import InputError
from arcadelab.results.outside import columns, wide
from arcadelab.results.outside.numbers import numbers
from arcadelab.results.outside.runs import OutsideRun, Reading, kind_of, spelling
from arcadelab.results.outside.sheets import Sheet, sheet_of, texts

_RUN = ["game", "agent", "seed"]
_MOST_TITLES_SHOWN = 10


def read_table(source: Path | pd.DataFrame) -> list[OutsideRun]:
    """In the order of their seeds. A game, agent or seed that the table lacks stays empty."""
    sheet = sheet_of(source, columns.OF_SCORES)
    titles = list(sheet.cells.columns)
    found = columns.find_columns(titles, columns.OF_SCORES, sheet.place)
    others = [title for title in titles if title not in found.values()]
    rows = pd.DataFrame({role: _names(sheet, found.get(role)) for role in ("game", "agent")})
    rows["seed"] = _seeds(sheet, found, others)
    if "step" in found:
        rows["step"] = numbers(sheet, sheet.cells[found["step"]], found["step"], whole=True)
    detail = [f"'{title}' as the {role}" for role, title in found.items() if columns.plain(title) != role]
    across = None if "score" in found else wide.role_across(sheet, found, others)
    if across:
        rows = wide.stacked(sheet, rows, across, others)
        empty = [title for title in others if (texts(sheet.cells[title]) == "").all()]
        detail += [f"a column for each {across}", *([f"nothing under {_some(empty)}"] if empty else [])]
    else:
        rows["score"] = numbers(sheet, sheet.cells[found["score"]], found["score"])
        detail += [f"{_some(others)} not used"] if others else []
    has_seeds = "seed" in found or across == "seed"
    if not has_seeds:
        detail.append("one run for each agent" if "step" in found else "each row as a run")
    if not across and "agent" not in found:
        _refuse_hidden_agents(sheet, others)
    if has_seeds or "step" in found:
        _refuse_repeats(sheet, rows, [] if across else others)
    stands_for = "its score at its last step" if "step" in found else "its score in the table"
    reading = Reading("table", kind_of(found.get("score", "")), stands_for, ", ".join(detail))
    runs = _with_curves(sheet, rows, reading) if "step" in found else _without_curves(sheet, rows, reading)
    if all(np.isnan(run.score) for run in runs):
        raise InputError(f"{sheet.place}: every score is empty.")
    return runs


def _names(sheet: Sheet, title: str | None) -> pd.Series:
    """Each name as it is first spelled."""
    if title is None:
        return pd.Series("", index=sheet.cells.index, dtype=object)
    names = texts(sheet.cells[title])
    if (names == "").any():
        raise InputError(f"{sheet.at((names == '').idxmax())}: {title} is empty. Fill it in, or delete the row.")
    first: dict[str, str] = {}
    for name in names.unique():
        first.setdefault(spelling(name), name)
    return names.map({name: first[spelling(name)] for name in names.unique()})


def _seeds(sheet: Sheet, found: dict[str, str], others: list[str]) -> pd.Series | None:
    """Numbers where all are, or else labels."""
    for role in {"game", "seed"} & set(found):
        labels = texts(sheet.cells[found[role]])
        for label in labels.unique():
            if columns.STATISTIC.fullmatch(columns.plain(label)):
                row = (labels == label).idxmax()
                raise InputError(f"{sheet.at(row)}: '{label}' is a summary, not a {role}. Delete the row.")
    if "seed" in found:
        labels = _names(sheet, found["seed"])
        whole = {label: label.removesuffix(".0") for label in labels.unique()}
        if all(label.isdecimal() and len(label) < 40 for label in whole.values()):
            return labels.map({label: int(digits) for label, digits in whole.items()})
        return labels
    for title in others if "score" in found and "step" not in found else ():
        if not columns.OTHER_MEASURE.fullmatch(columns.plain(title)) and sheet.cells[title].nunique() > 1:
            raise InputError(
                f"{sheet.place}: with a column '{title}' and none for the seed, a row may not be a run. "
                "Name that column game, agent, seed or step, or delete it."
            )
    return None


def _refuse_hidden_agents(sheet: Sheet, others: list[str]) -> None:
    """Where each run has a seed of its own, nothing else would show that several agents were pooled."""
    for title in others:
        labels = texts(sheet.cells[title]).unique()
        are_names = any(label[:1].isalpha() and label.casefold() != "nan" for label in labels)
        make_groups = 1 < len(labels) <= len(sheet.cells) / 2
        if are_names and make_groups and not columns.OTHER_MEASURE.fullmatch(columns.plain(title)):
            raise InputError(
                f"{sheet.place}: no column is the agent, but '{title}' may be. Name it 'agent', or delete it."
            )


def _some(titles: list[str]) -> str:
    return ", ".join(f"'{title}'" for title in titles[:_MOST_TITLES_SHOWN]) + ", ..." * (
        len(titles) > _MOST_TITLES_SHOWN
    )


def _refuse_repeats(sheet: Sheet, rows: pd.DataFrame, unused: list[str]) -> None:
    keys = rows.drop(columns="score")
    if "step" in keys:
        keys = keys[keys["step"].notna().to_numpy()]
    groups = keys.groupby(list(keys.columns), sort=False, dropna=False).ngroup()
    if (repeats := groups.duplicated()).any():
        same = keys[(groups == groups.iloc[repeats.argmax()]).to_numpy()]
        parts = [(role, cell) for role, cell in same.iloc[0].items() if cell not in ("", None)]
        run = ", ".join(f"{role} {cell:.0f}" if role == "step" else f"{role} {cell}" for role, cell in parts)
        lacking = " or ".join(role for role in (*_RUN, "step") if role not in dict(parts))
        fix = "Delete one" + (f", or add a column for the {lacking}" if lacking else "")
        aside = f" These columns are not used: {_some(unused)}." if unused else ""
        raise InputError(f"{sheet.at(*same.index[:2])}: two rows for {run}. {fix}.{aside}")


def _in_seed_order(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values("seed", kind="stable") if rows["seed"].dtype.kind in "iu" else rows


def _without_curves(sheet: Sheet, rows: pd.DataFrame, reading: Reading) -> list[OutsideRun]:
    rows = _in_seed_order(rows)
    cells = zip(*(rows[role].tolist() for role in (*_RUN, "score")), strict=True)
    return [OutsideRun(score, reading, sheet.place, game, agent, seed) for game, agent, seed, score in cells]


def _with_curves(sheet: Sheet, rows: pd.DataFrame, reading: Reading) -> list[OutsideRun]:
    if (lost := rows["score"].notna() & ~(rows["step"] >= 0)).any():
        raise InputError(f"{sheet.at(lost.idxmax())}: the step is empty or negative. Correct it, or delete the row.")
    rows = _in_seed_order(rows)  # a run that failed may have no step, and must still be listed
    rows = rows.assign(run=rows.groupby(_RUN, sort=False, dropna=False).ngroup().to_numpy())
    firsts = rows.drop_duplicates("run")
    points = rows[rows["score"].notna()].sort_values(["run", "step"])
    steps, scores = points["step"].to_numpy(), points[["score"]].to_numpy()
    edges = np.searchsorted(points["run"], np.arange(len(firsts) + 1)).tolist()
    runs = []
    for game, agent, seed, start, end in zip(*(firsts[role].tolist() for role in _RUN), edges, edges[1:], strict=False):
        run = OutsideRun(np.nan, reading, sheet.place, game, agent, seed)
        if start < end:
            run.score, run.steps = float(scores[end - 1, 0]), steps[start:end]
            run.curve = scores[start:end] if end - start > 1 else None
        runs.append(run)
    return runs

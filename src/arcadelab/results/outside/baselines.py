"""The random and human scores that put games on one scale."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from arcadelab.errors import InputError
from arcadelab.paths import user_path
from arcadelab.results.outside import columns
from arcadelab.results.outside.atari import ATARI, CREDIT, game_key
from arcadelab.results.outside.numbers import numbers
from arcadelab.results.outside.runs import spelling
from arcadelab.results.outside.sheets import sheet_of, texts


@dataclass(frozen=True)
class Baselines:
    ends: Mapping[str, tuple[float, float]]  # random and human, by the spelling of a game
    credit: str = ""

    def key_of(self, game: str) -> str | None:
        """Its exact name goes first, since a table may list two versions of a game."""
        if spelling(game) in self.ends:
            return spelling(game)
        if self.ends is ATARI:
            return game_key(game) if game_key(game) in ATARI else None
        alike = [name for name in self.ends if game_key(name) == game_key(game)]
        return alike[0] if len(alike) == 1 else None


def read_baselines(source: str | Path | pd.DataFrame) -> Baselines:
    if isinstance(source, str) and source.casefold() == "atari":
        return Baselines(ATARI, CREDIT)
    if not isinstance(source, pd.DataFrame):
        source = user_path(str(source))
        if not source.is_file():
            raise InputError(f"baselines: '{source}' is no file. Give 'atari', or a table of game, random and human.")
    sheet = sheet_of(source, columns.OF_BASELINES)
    found = columns.find_columns(list(sheet.cells.columns), columns.OF_BASELINES, sheet.place)
    if lacking := [role for role in columns.OF_BASELINES if role not in found]:
        raise InputError(f"{sheet.place}: has no column '{lacking[0]}'. Baselines need game, random and human.")
    low, high = (numbers(sheet, sheet.cells[found[role]], role) for role in ("random", "human"))
    ends: dict[str, tuple[float, float]] = {}
    for (row, game), random, human in zip(texts(sheet.cells[found["game"]]).items(), low, high, strict=True):
        if not random < human:
            raise InputError(f"{sheet.at(row)}: {game} needs a human score above its random score.")
        if ends.setdefault(spelling(game), (random, human)) != (random, human):
            raise InputError(f"{sheet.at(row)}: a second row for {game}. Delete one.")
    return Baselines(ends)

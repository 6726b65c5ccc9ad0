"""What `arcadelab.compare` returns."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import pandas as pd

from arcadelab.paths import user_path
from arcadelab.report import frames
from arcadelab.report.across_games import scope
from arcadelab.report.build import PAGE, Progress, report_title, write_sections
from arcadelab.report.formats.page import notebook_html
from arcadelab.report.formats.spreadsheet import to_csv
from arcadelab.report.gallery import Gallery
from arcadelab.report.sections import answers_of, sections_of
from arcadelab.report.summary import summary_of
from arcadelab.report.verdicts import verdict_table
from arcadelab.results.files import SUMMARY, VERDICTS
from arcadelab.results.reading import Results
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.pooling import Pooled, pool

_MOST_GAMES_SHOWN = 12  # in a notebook


class Findings:
    """Each table is worked out, and each figure drawn, when it is first asked for."""

    def __init__(self, comparisons: Sequence[Comparison], results: Results | None, read: Sequence[str]) -> None:
        self.comparisons, self.results, self._read = comparisons, results, read

    @cached_property
    def pooled(self) -> Pooled | None:
        return pool(self.comparisons)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per game and agent, as in summary.csv. What a source lacks is empty."""
        return summary_of([each for comparison in self.comparisons for each in comparison.contenders])

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """A row per game, as in verdicts.csv."""
        return verdict_table(self.comparisons)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """What the verdicts rest on: the highest mean against each rival, and each agent against random play."""
        return frames.pairs_frame((each, [*each.against_the_first, *each.against_random]) for each in self.comparisons)

    @cached_property
    def all_pairs(self) -> pd.DataFrame:
        """For a full ranking, with intervals that hold together within each game."""
        return frames.pairs_frame((each, each.between_learners) for each in self.comparisons)

    @cached_property
    def wanted(self) -> pd.DataFrame:
        """Under seeds="auto", the total that each agent needs next. Empty when done."""
        return frames.wanted_frame(self.comparisons)

    @cached_property
    def aggregates(self) -> pd.DataFrame:
        """With baselines, each agent's normalized mean, median, IQM and optimality gap."""
        return frames.aggregates_frame(self.pooled)

    @cached_property
    def improvement(self) -> pd.DataFrame:
        """Across games, the chance that a run of an agent beats a run of another."""
        return frames.improvement_frame(self.pooled)

    @cached_property
    def figures(self) -> Gallery:
        return Gallery(self.comparisons, self.pooled)

    @cached_property
    def notes(self) -> list[str]:
        """What was read as what, which number stands for a run, and what the aggregates leave out."""
        has_scale = any(each.scale for each in self.comparisons)
        return [*self._read, *([scope(self.pooled, self.comparisons)] if has_scale and self.pooled else [])]

    def write(self, out: str | Path, progress: Progress | None = None) -> Path:
        """Write the report into a folder, and return its page. No file of the user's is replaced."""
        tables = {SUMMARY: self.summary, VERDICTS: self.verdicts}
        tables |= {"wanted.csv": self.wanted} if any(each.race for each in self.comparisons) else {}
        tables |= {"aggregates.csv": self.aggregates} if len(self.aggregates) else {}
        files = {name: to_csv(table).encode(errors="replace") for name, table in tables.items()} if self._read else {}
        sections = sections_of(self.results, self.comparisons, notes=self._read)
        write_sections(report_title(self.results, self.comparisons), sections, user_path(out), progress, files)
        return user_path(out) / PAGE

    def __repr__(self) -> str:
        return "\n".join([*verdict_table(self.comparisons[:_MOST_GAMES_SHOWN])["text"], *self._unshown])

    def _repr_html_(self) -> str:
        answers = answers_of(self.comparisons, self.pooled, _MOST_GAMES_SHOWN)
        return notebook_html(answers, [*self._unshown, *self.notes])

    @property
    def _unshown(self) -> list[str]:
        games = len(self.comparisons)
        return [f"These are the first of {games:,} games. See .verdicts for all."] * (games > _MOST_GAMES_SHOWN)

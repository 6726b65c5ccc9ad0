"""A comparison's figures by name, each drawn when it is asked for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from matplotlib.figure import Figure as Sheet

from arcadelab.errors import suggest
from arcadelab.groups import grouped
from arcadelab.report.across_games import across_games
from arcadelab.report.answers import overview
from arcadelab.report.blocks import Figure
from arcadelab.report.formats.notebook import sheet_of, users_style
from arcadelab.report.plots import figures_of, scores
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.pooling import Pooled

_MOST_PANELS = 12


class Gallery(Mapping[str, Sheet]):
    """One game's figures have plain names. Of several games, "pong/scores" is one's, and "scores" is of them all."""

    def __init__(self, comparisons: Sequence[Comparison], pooled: Pooled | None) -> None:
        self._comparisons, self._pooled = comparisons, pooled
        self._by_title = {each.title: each for each in comparisons}
        self._drawn: dict[str, Sheet] = {}

    def __getitem__(self, name: str) -> Sheet:
        if name not in self._drawn:
            with users_style():
                beside = self._beside(name)
                if name not in beside:
                    raise KeyError(f"No figure is named '{name}'. {suggest(name, beside)}")
                self._drawn[name] = sheet_of(beside[name])
        return self._drawn[name]

    def __contains__(self, name: object) -> bool:
        return name in self._beside(str(name))

    def __iter__(self) -> Iterator[str]:
        yield from self._of_all_games()
        if len(self._comparisons) > 1:
            for comparison in self._comparisons:
                yield from self._of_game(comparison)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"Figures: {', '.join(self._beside(''))}"

    def _beside(self, name: str) -> dict[str, list[Figure]]:
        comparison = self._by_title.get(name.rpartition("/")[0])
        return self._of_game(comparison) if comparison else self._of_all_games()

    def _of_game(self, comparison: Comparison) -> dict[str, list[Figure]]:
        return {f"{comparison.title}/{name}": parts for name, parts in _by_name(figures_of(comparison)).items()}

    def _of_all_games(self) -> dict[str, list[Figure]]:
        sections = across_games(self._comparisons, self._pooled) if self._pooled else ()
        found = _by_name([block for section in sections for block in section.blocks if isinstance(block, Figure)])
        if len(self._comparisons) == 1:
            return found | _by_name(figures_of(self._comparisons[0]))
        chart = overview(self._comparisons, self._pooled).figure
        if chart and len(self._comparisons) > _MOST_PANELS:
            return {"scores": [chart], **found}
        shown = self._comparisons[:_MOST_PANELS]
        panels = [replace(figure, title=each.title) for each in shown for figure in scores.plot(each)]
        return _by_name(panels) | found


def _by_name(figures: Sequence[Figure]) -> dict[str, list[Figure]]:
    """A figure has several parts where its agents are many, or trained on several kinds of processor."""
    return {same[0].name.replace(" ", "-"): same for same in grouped(figures, lambda figure: figure.name)}

"""Where each part of a report lies in its folder."""

import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from arcadelab.report.blocks import Figure, Section, Table

_LONGEST_PART = 60


class Layout:
    """Names are lower-case ASCII and unique, so they suit any file system, URL and LaTeX command."""

    def __init__(self, out: Path, sections: Sequence[Section]) -> None:
        self.out = out
        self._taken: set[str] = set()
        self.anchors = {section: self._unique(_slug(section.title)) for section in sections}
        self.stems = {
            block: self._unique(f"{'tables' if isinstance(block, Table) else 'figures'}/{anchor}-{_slug(block.name)}")
            for section, anchor in self.anchors.items()
            for block in section.blocks
            if isinstance(block, Table | Figure)
        }

    def may_link(self, video: Path) -> bool:
        """A link from outside the run's study, or the `results` folder that holds both, would spell out the user's."""
        out = self.out.resolve()
        studies = [folder.parent for folder in video.parents if folder.name == "runs"][:1]
        results = [folder for folder in video.parents if folder.name == "results"][:1]
        return any(out.is_relative_to(folder) for folder in (*studies, *results))

    def url(self, target: Path, start: str = ".") -> str:
        return quote(Path(os.path.relpath(target, self.out.resolve() / start)).as_posix())

    def _unique(self, wanted: str) -> str:
        name, copy = wanted, 1
        while name in self._taken:
            copy += 1
            name = f"{wanted}-{copy}"
        self._taken.add(name)
        return name


def _slug(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", plain))[:_LONGEST_PART] or "unnamed"

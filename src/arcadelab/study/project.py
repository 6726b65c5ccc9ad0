"""Starting a project of one's own from the built-in files."""

from pathlib import Path

from arcadelab.study.library import BUILT_IN, GAME_FILES, RECIPES, SEARCHES, STUDIES

_MAKEFILE = Path(__file__).with_name("project.mk")


def start_project(folder: Path) -> tuple[int, int]:
    """Returns how many files were written, and how many were there already and stay as they are."""
    paths = (path for kind in (GAME_FILES, STUDIES, RECIPES, SEARCHES) for path in (BUILT_IN / kind).glob("*.yaml"))
    copies = {folder / path.relative_to(BUILT_IN): path for path in paths} | {folder / "Makefile": _MAKEFILE}
    missing = {target: source for target, source in copies.items() if not target.exists()}
    for target, source in missing.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(source.read_bytes())
    return len(missing), len(copies) - len(missing)

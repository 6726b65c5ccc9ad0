"""The files of report/. Git tracks only the Markdown and the pictures that it shows."""

import io
import re
from collections.abc import Sequence

from PIL import Image

from arcadelab.report.blocks import Section
from arcadelab.report.build import MARKDOWN, report_files
from arcadelab.report.formats.layout import Layout
from arcadelab.report.formats.markdown import report_markdown
from publication.sections import TITLE, sections
from publication.studies import ROOT

REPORT = ROOT / "report"


def published_files() -> dict[str, bytes]:
    parts = sections()
    files = report_files(TITLE, parts, REPORT)
    pictures = {name: _with_a_palette(content) for name, content in files.items() if name.endswith(".png")}
    return files | pictures | {MARKDOWN: markdown(parts).encode()}


def markdown(parts: Sequence[Section]) -> str:
    return report_markdown(TITLE, parts, Layout(REPORT, parts), downloads=False)


def shown_pictures() -> set[str]:
    """By the Markdown as it is now on disk."""
    page = REPORT / MARKDOWN
    return set(re.findall(r"\]\((figures/[\w-]+\.png)\)", page.read_text("utf-8"))) if page.exists() else set()


def _with_a_palette(png: bytes) -> bytes:
    """256 colours take a third of the room."""
    smaller = io.BytesIO()
    Image.open(io.BytesIO(png)).convert("RGB").quantize(256).save(smaller, "png", optimize=True)
    return smaller.getvalue()

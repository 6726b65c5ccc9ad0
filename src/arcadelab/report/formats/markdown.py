"""The report as GitHub shows it."""

import html
import re
from collections.abc import Iterable, Sequence

from arcadelab.report.blocks import (
    Answer,
    Block,
    Bullets,
    Code,
    Column,
    Figure,
    Fold,
    Heading,
    Link,
    Paragraph,
    Section,
    Table,
    Verdict,
)
from arcadelab.report.formats.layout import Layout
from arcadelab.report.wording import one_line

# Brackets are left alone, for the sake of intervals. They make a link only with what follows them.
_SPECIAL = re.compile(r"[\\`*_<>|$&~#]|(?<=\])[(:]")
_LIST_MARKER = re.compile(r"^(\d*)([-+=.)])(?=\s|[-+=]|$)")


def escape(text: str) -> str:
    return _LIST_MARKER.sub(r"\1\\\2", _SPECIAL.sub(r"\\\g<0>", one_line(text).strip()))


def report_markdown(title: str, sections: Sequence[Section], layout: Layout, *, downloads: bool = True) -> str:
    """Without `downloads` it needs no file but its PNGs."""
    parts = [f"# {escape(title)}"]
    shown = {block.figure for section in sections for block in section.blocks if isinstance(block, Answer)}
    for section in sections:
        parts.append(f"## {escape(section.title)}")
        for fold, blocks in section.parts:
            fresh = (block for block in blocks if not (isinstance(block, Figure) and block in shown))
            if text := "\n\n".join(_block(block, layout, downloads) for block in fresh):
                parts.append(_folded(fold or "Show", text) if fold or section.folded else text)
    return "\n\n".join(parts) + "\n"


def _folded(title: str, text: str) -> str:
    return f"<details><summary>{html.escape(one_line(title))}</summary>\n\n{text}\n\n</details>"


def table_markdown(table: Table, layout: Layout, folder: str = ".") -> str:
    """`folder` is where the text will lie within the report, which its links depend on."""
    columns = [
        [
            f"[{_label(text)}]({layout.url(cell.target, folder)})"
            if isinstance(cell, Link) and layout.may_link(cell.target)
            else escape(text)
            for cell, text in zip(column.cells, column.texts, strict=True)
        ]
        for column in table.columns
    ]
    head = [escape(column.title) for column in table.columns]
    alignment = ["--:" if column.is_numeric else ":--" for column in table.columns]
    rows = "\n".join(map(_row, [head, alignment, *zip(*columns, strict=True)]))
    return f"{rows}\n\n{escape(table.note)}".rstrip() + "\n"


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _label(text: str) -> str:
    return re.sub(r"[\[\]]", r"\\\g<0>", escape(text))


def _block(block: Block, layout: Layout, downloads: bool) -> str:
    match block:
        case Heading(text) | Fold(text):
            return f"### {escape(text)}"
        case Paragraph(text):
            return escape(text)
        case Verdict(text):
            return f"> {escape(text)}"
        case Answer():
            return _answer(block, layout, downloads)
        case Bullets(items):
            return "\n".join(f"- {escape(item)}" for item in items)
        case Code(text):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return f"{fence}\n{text}\n{fence}"
        case Table():
            stem, body = layout.stems[block], table_markdown(block, layout).rstrip()
            if downloads:
                body += f"\n\n[CSV]({stem}.csv), [Markdown]({stem}.md), [LaTeX]({stem}.tex)"
            if block.folded:
                body = _folded("Show the table", body)
            return f"### {escape(block.title)}\n\n{body}"
        case Figure():
            stem = layout.stems[block]
            caption = f"**{escape(block.title)}.** {escape(block.caption)}"
            if downloads:
                caption += f" [PDF]({stem}.pdf)"
            return f"![{_label(block.title)}]({stem}.png)\n\n{caption}"


def _answer(answer: Answer, layout: Layout, downloads: bool) -> str:
    parts = [f"### {escape(answer.title)}", f"**{escape(answer.sentence)}**"]
    if answer.figure and answer.figure in layout.stems:
        parts.append(_block(answer.figure, layout, downloads))
    if answer.rows:
        columns = [Column("Agent", [row.label for row in answer.rows]), answer.values]
        table = Table("", "", [*columns, answer.beside] if answer.beside else columns)
        parts.append(table_markdown(table, layout).rstrip())
    return "\n\n".join([*parts, escape(answer.details)]).rstrip()

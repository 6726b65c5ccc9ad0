"""Writing the report's folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from arcadelab.report.blocks import Figure, Section, Table
from arcadelab.report.contests import contests_of
from arcadelab.report.formats.latex import table_latex
from arcadelab.report.formats.layout import Layout
from arcadelab.report.formats.markdown import report_markdown, table_markdown
from arcadelab.report.formats.page import report_page
from arcadelab.report.formats.pictures import figure_files
from arcadelab.report.formats.spreadsheet import table_csv
from arcadelab.report.sections import sections_of
from arcadelab.report.verdicts import verdict
from arcadelab.report.wording import listed
from arcadelab.results.files import atomic_write
from arcadelab.results.reading import Results

PAGE = "index.html"
MARKDOWN = "report.md"
CONTENTS = ".contents"  # the files of the last build, so that the next removes those and no others


def build_report(results: Results, out: Path, extra: Sequence[Section] = ()) -> list[str]:
    """Write the report into the folder `out`, and return its verdicts. `extra` sections follow those of the games."""
    contests = contests_of(results)
    verdicts = [verdict(contest) for contest in contests]
    title = listed(sorted({run.record.context.study for run in results.each} - {""})) or "Report"
    write_sections(title, sections_of(results, contests, verdicts, extra), out)
    return verdicts


def write_sections(title: str, sections: Sequence[Section], out: Path) -> None:
    layout = Layout(out, sections)
    files = {name: text.encode() for name, text in text_files(title, sections, layout).items()}
    for block, stem in layout.stems.items():
        if isinstance(block, Figure):
            files |= {stem + suffix: content for suffix, content in figure_files(block).items()}
    files[PAGE] = report_page(title, sections, layout, files).encode(errors="replace")
    _replace_files(out, files)


def text_files(title: str, sections: Sequence[Section], layout: Layout) -> dict[str, str]:
    """The tables and the Markdown page, by their paths in the report."""
    files = {MARKDOWN: report_markdown(title, sections, layout)}
    for block, stem in layout.stems.items():
        if isinstance(block, Table):
            files[f"{stem}.csv"] = table_csv(block)
            files[f"{stem}.md"] = table_markdown(block, layout, "tables")
            files[f"{stem}.tex"] = table_latex(block)
    return files


def _replace_files(out: Path, files: Mapping[str, bytes]) -> None:
    contents = out / CONTENTS
    stale = set(contents.read_text(errors="replace").splitlines() if contents.is_file() else ()) - set(files)
    for name, content in {**files, CONTENTS: "".join(f"{name}\n" for name in sorted(files)).encode()}.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(out / name, durable=False) as file:
            file.write(content)
    for path in [*out.glob("figures/*"), *out.glob("tables/*")]:
        if path.relative_to(out).as_posix() in stale:
            path.unlink()

"""Writing the report's folder."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from arcadelab.report.adapter import comparisons_of
from arcadelab.report.blocks import Figure, Section, Table
from arcadelab.report.claim_table import JudgedClaim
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

Progress = Callable[[int, int], None]  # the figures drawn so far, and their total
PAGE = "index.html"
MARKDOWN = "report.md"
CONTENTS = ".contents"  # the files of the last build, so that the next removes those and no others


def build_report(
    results: Results,
    out: Path,
    extra: Sequence[Section] = (),
    *,
    progress: Progress | None = None,
    claims: Sequence[JudgedClaim] | None = None,
) -> list[str]:
    """Write the report into the folder `out`, and return its verdicts. `extra` sections follow those of the games.

    `claims` is `judge_claims(results)`, for a caller that has it already.
    """
    comparisons = comparisons_of(results)
    verdicts = [verdict(comparison) for comparison in comparisons]
    title = listed(sorted({run.record.context.study for run in results.each} - {""})) or "Report"
    write_sections(title, sections_of(results, comparisons, verdicts, extra, claims), out, progress)
    return verdicts


def write_sections(title: str, sections: Sequence[Section], out: Path, progress: Progress | None = None) -> None:
    _replace_files(out, report_files(title, sections, out, progress))


def report_files(
    title: str, sections: Sequence[Section], out: Path, progress: Progress | None = None
) -> dict[str, bytes]:
    """Every file of the report, by its path within `out`. Nothing is written."""
    layout = Layout(out, sections)
    files = {name: text.encode() for name, text in text_files(title, sections, layout).items()}
    figures = [block for block in layout.stems if isinstance(block, Figure)]
    for done, figure in enumerate(figures, 1):
        files |= {layout.stems[figure] + suffix: content for suffix, content in figure_files(figure).items()}
        if progress:
            progress(done, len(figures))
    files[PAGE] = report_page(title, sections, layout, files).encode(errors="replace")
    return files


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

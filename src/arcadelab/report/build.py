"""Writing the report's folder."""

import os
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
from arcadelab.report.wording import counted, listed
from arcadelab.results.folder import OutputFolder
from arcadelab.results.reading import Results
from arcadelab.stats.comparisons import Comparison

Progress = Callable[[int, int], None]  # the figures drawn so far, and their total
PAGE = "index.html"
MARKDOWN = "report.md"
_LISTING_OF_FORMAT_1 = ".contents"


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
    sections = sections_of(results, comparisons, extra=extra, claims=claims)
    write_sections(report_title(results, comparisons), sections, out, progress)
    return [verdict(comparison) for comparison in comparisons]


def report_title(results: Results | None, comparisons: Sequence[Comparison]) -> str:
    if studies := sorted({run.record.context.study for run in (results.each if results else ())} - {""}):
        return listed(studies)
    agents = list(dict.fromkeys(learner.name for each in comparisons for learner in each.learners))
    games = comparisons[0].title if len(comparisons) == 1 else counted(len(comparisons), "game")
    return f"{listed(agents) if 0 < len(agents) < 4 else counted(len(agents), 'agent')} on {games}"


def write_sections(
    title: str,
    sections: Sequence[Section],
    out: Path,
    progress: Progress | None = None,
    beside: Mapping[str, bytes] | None = None,
) -> None:
    """`beside` holds more files for the folder."""
    _report_folder(out).check([PAGE, MARKDOWN, *(beside or ())])  # before the slow part
    files = report_files(title, sections, out, progress)
    _report_folder(out).replace_all({**files, **(beside or {})})


def report_files(
    title: str, sections: Sequence[Section], out: Path, progress: Progress | None = None
) -> dict[str, bytes]:
    """Every file of the report, by its path within `out`. Nothing is written."""
    layout = Layout(out, sections)
    files = {name: text.encode(errors="replace") for name, text in text_files(title, sections, layout).items()}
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


def check_report_folder(out: Path) -> None:
    """Raises InputError if a report here would replace a file of the user's."""
    folder = _report_folder(out)
    folder.check([PAGE, MARKDOWN, *folder.names])


def _report_folder(out: Path) -> OutputFolder:
    listing = out / _LISTING_OF_FORMAT_1
    names = listing.read_text(errors="replace").splitlines() if os.path.isfile(listing) else []  # noqa: PTH113
    return OutputFolder(out, "report", from_format_1=[*names, listing.name] if PAGE in names else [])

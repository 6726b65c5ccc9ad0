"""The `report` command, which loads neither torch nor a game."""

import os
from collections.abc import Iterable
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arcadelab.cli.terminal import console, duration, number, percent, printable, show_drawing, table
from arcadelab.results.files import REPORT

if TYPE_CHECKING:
    from arcadelab.report.findings import Findings
    from arcadelab.results.reading import Results


_MOST_ROWS = 60
_MOST_VERDICTS = 100


def print_summary(summary: Any, verdicts: list[str]) -> None:
    rows = [
        [
            *(row.game, row.agent, str(row.seeds), number(row.mean)),
            f"{number(row.ci_low)} to {number(row.ci_high)}" if number(row.ci_low) else "",
            *(percent(row.success_rate), duration(row.cpu_seconds), number(row.peak_rss_mb)),
        ]
        for row in summary.itertuples()
    ]
    headings = ["game", "agent", "seeds", "score", "95% interval", "success", "CPU", "MB"]
    if summary.loc[summary.seeds > 0, "processor"].nunique() > 1:  # costs mean nothing without it then
        headings.append("processor")
        rows = [[*row, processor] for row, processor in zip(rows, summary.processor, strict=True)]
    filled = [any(row[column] for row in rows) for column in range(len(headings))]
    console().print("", table(list(compress(headings, filled)), (list(compress(row, filled)) for row in rows)), "")
    _print_lines(verdicts)


def _print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line), flush=True)


def report_on(sources: list[Path], out: Path | None, **options: Any) -> None:
    """`options` are those of `compare`."""
    from arcadelab.comparing import compare
    from arcadelab.report.build import check_report_folder
    from arcadelab.results.trials import find_searches

    if all(map(os.path.isdir, sources)) and not any(options.values()) and (searches := find_searches(sources)):
        out = out or _default_out(sources)
        _report_on_searches(searches, sources, out)
    else:
        found = compare(sources, **options)
        out = out or _default_out(sources if found.results else [])
        check_report_folder(out)
        _print_findings(found)
        found.write(out, show_drawing)
        _warn_of_damage(found.results)
    print(f"\nReport: {out / 'index.html'}")


def _default_out(studies: list[Path]) -> Path:
    """Nothing is written among another tool's logs."""
    return (studies[0] if len(studies) == 1 else Path("results")) / REPORT


def _print_findings(found: "Findings") -> None:
    from arcadelab.report.answers import overview
    from arcadelab.report.sections import FEW_GAMES
    from arcadelab.report.wording import spell

    _print_lines(found.notes)
    verdicts = found.verdicts["text"].tolist()
    if len(verdicts) > _MOST_VERDICTS:
        verdicts[_MOST_VERDICTS:] = [f"... and {len(verdicts) - _MOST_VERDICTS:,} more."]
    if found.results or len(found.summary) <= _MOST_ROWS:
        print_summary(found.summary, verdicts)
    else:
        _print_lines(["", *verdicts])
    if found.pooled and found.pooled.against_humans:
        measures = found.pooled.measures
        rows = (
            [agent, *(spell(each[agent], "{:.3f}".format) for each in measures.values())] for agent in found.pooled.iqm
        )
        console().print("", table(["human-normalized", *measures], rows, 1))
    if len(found.comparisons) > FEW_GAMES:
        _print_lines(["", overview(found.comparisons, found.pooled).sentence])
    if wanted := [list(map(str, row)) for row in found.wanted.itertuples(index=False)]:
        console().print("", table(["game", "agent", "seeds wanted in all"], wanted[:_MOST_ROWS]))
        _print_lines([f"... and {len(wanted) - _MOST_ROWS:,} more, in the report."] * (len(wanted) > _MOST_ROWS))


def _report_on_searches(searches: list[Path], folders: list[Path], out: Path) -> None:
    from arcadelab.report.summary import summarize
    from arcadelab.report.tuning.sections import build_search_report
    from arcadelab.results.reading import read_results
    from arcadelab.results.trials import studies_without_trials

    studies = studies_without_trials(folders)
    results = read_results(studies) if studies else None
    verdicts = build_search_report(searches, results, out, show_drawing)
    if results:
        print_summary(summarize(results), verdicts)
    else:
        _print_lines(verdicts)
    _warn_of_damage(results)


def _warn_of_damage(results: "Results | None") -> None:
    _print_lines(f"warning: {problem}" for problem in (results.problems if results else ()))

"""The `report` command, which loads neither torch nor a game."""

from pathlib import Path
from typing import Any

from arcadelab.cli.terminal import console, duration, number, percent, printable, show_drawing, table
from arcadelab.results.files import REPORT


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
    console().print("", table(headings, rows), "")
    for verdict in verdicts:
        print(printable(verdict))


def report_on(folders: list[Path], out: Path | None) -> None:
    from arcadelab.report.build import build_report
    from arcadelab.report.summary import summarize
    from arcadelab.report.tuning.sections import build_search_report
    from arcadelab.results.reading import read_results
    from arcadelab.results.trials import find_searches, studies_without_trials

    out = out or (folders[0] if len(folders) == 1 else Path("results")) / REPORT
    if searches := find_searches(folders):
        studies = studies_without_trials(folders)
        results = read_results(studies) if studies else None
        verdicts = build_search_report(searches, results, out, show_drawing)
    else:
        results = read_results(folders)
        verdicts = build_report(results, out, progress=show_drawing)
    if results is None:
        print("\n".join(map(printable, verdicts)))
    else:
        print_summary(summarize(results), verdicts)
        for problem in results.problems:
            print(f"warning: {printable(problem)}")
    print(f"\nReport: {out / 'index.html'}")

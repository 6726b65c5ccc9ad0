"""Writing the report's folder."""

from pathlib import Path

from arcadelab.report.summary import summarize
from arcadelab.results.reading import Results


def build_report(results: Results, out: Path) -> list[str]:
    """Write the summary table as a page, and return a sentence per row."""
    summary = summarize(results)
    out.mkdir(parents=True, exist_ok=True)
    (out / "index.html").write_text(summary.to_html(index=False), encoding="utf-8")
    return [f"{row.game}: {row.agent} scores {row.mean:.4g}." for row in summary.itertuples()]

"""The README's table of results."""

import re

from arcadelab.report.formats.layout import Layout
from arcadelab.report.formats.markdown import table_markdown
from publication.records import headline
from publication.studies import ROOT

README = ROOT / "README.md"
_TABLE = re.compile(r"(?<=<!-- make report writes this table -->\n).*(?=<!-- end of the table -->)", re.DOTALL)


def current_readme() -> str:
    before, after = _TABLE.split(README.read_text("utf-8"))
    return before + table_markdown(headline(), Layout(ROOT, ())) + after

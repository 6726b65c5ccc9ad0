"""`make report`: write report/ and the README's table."""

from arcadelab.report.build import PAGE, write_sections
from publication.readme import README, current_readme
from publication.sections import TITLE, sections
from publication.studies import ROOT

write_sections(TITLE, sections(), ROOT / "report")
README.write_text(current_readme(), "utf-8")
print(f"Report: report/{PAGE}")

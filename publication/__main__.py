"""`make report`: write report/ and the README's tables."""

from arcadelab.report.build import PAGE
from publication.files import REPORT, published_files, shown_pictures
from publication.readme import README, current_readme

files = published_files()
for stale in shown_pictures() - set(files):
    (REPORT / stale).unlink(missing_ok=True)
for name, content in files.items():
    (REPORT / name).parent.mkdir(parents=True, exist_ok=True)
    (REPORT / name).write_bytes(content)
README.write_text(current_readme(), "utf-8")
print(f"Report: report/{PAGE}")

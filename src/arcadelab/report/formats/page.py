"""The report as one HTML file, with its pictures inside."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from arcadelab.report.blocks import Answer, Figure, Section
from arcadelab.report.formats.layout import Layout
from arcadelab.report.formats.strips import chart_of


def report_page(title: str, sections: Sequence[Section], layout: Layout, files: Mapping[str, bytes]) -> str:
    def picture(figure: Figure) -> str:
        return "data:image/png;base64," + b64encode(files[f"{layout.stems[figure]}.png"]).decode()

    def kind(part: Any) -> str:
        return type(part).__name__

    anchors = {section.title: anchor for section, anchor in layout.anchors.items()}
    return _template("page.html").render(
        title=title, sections=sections, layout=layout, anchors=anchors, picture=picture, kind=kind, groupby=groupby
    )


def notebook_html(answers: Sequence[Answer], notes: Sequence[str]) -> str:
    return _template("notebook.html").render(answers=answers, notes=notes)


def _template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader("arcadelab.report.formats", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["chart_of"] = chart_of
    return environment.get_template(name)

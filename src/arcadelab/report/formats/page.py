"""The report as one HTML file, with its pictures inside."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from arcadelab.report.blocks import Figure, Section
from arcadelab.report.formats.layout import Layout


def report_page(title: str, sections: Sequence[Section], layout: Layout, files: Mapping[str, bytes]) -> str:
    def picture(figure: Figure) -> str:
        return "data:image/png;base64," + b64encode(files[f"{layout.stems[figure]}.png"]).decode()

    def kind(part: Any) -> str:
        return type(part).__name__

    environment = Environment(
        loader=PackageLoader("arcadelab.report.formats", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = environment.get_template("page.html")
    return template.render(title=title, sections=sections, layout=layout, picture=picture, kind=kind, groupby=groupby)

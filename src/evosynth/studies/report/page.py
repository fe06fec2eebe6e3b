"""Fills a page's template. Everything is escaped, and the page may load nothing and run nothing."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from evosynth.studies.report.table import hundredths, whole

REPORT = "report.html"


def render(template: str, **content: Any) -> bytes:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"whole": whole, "hundredths": hundredths}
    return environment.get_template(template).render(content).encode(errors="backslashreplace")

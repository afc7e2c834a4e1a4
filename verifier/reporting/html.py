"""One page that needs no network."""

from collections.abc import Mapping

from jinja2 import Environment, PackageLoader, StrictUndefined

from verifier.findings import Run
from verifier.reporting import narrative, summary
from verifier.reporting.blocks import printable


def render(run: Run, folders: Mapping[int, str] | None = None) -> str:
    """`folders` has the folder of each refutation, by its place among the findings."""
    environment = Environment(
        loader=PackageLoader("verifier.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    order = sorted(enumerate(run.findings), key=lambda pair: summary.GROUPS.index(summary.group_of(pair[1])))
    page = environment.get_template("report.html").render(
        run=run,
        findings=list(enumerate(run.findings)) if run.command == "prove" else order,
        folders=folders or {},
        summary=summary,
        narrative=narrative,
    )
    return page.encode("ascii", "xmlcharrefreplace").decode() + "\n"

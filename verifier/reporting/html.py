"""One page that needs no network."""

from collections.abc import Mapping

from jinja2 import Environment, PackageLoader, StrictUndefined

from verifier.findings import Finding, Run
from verifier.reporting import causes, narrative, summary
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
    places, groups = {id(finding): at for at, finding in enumerate(run.findings)}, causes.by_cause(run.findings)
    if run.command != "prove":
        groups.sort(key=lambda group: (summary.GROUPS.index(summary.group_of(group[0])), not group[0].failing))
    entries = [(places[id(group[0])], group, _facets(group[0])) for group in groups]
    choices = {name: sorted({facets[name] for *_, facets in entries} - {""}) for name in ("pass", "standing", "policy")}
    page = environment.get_template("report.html").render(
        run=run,
        entries=entries,
        choices=choices,
        folders=folders or {},
        summary=summary,
        narrative=narrative,
    )
    return page.encode("ascii", "xmlcharrefreplace").decode() + "\n"


def _facets(finding: Finding) -> dict[str, str]:
    """What the page filters by, beside the verdict."""
    policy = "fails the run" if finding.failing else "excused" if summary.is_excused(finding) else ""
    return {"pass": causes.pass_of(finding), "standing": finding.standing or "", "policy": policy}

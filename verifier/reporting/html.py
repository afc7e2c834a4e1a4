"""One page that needs no network."""

from collections.abc import Mapping, Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from verifier.findings import Finding, Run
from verifier.reporting import causes, narrative, summary
from verifier.reporting.blocks import printable

_FACETS = ("pass", "standing", "policy")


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
    entries = [(places[id(group[0])], group, _facets(group)) for group in groups]
    choices = {name: sorted({value for *_, facets in entries for value in facets[name]}) for name in _FACETS}
    page = environment.get_template("report.html").render(
        run=run,
        entries=entries,
        choices=choices,
        folders=folders or {},
        summary=summary,
        narrative=narrative,
    )
    return page.encode("ascii", "xmlcharrefreplace").decode() + "\n"


def _facets(group: Sequence[Finding]) -> dict[str, list[str]]:
    """What the page filters by, beside the verdict. Two passes that share their code may share an entry."""
    first = group[0]
    policy = "fails the run" if first.failing else "excused" if summary.is_excused(first) else ""
    values = (map(causes.pass_of, group), [first.standing or ""], [policy])
    return {name: list(dict.fromkeys(filter(None, each))) for name, each in zip(_FACETS, values, strict=True)}

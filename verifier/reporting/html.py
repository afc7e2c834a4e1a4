"""One page that needs no network."""

from collections.abc import Mapping, Sequence
from itertools import chain, takewhile

from jinja2 import Environment, PackageLoader, StrictUndefined

from verifier.findings import Finding, Run
from verifier.reporting import causes, narrative, summary
from verifier.reporting.blocks import printable

_FACETS = ("pass", "standing", "policy")
_OUR_CHOICE = "assumes the source is taken to be undefined where "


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
        groups.sort(key=_rank)
    entries = [(places[id(group[0])], group, _facets(group)) for group in groups]
    choices = {name: sorted({value for *_, facets in entries for value in facets[name]}) for name in _FACETS}
    page = environment.get_template("report.html").render(
        run=run,
        entries=entries,
        choices=choices,
        folders=folders or {},
        common=_common_folder(run),
        notes=_notes,
        summary=summary,
        narrative=narrative,
    )
    return page.encode("ascii", "xmlcharrefreplace").decode() + "\n"


def _rank(group: Sequence[Finding]) -> tuple[object, ...]:
    first = group[0]
    return summary.GROUPS.index(summary.group_of(first)), not first.failing, min(map(causes.doubt, group))


def _common_folder(run: Run) -> str:
    """Of all the files, with its last slash. The page names it once."""
    folders = [summary.place_of(each).file.split("/")[:-1] for each in run.findings]
    shared = takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))
    return "".join(f"{names[0]}/" for names in shared)


def _notes(finding: Finding) -> list[str]:
    """The assumptions that begin alike are one note."""
    notes = summary.notes_of(finding)
    cases = [note.removeprefix(_OUR_CHOICE) for note in notes if note.startswith(_OUR_CHOICE)]
    return [note for note in notes if not note.startswith(_OUR_CHOICE)] + [_OUR_CHOICE + "; ".join(cases)] * bool(cases)


def _facets(group: Sequence[Finding]) -> dict[str, list[str]]:
    """What the page filters by, beside the verdict. Two passes that share their code may share an entry."""
    first = group[0]
    policy = "fails the run" if first.failing else "excused" if summary.is_excused(first) else ""
    values = (chain.from_iterable(map(causes.passes_to_blame, group)), [first.standing or ""], [policy])
    return {name: list(dict.fromkeys(filter(None, each))) for name, each in zip(_FACETS, values, strict=True)}

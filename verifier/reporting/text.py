"""The terminal form of a run."""

import os
from collections.abc import Sequence

from verifier.findings import Finding, Run
from verifier.reporting.blocks import Block, one_line
from verifier.reporting.causes import by_cause
from verifier.reporting.narrative import details, has_details
from verifier.reporting.plain import LEGEND, WIDTH, Pen, wrap
from verifier.reporting.summary import (
    conclusion,
    entry_notes,
    group_of,
    leftovers,
    listed,
    notes_of,
    others_of,
    place_of,
    title_of,
    verdict_of,
)

_TINTS = {"proved": "green", "refuted": "red", "unchanged": "dim", "unobservable": "dim"}


def wants_colour(terminal: bool) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (terminal and os.environ.get("TERM") != "dumb")


def render(run: Run, colour: bool = False) -> str:
    pen = Pen(colour)
    groups = by_cause(listed(run))
    parts = [_overview(pen, groups)] if groups else []
    parts += [_section(pen, group) for group in groups if has_details(group[0])]
    if any(finding.explanation for finding in run.findings):
        parts.append([pen.paint(f"In the code above, {LEGEND}.", "dim")])
    parts += map(pen.draw, leftovers(run))
    parts.append([pen.paint(line, "bold") for line in wrap(conclusion(run), WIDTH)])
    return "\n\n".join("\n".join(lines) for lines in parts) + "\n"


def body(finding: Finding, colour: bool = False, more: Sequence[Block] = ()) -> list[str]:
    """All that is said of one result, under its heading."""
    pen = Pen(colour, WIDTH - 2)
    return [line for lines in map(pen.draw, [*details(finding), *more]) if lines for line in ("", *lines)][1:]


def _heading(finding: Finding) -> str:
    key = finding.key
    return "" if finding.variant else key.file + (f", RUN on line {key.run_line}" if key.run_line else "")


def _tint(finding: Finding) -> str:
    return _TINTS.get(group_of(finding), "yellow")


def _overview(pen: Pen, groups: list[Sequence[Finding]]) -> list[str]:
    findings = [group[0] for group in groups]
    if all(group_of(each) == "unchanged" and not notes_of(each) for each in findings):
        return wrap(one_line(f"unchanged: {', '.join(map(title_of, findings))}"), WIDTH, "  ")
    rows = [
        (one_line(title_of(each)), verdict_of(each), "\n".join(entry_notes(group)))
        for each, group in zip(findings, groups, strict=True)
    ]
    files = list(map(_heading, findings))
    headings = {at: file for at, file in enumerate(files) if at == 0 or file != files[at - 1]}
    styles = [(None, _tint(each), None) for each in findings]
    return pen.table(("name", "verdict", "notes"), rows, styles, headings if len(headings) > 1 else None)


def _section(pen: Pen, group: Sequence[Finding]) -> list[str]:
    finding = group[0]
    heading = one_line(f"{place_of(finding)}: {title_of(finding)}: {verdict_of(finding)}")
    lines = [pen.paint(line, _tint(finding)) for line in wrap(heading, WIDTH, "  ")]
    return lines + [line and f"  {line}" for line in body(finding, pen.colour, others_of(group))]

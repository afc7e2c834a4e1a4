"""Markdown, short enough for a pull-request comment."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Mapping, Sequence

from verifier.findings import Finding, Run
from verifier.reporting.blocks import Block, Code, Facts, Folded, Grids, Listings, Paragraph, Table, one_line, printable
from verifier.reporting.causes import by_cause, doubt
from verifier.reporting.narrative import details, has_details
from verifier.reporting.plain import LEGEND, Pen
from verifier.reporting.summary import (
    GROUPS,
    conclusion,
    entry_notes,
    group_of,
    leftovers,
    listed,
    others_of,
    place_of,
    title_of,
    verdict_of,
)

LONGEST_COMMENT = 60_000  # characters; GitHub takes 65,536

# Names go into code spans, where `@f` mentions nobody and `#1` links nowhere.
_CODE = re.compile(r"`([^`\n]+)`|((?:https?://|www\.)\S+|[@%#!][\w$][\w$.#-]*(?<![.]))")
_MARKUP = re.compile(r"[\\`*_\[\]<>&~$]|^[-+#=]|(?<=^\d)[.)]")


def render(run: Run) -> str:
    """What fails the run comes first, so that it is what remains of a long run."""
    findings = sorted(listed(run), key=lambda each: (not each.failing, GROUPS.index(group_of(each)), doubt(each)))
    groups = by_cause(findings)
    rows = _within(map(_row, groups), LONGEST_COMMENT // 3)
    tail = _within(map(draw, leftovers(run)), LONGEST_COMMENT // 6)
    detailed = [group for group in groups if has_details(group[0])]
    sections = _within((section(group[0], more=others_of(group)) for group in detailed), LONGEST_COMMENT // 2 - 1000)
    missing = {"rows": len(groups) - len(rows), "explanations": len(detailed) - len(sections)}
    cut = " and ".join(f"{count} {what}" for what, count in missing.items() if count)
    return _page(run, rows, [*sections, *tail, cut and f"Left out for length: {cut}. `--report-dir` writes them all."])


def index(run: Run, folders: Mapping[int, str]) -> str:
    """The whole run. `folders` has the folder of each refutation, by its place among the findings."""
    groups, places = by_cause(run.findings), {id(finding): at for at, finding in enumerate(run.findings)}
    rows = [_row(group, folders.get(places[id(group[0])])) for group in groups]
    sections = [section(each[0], more=others_of(each, whole=True)) for each in groups if has_details(each[0])]
    return _page(run, rows, [*sections, *map(draw, leftovers(run, whole=True))])


def _page(run: Run, rows: list[str], rest: list[str]) -> str:
    results = "\n".join([_head(("name", "where", "verdict", "notes")), *rows]) if rows else ""
    return join([f"## mlir-verify {run.command}", f"**{escape(conclusion(run))}**", results, *rest])


def _within(parts: Iterable[str], room: int) -> list[str]:
    kept = []
    for part in parts:
        if (room := room - len(part) - 2) < 0:
            break
        kept.append(part)
    return kept


def _row(group: Sequence[Finding], folder: str | None = None) -> str:
    finding = group[0]
    name, place = code(title_of(finding)), place_of(finding)
    name = f"[{name}]({folder}/issue.md)" if folder else name
    return _cells((name, code(f"{place.file}:{place.line}"), verdict_of(finding), notes(group)))


def notes(group: Sequence[Finding]) -> str:
    return "<br>".join(map(escape, entry_notes(group)))


def section(finding: Finding, level: int = 3, more: Sequence[Block] = ()) -> str:
    heading = f"{'#' * level} {code(title_of(finding))}: {verdict_of(finding)}"
    return join([heading, *map(draw, [*details(finding), *more])]).rstrip()


def join(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"


def draw(block: Block) -> str:
    match block:
        case Paragraph(text):
            first, _, rest = text.partition("\n")
            return escape(first) + (f"\n\n{fenced(rest)}" if rest else "")
        case Facts():
            return fenced("\n".join(Pen().draw(block)))
        case Table(title, headers, rows, marked):
            cells = [[code(cell) if cell else "" for cell in row] for row in rows]
            if marked is not None:
                cells[marked][0] += " **differs**"
            return f"{escape(title)}:\n\n{table(list(map(escape, headers)), cells)}"
        case Code(title, text):
            return f"{escape(title)}:\n\n{fenced(text)}"
        case Folded(title, blocks):
            return join(
                [f"<details><summary>{html.escape(title)}</summary>", *map(draw, blocks), "</details>"]
            ).rstrip()
        case Listings():
            lines = Pen().draw(block)
            return fenced("\n".join([*lines, "", LEGEND])) if lines else ""
        case Grids():
            return fenced("\n".join(Pen().draw(block)))


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Of cells that are Markdown already."""
    return "\n".join([_head(headers), *map(_cells, rows)])


def _head(headers: Sequence[str]) -> str:
    return _cells(headers) + "\n" + "|---" * len(headers) + "|"


def _cells(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def escape(text: str) -> str:
    pieces = _CODE.split(one_line(text).strip())
    drawn = ""
    for at, piece in enumerate(pieces):
        if piece and at % 3:
            drawn += " " * drawn.endswith("`") + code(piece)
        elif piece:
            drawn += _MARKUP.sub(r"\\\g<0>", piece)
    return drawn


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(ticks) + 1 for ticks in re.findall("`+", text))])


def code(text: str) -> str:
    fence, gap = _fence(text, 1), " " * ("`" in text)
    return f"{fence}{gap}{one_line(text)}{gap}{fence}" if text else ""


def fenced(text: str, language: str = "text") -> str:
    fence = _fence(text, 3)
    return f"{fence}{language}\n{printable(text.expandtabs(2)).rstrip()}\n{fence}"

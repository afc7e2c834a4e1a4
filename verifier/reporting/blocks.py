"""The parts of a report for people, which text, Markdown and HTML each draw in their own way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verifier.explaining import Grid, Side


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Facts:
    """An empty label continues the one above."""

    rows: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Table:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    marked: int | None = None  # the row that differs


@dataclass(frozen=True)
class Code:
    title: str
    text: str


@dataclass(frozen=True)
class Listings:
    source: Side
    target: Side


@dataclass(frozen=True)
class Grids:
    grid: Grid


@dataclass(frozen=True)
class Folded:
    """A click away, in the formats that have clicks."""

    title: str
    blocks: Sequence[Block]


Block = Paragraph | Facts | Table | Code | Listings | Grids | Folded


def printable(text: str) -> str:
    """Control characters, but for newlines, as escapes: they steer terminals, and XML cannot hold them."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in text)


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")

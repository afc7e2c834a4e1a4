"""Blocks as plain lines of at most 100 columns."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from verifier.reporting.blocks import Block, Code, Facts, Folded, Grids, Listings, Paragraph, Table, one_line, printable

if TYPE_CHECKING:
    from verifier.explaining import Grid, Line, Side

WIDTH = 100
MOST_CODE_LINES = 24
VALUES_COLUMN = 60

LEGEND = "> marks where it shows; - and + mark ops that the other side lacks"
_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


def wrap(text: str, width: int, indent: str = "") -> list[str]:
    """`indent` starts each line that continues another."""
    return [
        piece
        for line in printable(text).split("\n")
        for piece in (
            [line]
            if len(line) <= width
            else textwrap.wrap(line, width, subsequent_indent=indent, break_on_hyphens=False)
        )
    ]


def excerpt(side: Side) -> list[Line]:
    """The lines that lead to the difference, or if none is known to, the changed ones."""
    chosen = [line for line in side.lines if line.leads or line.frames] or [line for line in side.lines if line.changed]
    ranked = sorted(chosen, key=lambda line: (line.culprit, line.frames, line.changed))
    kept = set(map(id, ranked[-MOST_CODE_LINES:]))
    return [line for line in chosen if id(line) in kept]


@dataclass(frozen=True)
class Pen:
    colour: bool = False
    width: int = WIDTH

    def paint(self, text: str, style: str | None) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self.colour and style and text else text

    def draw(self, block: Block) -> list[str]:
        match block:
            case Paragraph(text):
                return wrap(text, self.width)
            case Facts(rows):
                return self._facts(rows)
            case Table():
                return [*self._title(block.title), *self._marked_table(block)]
            case Code(title, text):
                return [*self._title(title), *(f"  {line}" for line in wrap(text, self.width - 2, "    "))]
            case Listings(source, target):
                sides = [self.listing("source", source), self.listing("target", target)]
                return [line for side in sides if side for line in ("", *side)][1:]
            case Folded(_, blocks):
                return [line for each in blocks for line in ("", *self.draw(each))][1:]
            case Grids(grid):
                return self.grid(grid)

    def _title(self, text: str) -> list[str]:
        return [self.paint(line, "bold") for line in wrap(one_line(text), self.width)] if text else []

    def _facts(self, rows: Sequence[tuple[str, str]]) -> list[str]:
        margin = max(len(label) for label, _ in rows) + 2
        return [
            self.paint(("" if at else label).ljust(margin), "dim" if label and not at else None) + line
            for label, text in rows
            for at, line in enumerate(wrap(text, self.width - margin, "  "))
        ]

    def _marked_table(self, table: Table) -> list[str]:
        rows = [list(row) for row in table.rows]
        if table.marked is not None:
            rows = [[f"{row[0]} <" if at == table.marked else row[0], *row[1:]] for at, row in enumerate(rows)]
        styles = [["red" if at == table.marked else None] * len(row) for at, row in enumerate(rows)]
        return self.table(table.headers, rows, styles)

    def table(
        self,
        headers: Sequence[str],
        rows: Sequence[Sequence[str]],
        styles: Sequence[Sequence[str | None]],
        headings: Mapping[int, str] | None = None,
    ) -> list[str]:
        """The widest columns wrap until the table fits. Each of the `headings` stands above the row of its number."""
        from tabulate import tabulate

        room = self.width - 2 * (len(headers) - 1)
        heads = [one_line(header)[: room // len(headers) + 8] for header in headers]
        least = [len(head) + 2 for head in heads]
        cells = [[printable(cell) for cell in row] for row in rows]
        widths = [
            min(max([least[at], *(len(line) for row in cells for line in row[at].split("\n"))]), room)
            for at in range(len(heads))
        ]
        while sum(widths) > room and widths != least:
            widths[max(range(len(widths)), key=lambda at: (widths[at] > least[at], widths[at]))] -= 1
        drawn = [
            [
                "\n".join(self.paint(line, style) for line in wrap(cell, width, " " * (width > 20) * 2))
                for cell, width, style in zip(row, widths, row_styles, strict=True)
            ]
            for row, row_styles in zip(cells, styles, strict=True)
        ]
        lines = (line.rstrip() for line in tabulate(drawn, heads, disable_numparse=True).split("\n"))
        table = list(islice(lines, 2))
        for at, row in enumerate(drawn):
            table += self._title((headings or {}).get(at, ""))
            table += islice(lines, 1 + max(cell.strip().count("\n") for cell in row))
        return [*table, *lines]

    def listing(self, name: str, side: Side) -> list[str]:
        if not (lines := excerpt(side)):
            return []
        sign, tint = ("-", "red") if name == "source" else ("+", "green")
        digits = max(len(str(line.number or "")) for line in lines)
        room = self.width - digits - 4
        fitting = [len(line.text) for line in lines if line.values and len(line.text) < VALUES_COLUMN]
        drawn = self._title(f"{name}: {side.file}")
        for line in lines:
            text = one_line(line.text)
            indent = " " * min(len(text) - len(text.lstrip()) + 4, room // 2)
            pieces = wrap(text, room, indent) or [""]
            style = "bold" if line.culprit else tint if line.changed else None if line.leads else "dim"
            painted = [self.paint(piece, style) for piece in pieces]
            if line.values:
                note = f"// {one_line(line.values)}"
                column = min(max([*fitting, len(pieces[-1])]) + 2, room - len(note))
                if column >= len(pieces[-1]) + 2:
                    painted[-1] += " " * (column - len(pieces[-1])) + self.paint(note, "cyan")
                else:
                    painted += [self.paint(piece, "cyan") for piece in wrap(indent + note, room, indent + "// ")]
            gutter = self.paint(">" if line.culprit else " ", "bold") + self.paint(
                f"{line.number or '':>{digits}}", "dim"
            )
            drawn.append(f"{gutter} {self.paint(sign, tint) if line.changed else ' '} {painted[0]}")
            drawn += [" " * (digits + 4) + piece for piece in painted[1:]]
        return drawn

    def grid(self, grid: Grid) -> list[str]:
        """Both sides next to each other if they fit. A wrong cell has a star."""
        size = max(len(cell) for row in (*grid.source, *grid.target, grid.columns) for cell in row) + 2
        margin = max(map(len, (*grid.rows, "source")))
        span = margin + (size + 1) * len(grid.columns)

        def side(name: str, cells: list[list[str]], tint: str) -> list[str]:
            lines = [self.paint(name.ljust(margin) + "".join(f"{at:>{size}} " for at in grid.columns), "dim")]
            for label, row, wrong in zip(grid.rows, cells, grid.wrong, strict=True):
                texts = (
                    self.paint(f"{cell or '.':>{size}}{'*' if bad else ' '}", tint if bad else None)
                    for cell, bad in zip(row, wrong, strict=True)
                )
                lines.append(self.paint(label.ljust(margin), "dim") + "".join(texts))
            return lines

        ours, theirs = side("source", grid.source, "green"), side("target", grid.target, "red")
        title = self._title(f"{grid.title}{'' if grid.whole else ', in part'} (* differs)")
        if 2 * span + 4 <= self.width:
            return title + [f"{a}    {b}".rstrip() for a, b in zip(ours, theirs, strict=True)]
        if span <= self.width:
            return title + [line.rstrip() for line in ours + theirs]
        differing = [
            (label.replace(":", column), grid.source[row][at], grid.target[row][at])
            for row, label in enumerate(grid.rows)
            for at, column in enumerate(grid.columns)
            if grid.wrong[row][at]
        ]
        return self.draw(Table(grid.title, ("element", "source", "target"), differing[: len(grid.columns)]))

"""The text of a program's functions, with the row on which each op stands."""

from __future__ import annotations

import re
import textwrap
from itertools import takewhile

from verifier.explaining.model import Line
from verifier.ir import Block, Module, Operation, Program, print_op

MOST_LINES = 200
LONGEST_LINE = 400

_ALIAS = re.compile(r"[!#][A-Za-z_][\w$]*")
_OPENER = re.compile(r"\s*(\^|(}|case |default ).*{$)")
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]++|\\.)*+"|//.*')


class Listing:
    """`readable` is the same module in custom form, for one that a compiler printed in generic form."""

    def __init__(self, program: Program, functions: list[Operation], readable: Module | None = None) -> None:
        self.lines: list[Line] = []
        self._rows: dict[Operation, int] = {}
        module = program.module
        text = module.text.split("\n")
        has_locations = re.search(r"\bloc\(", module.text) is not None
        # An op that a compiler gave no location has that of its place in the output, which the user has not seen.
        self._unplaced = {op for each in functions for op in each.walk() if has_locations and _is_generic_at(op, text)}
        for op in functions:
            function = module.function_of(op)
            twin = readable.functions.get(function.name) if readable and function else None
            if readable and twin and _names(twin.op) == _names(op):
                first, twins = twin.op.location.line, zip(op.walk(), twin.op.walk(), strict=True)
                rows = {each: other.location.line - first for each, other in twins}
                self._add(_excerpt(twin.op, readable.text.split("\n")), rows)
            elif not has_locations and _stands_in(op, text):
                rows = {each: each.location.line - op.location.line for each in op.walk()}
                self._add(_excerpt(op, text), rows, first=op.location.line)
            else:
                self._add_printed(op)
        self._add_aliases(readable or module)

    def line_of(self, op: Operation) -> Line | None:
        """None for an op that the text leaves out, as it may a terminator."""
        return self.lines[self._rows[op]] if op in self._rows else None

    def openers(self, block: Block | None) -> list[Line]:
        """The lines without an op that start a block: its label, and the like of `} else {`."""
        row = self._rows.get(block.operations[0], 0) if block else 0
        above = reversed(self.lines[max(row - 2, 0) : row])
        return list(takewhile(lambda line: _OPENER.match(line.text), above))

    def bounded(self) -> list[Line]:
        """In a long program, the lines that matter most. One line of dots stands for each gap."""

        def rank(at: int) -> tuple[bool, ...]:
            line = self.lines[at]
            return line.culprit, line.frames, line.leads, line.changed

        told = {name for line in self.lines if line.leads or line.frames for name in _ALIAS.findall(line.text)}
        for line in self.lines:
            if (alias := _ALIAS.match(line.text)) and alias[0] in told:
                line.frames = True
        kept = set(sorted(range(len(self.lines)), key=rank)[-MOST_LINES:])
        return [
            line if at in kept else Line(None, "...")
            for at, line in enumerate(self.lines)
            if at in kept or at == 0 or at - 1 in kept
        ]

    def _add(self, texts: list[str], rows: dict[Operation, int], first: int | None = None) -> None:
        lines = [
            Line(first and first + at, text if len(text) <= LONGEST_LINE else text[:LONGEST_LINE] + "...")
            for at, text in enumerate(textwrap.dedent("\n".join(texts)).split("\n"))
        ]
        for op, row in rows.items():
            if 0 <= row < len(lines) and (op.results or _short_name(op) in texts[row]):
                self._rows[op] = len(self.lines) + row
                lines[row].number = lines[row].number or (None if op in self._unplaced else op.location.line)
        self.lines += lines

    def _add_aliases(self, module: Module) -> None:
        """The definitions of those that the functions use, after them."""
        used = {name for line in self.lines for name in _ALIAS.findall(line.text)}
        numbered = any(line.number for line in self.lines[-1:])
        for number, text in enumerate(module.text.split("\n"), 1):
            if (alias := _ALIAS.match(text)) and alias[0] in used and text[alias.end() :].lstrip().startswith("="):
                self.lines.append(Line(number if numbered else None, text[:LONGEST_LINE]))

    def _add_printed(self, function: Operation) -> None:
        rows: dict[Operation, int] = {}
        text = print_op(function, lambda op, line: rows.setdefault(op, line - 1))
        self._add(text.rstrip("\n").split("\n"), rows)


def _names(function: Operation) -> list[str]:
    return [op.name for op in function.walk()]


def _short_name(op: Operation) -> str:
    return op.name.rpartition(".")[2]


def _stands_in(function: Operation, text: list[str]) -> bool:
    """Whether the locations point into the text."""
    named = [op for op in function.walk() if op.results or op is function]
    return all(0 < op.location.line <= len(text) and _short_name(op) in text[op.location.line - 1] for op in named)


def _is_generic_at(op: Operation, text: list[str]) -> bool:
    line = text[op.location.line - 1] if 0 < op.location.line <= len(text) else ""
    return line.startswith(f'"{op.name}"', op.location.column - 1)


def _excerpt(function: Operation, text: list[str]) -> list[str]:
    last, depth, lines = max(op.location.line for op in function.walk()), 0, []
    for number in range(function.location.line, len(text) + 1):
        lines.append(text[number - 1].rstrip().expandtabs(2))
        code = _STRING_OR_COMMENT.sub("", lines[-1])
        depth += code.count("{") - code.count("}")
        if number >= last and depth <= 0:
            break
    return lines

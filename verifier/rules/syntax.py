"""A rule as it was written."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from verifier.errors import InputError, Location, Unsupported
from verifier.results import Kind


@dataclass(frozen=True, eq=False)
class RuleFile:
    name: str
    text: str
    origin: Location | None = None  # of the pattern that the text was made from, which stands for all places in it

    @cached_property
    def _line_starts(self) -> list[int]:
        return line_starts(self.text)

    def location(self, offset: int) -> Location:
        if self.origin:
            return self.origin
        line = bisect_right(self._line_starts, offset)
        return Location(self.name, line, offset - self._line_starts[line - 1] + 1)

    def error(self, message: str, offset: int) -> InputError:
        return InputError(message, self.location(offset))

    def quote(self, node: Node) -> str:
        """An expression in the user's own words, on one line."""
        return " ".join(self.text[node.start : node.end].split())


def line_starts(text: str) -> list[int]:
    starts = [0]
    for line in text.split("\n"):
        starts.append(starts[-1] + len(line) + 1)
    return starts[:-1]


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    """An expression. MLIR with splices is one too, of the kind "text"."""

    kind: str
    start: int  # offsets in the file
    end: int
    children: tuple[Node, ...] = ()
    data: Any = None
    depth: int = 1

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True)
class Parameter:
    name: str
    members: Node  # of the kind "members" or "function"


@dataclass
class Variant:
    """With all that it inherits from its rule."""

    name: str  # empty for a rule that has no variants
    start: int
    end: int  # past its closing brace
    expected: Kind | None  # None is `proved`
    target: Node
    lets: dict[str, Node] = field(default_factory=dict)
    when: list[Node] = field(default_factory=list)
    requires: list[Node] = field(default_factory=list)


@dataclass(frozen=True)
class Reproduction:
    start: int
    flags: tuple[str, ...]
    appendix: Node | None


@dataclass(frozen=True)
class Native:
    """The user's meaning for a piece of C++ in a pattern."""

    file: RuleFile
    name: str  # of the definition, or the C++ itself
    start: int
    formals: tuple[str, ...]
    body: Node
    type: Node | None  # of the attribute, where it gives a number


@dataclass(eq=False)
class Rule:
    file: RuleFile
    name: str
    start: int
    parameters: list[Parameter]
    lines: list[Node]  # of plain MLIR; each one's data is its first word
    lets: dict[str, Node]
    signature: Node
    source: Node
    variants: list[Variant]
    reproduction: Reproduction | None
    problem: Unsupported | None = None  # why the pattern that it stands for could not be written as a rule
    covers: str = ""  # of a pattern: the types and flags that were chosen for it

    @property
    def function_name(self) -> str:
        """Of both functions of an instance."""
        return re.sub(r"\W|^(?=\d)", "_", self.name)

    def full_name(self, variant: Variant) -> str:
        return f"{self.name}/{variant.name}" if variant.name else self.name

    def sets(self) -> list[str]:
        return [f"{each.name} in {self.file.quote(each.members)}" for each in self.parameters]

    def spell_out(self, variant: Variant, conditions: list[Node]) -> list[str]:
        """The text of each condition; where that is the name of a `let`, the text that it stands for."""
        return [self.file.quote(_named(variant, node)) for node in conditions]

    def with_definitions(self, variant: Variant, condition: Node) -> str:
        """The text of a condition, and then what each `let` in it stands for."""
        condition = _named(variant, condition)
        used: dict[str, Node] = {}
        for node in (pending := [condition]):
            names = [each.data for each in node.walk() if each.kind == "name" and each.data in variant.lets]
            new = {name: variant.lets[name] for name in names if name not in used}
            used |= new
            pending += new.values()
        definitions = " and ".join(f"{name} = {self.file.quote(node)}" for name, node in used.items())
        return self.file.quote(condition) + (f", where {definitions}" if used else "")


def _named(variant: Variant, node: Node) -> Node:
    """What the name of a `let` stands for. The count of steps is bounded, as names may form a cycle."""
    for _ in variant.lets:
        if node.kind == "name":
            node = variant.lets.get(node.data, node)
    return node

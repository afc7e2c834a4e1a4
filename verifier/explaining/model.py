"""An explanation, as plain data of bounded size. Values are text, ready to be shown."""

from __future__ import annotations

from dataclasses import dataclass, field

EMPTY = "empty "  # before the name of a rewritten loop that has no trips


@dataclass
class Line:
    number: int | None  # in the side's file; None where a compiler printed a line that holds no op
    text: str
    changed: bool = False  # the other side has no op like it
    leads: bool = False  # to the difference
    frames: bool = False  # it opens a region that holds a line which leads there
    culprit: bool = False  # the difference shows here, or the fault is here
    values: str = ""


@dataclass
class Fault:
    """An op that broke a condition."""

    what: str  # "undefined behaviour", "poison", "abort", "endless loop" or "invalid IR"
    op: str
    line: int
    condition: str


@dataclass
class LoopTable:
    op: str
    line: int
    passes: int  # for a `while` loop, the pass that leaves it counts
    columns: list[str]
    rows: list[list[str]]  # the first, the last and those at the difference; each starts with its number


@dataclass
class Call:
    number: int  # from 0
    text: str  # "@f(1, 2) -> 3"
    differs: bool = False


@dataclass
class Side:
    file: str
    lines: list[Line]
    fault: Fault | None = None
    loops: list[LoopTable] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)  # those around the difference
    call_count: int = 0
    abridged: bool = False  # the run was left some time after the difference, so it may make more calls


@dataclass
class Grid:
    """A window on the last two dimensions of a value that differs. A cell that a side lacks is empty."""

    title: str
    rows: list[str]
    columns: list[str]
    source: list[list[str]]
    target: list[list[str]]
    wrong: list[list[bool]]
    whole: bool


@dataclass
class Explanation:
    difference: str  # one sentence; empty where nothing was replayed
    source: Side
    target: Side
    grids: list[Grid] = field(default_factory=list)
    rewritten: list[str] = field(default_factory=list)  # the source's ops that were rewritten and lead there, by name

    @property
    def empty_loops(self) -> list[str]:
        return [name.removeprefix(EMPTY) for name in self.rewritten if name.startswith(EMPTY)]

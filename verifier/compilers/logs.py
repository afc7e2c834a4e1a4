"""Reading the IR dumps of `--mlir-print-ir-after-all` and its kin. MLIR's printer indents, so no parser is needed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from verifier.errors import InputError, Location
from verifier.files import files_below, read_input

HEADER = re.compile(r"// -----// IR Dump (?P<when>Before|After) (?P<title>.*?) //----- //")
_OPERATION = re.compile(r" \('[^']*' operation.*\)$")
_ARGUMENT = re.compile(r": ([\w.-]+)(?:\{.*\})?$|\(([\w.-]+)\)$")
_HEAD = re.compile(r'( *)(?:"([\w.]+)"\(|(module|[a-z_]\w*\.[\w.]+)(?= ))')
_CUSTOM_NAME = re.compile(r' *[\w.]+ (?:"?\w+"? )*@("(?:[^"\\]|\\.)*"|[\w$.-]+)')
_GENERIC_NAME = re.compile(r'\bsym_name = ("(?:[^"\\]|\\.)*")')
_ALIAS = re.compile(r"[#!][\w$.-]+ = ")

_INTERLEAVED = (
    "other output is interleaved with a dump here; compile with --mlir-disable-threading and keep standard output"
    " apart, or use --mlir-print-ir-tree-dir"
)
CUT_OFF = (
    "the log is cut off inside this dump, as the compiler or its output was stopped;"
    " --mlir-print-ir-tree-dir writes each dump to a file of its own"
)


class Scope(NamedTuple):
    """What tells an op from the others in a log."""

    kind: str
    symbol: str | None

    def __str__(self) -> str:
        return f"{self.kind} @{self.symbol}" if self.symbol else self.kind


_NO_SCOPE = Scope("", None)


@dataclass(frozen=True, eq=False)
class Dump:
    """One op, as it was before or after a pass."""

    pass_name: str
    is_after: bool
    location: Location
    scope: Scope = _NO_SCOPE
    lines: tuple[str, ...] = ()  # none where the log is cut off
    is_root: bool = False  # it has aliases or resources, or was printed at module scope
    has_failed: bool = False


def pass_in(header: re.Match[str]) -> str:
    """The pass's flag. MLIR 22 prints `CSE (cse)`, and MLIR 24 `CSEPass: cse{options}`."""
    title = _OPERATION.sub("", header["title"])
    found = _ARGUMENT.search(title)
    return (found[1] or found[2]) if found else title


def scope_of(line: str) -> Scope | None:
    """Of an op without results that starts on this line."""
    if not (head := _HEAD.match(line)):
        return None
    name = _GENERIC_NAME.search(line) if head[2] else _CUSTOM_NAME.match(line)
    kind = head[2] or head[3]
    return Scope("builtin.module" if kind == "module" else kind, name[1].strip('"') if name else None)


def end_of(lines: Sequence[str], start: int) -> int:
    """The line after the op that starts there, or where its text breaks off."""
    indent = " " * (len(lines[start]) - len(lines[start].lstrip(" ")))
    at = start
    while lines[at].endswith("{"):
        at += 1
        while at < len(lines) and (not lines[at].strip() or lines[at].startswith((indent + " ", indent + "^"))):
            at += 1
        if at == len(lines) or not lines[at].startswith(indent + "}"):
            return at
    return at + 1


def read_log(path: str) -> list[Dump]:
    """The dumps of a file or of `-`, or those of a tree of files, in the order in which they were printed."""
    files = sorted(files_below(path, (".mlir",)), key=_counters) if os.path.isdir(path) else [path]
    dumps = [dump for file in files for dump in _dumps(*read_input(file))]
    if not dumps:
        advice = "compile with --mlir-print-ir-after-all, which prints to standard error"
        raise InputError(f"there is no IR dump: {advice}", Location(path))
    return dumps


def _counters(file: str) -> tuple[int, ...]:
    """A file of a tree is named by the count of dumps of each op around its own, and of its own."""
    counters = re.match(r"(?:\d+_)*", Path(file).name)
    return tuple(map(int, re.findall(r"\d+", counters[0] if counters else "")))


def _dumps(file: str, text: str) -> Iterator[Dump]:
    lines = [line.rstrip() for line in text.split("\n")]
    headers = [(at, header) for at, line in enumerate(lines) if "IR Dump" in line and (header := HEADER.search(line))]
    for (at, header), end in zip(headers, [*(at for at, _ in headers[1:]), len(lines)], strict=False):
        name, is_after, location = pass_in(header), header["when"] == "After", Location(file, at + 1)
        rest = lines[at + 1 : end]
        start, stop, is_whole = _extent(rest)
        if not is_whole and end == len(lines) and not "".join(rest[stop + 1 :]).strip():
            yield Dump(name, is_after, location)
        elif not is_whole or not (scope := scope_of(rest[start])):
            raise InputError(_INTERLEAVED, Location(file, at + stop + 2))
        else:
            is_root = start > 0 or stop > end_of(rest, start) or bool(_OPERATION.search(header["title"]))
            has_failed = bool(re.match(r"\S.*? Failed\b", header["title"]))
            yield Dump(name, is_after, location, scope, tuple(rest[:stop]), is_root, has_failed)
    if headers and lines[-1].startswith("// -----") and not HEADER.search(lines[-1]):
        yield Dump("(unnamed)", True, Location(file, len(lines)))


def _extent(lines: Sequence[str]) -> tuple[int, int, bool]:
    """Where the op starts, where the IR ends, and whether it ends as it should."""
    start = next((at for at, line in enumerate(lines) if not _ALIAS.match(line)), len(lines))
    if start >= len(lines) - 1 or not scope_of(lines[start]):  # the last line has no line break
        return start, start, False
    stop = end_of(lines, start)
    if lines[start].endswith("{") and not (lines[stop - 1].startswith("}") and not lines[stop - 1].endswith("{")):
        return start, stop, False
    if stop < len(lines) and lines[stop].startswith((" ", "^")):  # it goes on, so other output follows a `{`
        return start, stop - 1, False
    while stop < len(lines) and _ALIAS.match(lines[stop]):
        stop += 1
    if "{-#" in lines[stop : stop + 2]:
        return (start, lines.index("#-}", stop) + 1, True) if "#-}" in lines[stop:] else (start, len(lines), False)
    return start, stop, True

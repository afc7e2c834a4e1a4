"""What each pass of a log did to the whole module, pieced together from dumps of its parts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from verifier.compilers.logs import CUT_OFF, Dump, Scope, end_of, scope_of
from verifier.errors import Location
from verifier.outline import definitions, without_comments

BETWEEN = "(between two dumps)"
_WHOLE_MODULES = "--mlir-print-ir-module-scope --mlir-disable-threading prints the whole module each time"


@dataclass(frozen=True)
class Change:
    """The module before and after a pass, or else why the log does not tell."""

    name: str
    location: Location
    before: str = ""
    after: str = ""
    unchecked: str = ""
    doubt: str = ""  # why a difference may not be a fault of the pass


def changes_in(dumps: Sequence[Dump], source: str = "") -> list[Change]:
    """`source` is what the first pass was given, if it is known. Each change starts from where the last ended."""
    history = _History(source)
    changes = [change for group in _by_pass(dumps) for change in history.take(group)]
    reason = "its output is not in the log; add --mlir-print-ir-after-all"
    last = {dump.pass_name: dump for dump in history.running.values()}
    return changes + [Change(name, dump.location, unchecked=reason) for name, dump in last.items()]


def _is_function(dump: Dump) -> bool:
    return dump.scope.kind.endswith((".func", ".initializer")) and not dump.is_root


def _by_pass(dumps: Sequence[Dump]) -> Iterator[list[Dump]]:
    """MLIR runs all the passes on one function before the next, or on threads. Here each pass gets all functions."""
    for are_functions, run in groupby(dumps, _is_function):
        groups: dict[tuple[int, bool, str, bool], list[Dump]] = {}
        seen = Counter[Scope | None]()
        for dump in run:
            seen[scope := dump.scope if are_functions else None] += 1
            groups.setdefault((seen[scope], dump.is_after, dump.pass_name, dump.has_failed), []).append(dump)
        yield from (groups[key] for key in sorted(groups, key=lambda key: key[0]))


def _symbols(lines: Sequence[str]) -> set[Scope]:
    return {
        scope for line in lines if ("@" in line or "sym_name" in line) and (scope := scope_of(line)) and scope.symbol
    }


class _History:
    """The module as the dumps so far show it."""

    def __init__(self, source: str) -> None:
        self._lines = source.splitlines()
        self._is_whole = self._is_as_written = bool(source)
        self.running: dict[Scope, Dump] = {}  # dumps before a pass, whose output has yet to be seen in full
        self._shown: set[Scope] = set()  # those of them of whose output some functions were seen
        self._missed: list[str] = []  # passes whose dump had no certain place in the module

    def take(self, group: Sequence[Dump]) -> Iterator[Change]:
        first = group[0]
        if not first.lines or first.has_failed:
            for dump in group:
                self.running.pop(dump.scope, None)
            yield Change(first.pass_name, first.location, unchecked="the pass failed" if first.lines else CUT_OFF)
            return
        if new := [dump for dump in group if self._is_new(dump)]:
            self._lines += [line for dump in new for line in dump.lines]
            self._is_whole = new[0].is_root or new[0].scope.kind == "builtin.module"
            if first.is_after:
                reason = "its input is not in the log; add --mlir-print-ir-before-all, or name the file with --input"
                yield Change(first.pass_name, new[0].location, unchecked=reason)
        before, earlier = self._lines, _symbols(self._lines)
        placed = [dump for dump in group if dump not in new and self._place(dump)]
        if placed:
            yield self._change(placed, before, earlier)
        for dump in group:
            if dump.is_after:
                self.running.pop(dump.scope, None)
            elif dump in placed or dump in new:
                self.running[dump.scope] = dump
        if lost := [dump for dump in group if dump not in placed and dump not in new]:
            self._missed += [first.pass_name] * any(dump.scope.symbol for dump in lost)
            reason = f"the log does not tell where this {lost[0].scope} stands in the module; {_WHOLE_MODULES}"
            yield Change(first.pass_name, lost[0].location, unchecked=reason)

    def _is_new(self, dump: Dump) -> bool:
        """Whether it adds to the functions that are known before the first dump of the whole module."""
        if not self._lines:
            return True
        return not self._is_whole and _is_function(dump) and not self._places(dump.scope)

    def _places(self, scope: Scope) -> list[tuple[int, int]]:
        word = scope.symbol or scope.kind.removeprefix("builtin.")
        starts = (at for at, line in enumerate(self._lines) if word in line and scope_of(line) == scope)
        if not self._is_as_written:
            return [(at, end_of(self._lines, at)) for at in starts]
        text = "\n".join(self._lines)  # a person laid it out, so indentation tells nothing
        codes = {span.line - 1: without_comments(text[span.start : span.end]).rstrip() for span in definitions(text)}
        places = [(at, at + codes[at].count("\n") + 1) for at in starts if at in codes]
        return [
            (at, end) for at, end in places if without_comments("\n".join(self._lines[at:end])).strip() == codes[at]
        ]

    def _place(self, dump: Dump) -> bool:
        """Puts the dump in the place of the op that it shows, if there is just one."""
        places = self._places(dump.scope)
        if dump.is_root or dump.scope.kind == "builtin.module":
            # Modules need no names, so they are told apart by what they define. The outermost comes first.
            own = _symbols(dump.lines)
            inner = [place for place in places if self._lines[place[0]].startswith(" ") and not dump.is_root]
            others = [(place, _symbols(self._lines[place[0] : place[1]])) for place in [(0, len(self._lines)), *inner]]
            places = [max(others, key=lambda each: len(own & each[1]) / (len(own | each[1]) or 1))[0]]
        if len(places) != 1:
            return False
        [(start, end)] = places
        is_all = (start, end) == (0, len(self._lines))
        indent = "" if is_all else self._lines[start][: -len(self._lines[start].lstrip(" "))]
        lines = [line and indent + line for line in dump.lines]
        if self._lines[start].lstrip().startswith("builtin.module") and dump.lines[0].startswith("module"):
            lines[0] = f"{indent}builtin.{dump.lines[0]}"  # the short name is not understood inside every op
        self._lines = [*self._lines[:start], *lines, *self._lines[end:]]
        if is_all and not _is_function(dump):
            self._is_whole, self._is_as_written = True, False
        return True

    def _change(self, placed: Sequence[Dump], before: list[str], earlier: set[Scope]) -> Change:
        first, doubt = placed[0], ""
        covered = {scope for dump in placed for scope in (dump.scope, *_symbols(dump.lines))}
        is_all = self._lines == list(first.lines) and not _is_function(first)
        inside = [scope for scope in self.running if is_all or scope in covered]
        has_globals = any(not scope.kind.endswith((".func", ".module")) for scope in earlier)
        if first.is_after:
            names = [first.pass_name]
        elif inside:
            # A pass on the module is done with, if its functions were seen and there is nothing else to change.
            is_done = not has_globals and earlier == _symbols(self._lines) and not self._shown.issuperset(inside)
            names = [self.running[scope].pass_name for scope in inside if not (is_done and scope in self._shown)]
            first = self.running[inside[-1]]
        elif around := [scope for scope, dump in self.running.items() if covered & _symbols(dump.lines)]:
            names, first = [self.running[around[-1]].pass_name], self.running[around[-1]]
            self._shown.add(around[-1])
            if has_globals:
                doubt = f"the log shows only the functions that this pass gave, and not its globals; {_WHOLE_MODULES}"
        else:
            names, doubt = [BETWEEN], "the log lacks the pass that did this, or another compilation starts here"
        for scope in inside:
            del self.running[scope]
            self._shown.discard(scope)
        if is_all:
            names, self._missed = [*self._missed, *names], []
        old, new = ("\n".join(lines) + "\n" for lines in (before, self._lines))
        return Change(" or ".join(dict.fromkeys(names)), first.location, old, new, doubt=doubt)

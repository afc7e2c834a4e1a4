"""From a loop's equations to a solution for each track: closed where a strategy finds one, else a recurrence."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from verifier.proving.loops.closed_forms import Problem, Strategy
from verifier.proving.loops.model import Loop, Never, Replacements, Track
from verifier.terms import BOOL, INT, Accumulator, Symbol, Term, postorder, show, signed, substitute_all
from verifier.terms.bits import is_bounded, signed_width

WIDEST = 257  # holds every machine integer, with or without a sign
_WIDTHS = (1, 8, 16, 32, 64, 128, WIDEST)
LONGEST_SHOWN = 60  # subterms


def of_width(name: str, width: int) -> Symbol:
    return Symbol(name, INT, -(1 << (width - 1)), (1 << (width - 1)) - 1, local=True)


def narrowed(tracks: list[Track]) -> list[Accumulator]:
    """The tracks with the narrowest heads that hold all their values. A head starts wide, as values have no types."""

    def needed(term: Term) -> int:
        return next((width for width in _WIDTHS if is_bounded(term) and signed_width(term) <= width), WIDEST)

    widths = {track: needed(track.initial) for track in tracks if track.head.sort is INT and not track.is_clock}
    while True:
        heads = {track.head: of_width(track.head.name, width) for track, width in widths.items()}
        replacements: Replacements = {
            track.head: heads[track.head] if track.cells else heads[track.head]() for track in widths
        }
        steps = dict(zip(tracks, substitute_all([track.next for track in tracks], replacements), strict=True))
        grown = {track: needed(steps[track]) for track, width in widths.items() if needed(steps[track]) > width}
        if not grown:
            break
        widths.update(grown)
    return [
        Accumulator(heads.get(t.head, t.head), t.initial, signed(steps[t], WIDEST) if t in widths else steps[t])
        for t in tracks
    ]


class Equations:
    """Solves one loop. `inner` are the loops inside it, whose recurrences may depend on its heads."""

    def __init__(self, loop: Loop, inner: Sequence[Loop], strategies: Sequence[Strategy], never: Never) -> None:
        self._loop, self._strategies, self._never = loop, strategies, never
        self._open = list(loop.tracks)
        self._behind: dict[Symbol, frozenset[Symbol]] = {}
        for each in inner:
            for track in each.tracks:
                if track.recurrence:
                    self._behind[track.recurrence] = track.initial.locals | track.next.locals
            if each.again is not None and each.trips.op == "apply":
                self._behind[each.trips.data] = each.again.locals
        self._copies: dict[Track, Track] = {}  # each with the track that it always equals
        self.notes: list[str] = []

    def solve(self) -> None:
        self._invariants()
        self._merge_copies()
        while self._open:
            group = min(self._groups(), key=len)
            if not self._try(group):
                self._recur(group)

    def _settle(self, tracks: Sequence[Track], solutions: Sequence[Term]) -> None:
        loop = self._loop
        for track, solution in zip(tracks, solutions, strict=True):
            track.solution = solution
            self._open.remove(track)
        for copy, original in self._copies.items():
            copy.solution = original.solution
        heads = loop.heads_after(loop.index(), tracks)
        for track, step in zip(loop.tracks, substitute_all([t.next for t in loop.tracks], heads), strict=True):
            track.next = step

    def _invariants(self) -> None:
        """The largest set of tracks that one iteration leaves as they began, supposing that all in it did."""
        kept = list(self._open)
        while True:
            steps = substitute_all([t.next for t in kept], {t.head: t.replacement(t.initial) for t in kept})
            still = [track for track, step in zip(kept, steps, strict=True) if step is track.initial]
            if len(still) == len(kept):
                break
            kept = still
        self._settle(kept, [track.initial for track in kept])

    def _merge_copies(self) -> None:
        """Scalars that start alike and stay alike are one. An inner recurrence would hide their uses."""
        scalars = [t for t in self._open if not (t.cells or t.is_clock or t.head.sort is BOOL or self._behind)]
        originals = _first_alike(scalars, [track.initial.id for track in scalars])
        while copies := {track: original for track, original in originals.items() if track is not original}:
            heads = {copy.head: original.own for copy, original in copies.items()}
            steps = dict(zip(self._open, substitute_all([t.next for t in self._open], heads), strict=True))
            finer = _first_alike(scalars, [(originals[track], steps[track].id) for track in scalars])
            if finer == originals:
                for track, step in steps.items():
                    track.next = step
                self._copies, self._open = copies, [track for track in self._open if track not in copies]
                self.notes += [f"line {self._loop.line}: copy: {a.name} is always {b.name}" for a, b in copies.items()]
                return
            originals = finer

    def _hidden(self, term: Term) -> set[Symbol]:
        """What the term depends on through the recurrences of inner loops, which no substitution reaches."""
        found: set[Symbol] = set()
        pending = list(term.locals)
        for symbol in pending:
            fresh = self._behind.get(symbol, frozenset()) - found
            found |= fresh
            pending += fresh
        return found

    def _groups(self) -> list[list[Track]]:
        """For each open track, all the open ones that it depends on."""
        uses = {t: t.next.locals | self._hidden(t.next) for t in self._open}
        groups = []
        for track in self._open:
            group = [track]
            for member in group:
                group += [other for other in self._open if other.head in uses[member] and other not in group]
            groups.append(group)
        return groups

    def _try(self, group: list[Track]) -> bool:
        heads = {track.head for track in group}
        if any(heads & self._hidden(track.next) for track in group):
            return False
        problem = Problem(self._loop, group, self._never, narrowed)
        for strategy in self._strategies:
            if (solutions := strategy(problem)) is not None:
                self._settle(group, solutions)
                self.notes += [_described(self._loop, track, strategy.__name__.replace("_", " ")) for track in group]
                self.notes += [f"line {self._loop.line}: {remark}" for remark in problem.remarks]
                return True
        return False

    def _recur(self, group: list[Track]) -> None:
        loop, solutions = self._loop, []
        for track, narrow in zip(group, narrowed(group), strict=True):
            range_ = narrow.variable
            track.recurrence = Symbol(
                f"{track.name}@{loop.line}",
                range_.sort,
                range_.low,
                range_.high,
                local=True,
                axiom=partial(loop.unfolding, track),
            )
            solutions.append(track.recurrence(*[each() for each in (*loop.outer_indices, loop.done, *track.cells)]))
        self._settle(group, solutions)
        for track in group:
            if track.head.sort is INT and not track.is_clock and track.recurrence:
                track.next = signed(track.next, int(track.recurrence.high).bit_length() + 1)
            first, end = loop.working(track, loop.trips)
            if not track.cells and (first.known != 0 or end is not loop.trips):
                span = f"[{show(first)}, {show(end)})"
                self.notes.append(f"line {loop.line}: guarded range: {track.name} changes only in iterations {span}")


def _first_alike(tracks: list[Track], keys: Sequence[object]) -> dict[Track, Track]:
    firsts: dict[object, Track] = {}
    return {track: firsts.setdefault(key, track) for track, key in zip(tracks, keys, strict=True)}


def _described(loop: Loop, track: Track, strategy: str) -> str:
    assert track.solution is not None
    brief = sum(1 for _ in postorder([track.solution])) <= LONGEST_SHOWN
    cells = f"[{', '.join(cell.name for cell in track.cells)}]" if track.cells else ""
    value = f" = {show(track.solution)} after {loop.done.name} trips" if brief else ""
    return f"line {loop.line}: {strategy}: {track.name}{cells}{value}"

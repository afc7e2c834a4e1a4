"""Guesses at how the target's recurrences relate to the source's, for the kernel's rule of induction.

A guess says: after n trips, a variable of the target is what one of the source is after `offset + stride * n`. That
covers lockstep, peeling, unrolling, strip-mining, fusion and fission. The search puts its candidates to the rule's own
checks, and moves on from each that fails until the rest are inductive together, as the Houdini algorithm does.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

from verifier.proving.heuristics.iterations import tile_size
from verifier.proving.kernel.loops.equations import Loop, LoopVariable, Replacements
from verifier.proving.kernel.loops.induction import LONGEST_STRIDE, Alignment, Induction, Invariant, Placement
from verifier.semantics import Index
from verifier.semantics.execution import GiveUp
from verifier.terms import (
    FALSE,
    INT,
    TRUE,
    Term,
    integer,
    linear_parts,
    maximum,
    minimum,
    postorder,
    show,
    signed,
    substitute,
    substitute_all,
)

MOST_PLACEMENTS = 10
MOST_CANDIDATES = 3  # variables of the source that are tried for one of the target
Found = tuple[Alignment, Replacements]  # with all that is known if it holds


def lockstep(induction: Induction) -> list[Alignment]:
    """Each nest of the target has the equations of one of the source's."""
    return _Search(induction).nests(lockstep_only=True)


def alignment(induction: Induction) -> list[Alignment]:
    """Lockstep where that holds, and else what invariants can be found."""
    return _Search(induction).nests(lockstep_only=False)


def as_copy(induction: Induction, loop: Loop, other: Loop) -> Alignment | None:
    """A nest in lockstep with the source's `other`. Variables and inner loops go together in the order of the text."""
    inside = _open_loops(loop, induction.target), _open_loops(other, induction.source)
    kinds = [(len(each.outer), each.again is None, [*map(_kind, _bits(each))]) for each in (loop, other)]
    if kinds[0] != kinds[1] or len(inside[0]) != len(inside[1]):
        return None
    at = Placement(other, tuple(index() for index in loop.outer_indices), loop.iterations())
    pairs = dict(zip(_bits(loop), _bits(other), strict=True))
    poisons = {a.poison: b.poison for a, b in pairs.items()}
    spare = iter([each for each in other.recurring if each.is_poison and each not in poisons.values()])
    invariants = []
    for a in loop.recurring:
        # Poison that the source has no variable for is guessed never to arise.
        b = pairs.get(a) or (poisons[a] if a in poisons else next(spare, None))
        is_alike = b is not None and _kind(a) == _kind(b)
        invariants.append(Invariant(a, at, _value(at, b, tuple(c() for c in a.cells)) if b and is_alike else FALSE))
    trips = None if loop.again is None else _at(other, at.outer, other.trips)
    inner = [guess for a, b in zip(*inside, strict=True) if (guess := as_copy(induction, a, b))]
    note = f"target, line {loop.line}: lockstep: it is the source's nest at line {other.line}"
    return Alignment(loop, invariants, trips, [at], inner, [note]) if len(inner) == len(inside[0]) else None


class _Search:
    def __init__(self, induction: Induction) -> None:
        self._rule, self._source, self._target = induction, induction.source, induction.target

    def nests(self, *, lockstep_only: bool) -> list[Alignment]:
        known: Replacements = {}
        alignments = []
        for loop in _open_loops(None, self._target):
            found = self._in_lockstep(loop, known)
            if found is None and lockstep_only:
                raise GiveUp(f"the target's loop at line {loop.line} is none of the source's")
            guess, known = found or self._align(loop, [], known)
            alignments.append(guess)
        return alignments

    def _in_lockstep(self, loop: Loop, known: Replacements) -> Found | None:
        for other in _open_loops(None, self._source):
            guess = as_copy(self._rule, loop, other)
            if guess and (after := self._rule.without_solver().established([guess], known)) is not None:
                return guess, after
        return None

    def _align(self, loop: Loop, around: Sequence[Placement], known: Replacements) -> Found:
        """Of a `while` loop's trip counts, the first at which it ends, or else the one that explains the most."""
        placements = list(itertools.islice(self._placements(loop, around, known), MOST_PLACEMENTS))
        found: list[Found] = []
        for trips in _trip_counts(loop, placements):
            guess, after = self._inductive(loop, trips, placements, known)
            if loop.again is None:
                return guess, after
            if self._rule.goes_on(loop, guess.placements, after):
                goes_on, time = substitute_all([loop.again, loop.end_time], {loop.index: loop.trips})
                if self._rule.holds(loop, [~substitute(goes_on, after)], time, after):
                    return guess, after
                found.append((guess, after))
        return max(found, key=lambda each: len(each[1]), default=(Alignment(loop, []), known))

    def _inductive(self, loop: Loop, trips: Term | None, placements: list[Placement], known: Replacements) -> Found:
        supply = {variable: self._candidates(loop, variable, placements, known) for variable in loop.recurring}
        chosen = {variable: first for variable in supply if (first := next(supply[variable], None))}
        while True:
            invariants = [invariant for invariant, _ in chosen.values()]
            used = list(dict.fromkeys(each.placement for each in invariants)) or placements[:2]
            guess = Alignment(loop, invariants, trips, used)
            after = guess.supposed(known)
            for child in _open_loops(loop, self._target):
                inner, after = self._align(child, used, after)
                guess.inner.append(inner)
            if not (broken := [each.variable for each in invariants if not self._rule.is_kept(loop, each, after)]):
                break
            for variable in broken:
                where = f"{variable.name} in the target's loop at line {loop.line}"
                self._rule.failures.append(f"no invariant was found for {where}")
                del chosen[variable]
                if following := next(supply[variable], None):
                    chosen[variable] = following
        notes = [*([] if trips is None else [f"makes {show(trips)} trips"]), *[note for _, note in chosen.values()]]
        guess.notes = [note for inner in guess.inner for note in inner.notes]
        guess.notes += [f"target, line {loop.line}: {note}" for note in notes]
        return guess, after

    def _candidates(
        self, loop: Loop, variable: LoopVariable, placements: list[Placement], known: Replacements
    ) -> Iterator[tuple[Invariant, str]]:
        """Those that hold before the first iteration, each with what a proof says of it."""
        for placement in placements:
            for other, cell in _counterparts(loop, variable, placement):
                value = _value(placement, other, cell)
                for width in _widths(variable, other):
                    narrow = value if width is None else signed(value, width)
                    options = [("is", Invariant(variable, placement, narrow))]
                    if other.poison:
                        options += [
                            ("refines", Invariant(variable, placement, narrow, _value(placement, other.poison, cell)))
                        ]
                    elif other.is_poison:
                        options += [("refines", Invariant(variable, placement, FALSE, value))]
                    what = f"{other.name} of the source's line {placement.loop.line} after {show(placement.position)}"
                    what += f", in {width} bits" if width else ""
                    for relation, invariant in options:
                        if self._rule.holds_at_first(loop, invariant, known):
                            yield invariant, f"alignment: {variable.name} after n trips {relation} {what}"

    def _placements(self, loop: Loop, around: Sequence[Placement], known: Replacements) -> Iterator[Placement]:
        n, seen = loop.iterations(), set()
        starts: list[tuple[Loop, tuple[Term, ...], Term]] = []
        # Where a variable starts as a source's recurrence, the loop takes up the source's from there.
        owners = {variable.recurrence: other for other in self._source for variable in other.recurring}
        for variable in loop.recurring:
            for term in postorder(
                [substitute(variable.initial, known)], lambda term: term.args if term.op == "ite" else ()
            ):
                if term.op == "apply" and (other := owners.get(term.data)):
                    starts.append((other, term.args[: len(other.outer)], term.args[len(other.outer)]))
        fresh: list[tuple[Loop, tuple[Term, ...]]] = []
        if loop.parent is None:
            fresh += [(other, ()) for other in self._source if other.parent is None and not other.outer]
        for placement in around:
            assert loop.parent is not None
            inside = (*placement.outer, substitute(placement.position, {loop.parent.iterations: loop.parent.index()}))
            fresh += [
                (other, inside)
                for other in self._source
                if other.parent is placement.loop and len(other.outer) == len(inside)
            ]
        # Loops inside the element of a tensor have its indices around them.
        own = tuple(index() for index in loop.outer_indices)
        fresh += [(other, own) for other in self._source if own and len(other.outer) == len(own) and not around]
        rank = [other for other in self._target if other.parent is loop.parent].index(loop)
        unlike = [(-_likeness(loop.terms(), other.terms()), abs(at - rank), at) for at, (other, _) in enumerate(fresh)]
        fresh = [fresh[at] for *_, at in sorted(unlike)]
        nested = [(other, outer, integer(0)) for other, outer in fresh]
        candidates = [
            (other, outer, offset + stride * n)
            for other, outer, offset in (*nested, *starts)
            for stride in _strides(loop, other)
        ]
        later = [(other, offset) for other, _, offset in starts if offset.known != 0]
        candidates.sort(key=lambda c: not any(c[0] is a and linear_parts(c[2] - b)[1].keys() <= {n} for a, b in later))
        for inner in (other for other in self._target if other.parent is loop):
            size = tile_size(loop.index, inner.trips)
            for other, outer in fresh if loop.index not in size.locals else ():
                limit = _at(other, outer, other.trips)
                tile = (other, outer, minimum(n * size, limit))
                candidates.insert(0 if _is_padded(inner) else len(candidates), tile)
        candidates += [(other, outer, minimum(_at(other, outer, other.trips), 1) + n) for other, outer in fresh]
        for other, outer in fresh[:1]:  # the remainder of an unrolled loop may come first
            for stride in (each for each in _strides(loop, other) if each > 1):
                candidates.append((other, outer, _at(other, outer, other.trips) % stride + stride * n))
        candidates[:0] = [(other, outer, first + n) for other, outer in fresh for first in _delays(other, outer)]
        if loop.parent and _is_padded(loop):
            candidates[:0] = [(a, b, minimum(at + n, _at(a, b, a.trips))) for a, b, at in starts[:1]]
        for other, outer, position in candidates:
            if (key := (id(other), position.id, *[term.id for term in outer])) not in seen:
                seen.add(key)
                yield Placement(other, outer, position)


def _open_loops(parent: Loop | None, loops: Sequence[Loop]) -> list[Loop]:
    """Those directly inside `parent` that have a recurrence or an unknown trip count, or hold a loop that has."""
    children = (loop for loop in loops if loop.parent is parent)
    return [loop for loop in children if loop.again is not None or loop.recurring or _open_loops(loop, loops)]


def _bits(loop: Loop) -> list[LoopVariable]:
    return [each for each in loop.recurring if not each.is_poison]


def _kind(variable: LoopVariable) -> tuple[object, ...]:
    return variable.phi.sort, len(variable.cells), variable.is_clock


def _at(loop: Loop, outer: Index, term: Term) -> Term:
    return substitute(term, dict(zip(loop.outer_indices, outer, strict=True)))


def _value(placement: Placement, variable: LoopVariable, cell: Index) -> Term:
    assert variable.solution is not None
    loop = placement.loop
    symbols, values = (
        (*loop.outer_indices, loop.iterations, *variable.cells),
        (*placement.outer, placement.position, *cell),
    )
    return substitute(variable.solution, dict(zip(symbols, values, strict=True)))


def _trip_counts(loop: Loop, placements: list[Placement]) -> list[Term | None]:
    """Of a `while` loop: that of a source's loop, or one less if it is rotated."""
    if loop.again is None:
        return [None]
    plain = [each for each in placements if each.position is loop.iterations()]
    has_guard = bool(plain) and plain[0].loop.reached is TRUE and loop.reached is not TRUE
    counts = [_at(p.loop, p.outer, p.loop.trips) - less for less in ((1, 0) if has_guard else (0, 1)) for p in plain]
    return list(dict.fromkeys(maximum(count, 0) for count in counts))


def _counterparts(loop: Loop, variable: LoopVariable, placement: Placement) -> list[tuple[LoopVariable, Index]]:
    """The source's variables that are most like this one, and the cells of tensors that it may keep at hand."""
    source, rank = placement.loop, loop.variables.index(variable)
    alike = [each for each in source.variables if _kind(each) == _kind(variable) and each.solution is not each.initial]
    alike.sort(key=lambda each: (-_likeness([variable.next], [each.next]), abs(source.variables.index(each) - rank)))
    found = [(each, tuple([cell() for cell in variable.cells])) for each in alike[:MOST_CANDIDATES]]
    if variable.cells or variable.is_clock:
        return found
    there = dict(zip((*source.outer_indices, source.index), (*placement.outer, placement.position), strict=True))
    loads = [
        (tensor, tuple(substitute_all(cell, there)))
        for tensor in source.recurring
        if tensor.cells and tensor.phi.sort is variable.phi.sort
        for term in postorder([tensor.next])
        if term.op == "apply" and term.data is tensor.recurrence
        for cell in [term.args[len(source.outer) + 1 :]]
        if all(at.locals <= there.keys() for at in cell)
    ]
    return found + loads[:MOST_CANDIDATES]


def _widths(target: LoopVariable, source: LoopVariable) -> list[int | None]:
    narrow, wide = target.recurrence, source.recurrence
    if narrow and wide and narrow.sort is INT and not target.is_clock and narrow.high < wide.high:
        return [int(narrow.high).bit_length() + 1, None]
    return [None]


def _is_padded(loop: Loop) -> bool:
    """Whether a guard skips its last iterations, as in a tile of constant size."""
    ends = (loop.working(variable, loop.trips)[1] for variable in loop.variables if variable.recurrence)
    return loop.trips.is_constant and any(end is not loop.trips for end in ends)


def _delays(source: Loop, outer: tuple[Term, ...]) -> list[Term]:
    """The iterations at which guards first let the loop's work through."""
    firsts = (
        source.working(variable, source.trips)[0]
        for variable in source.variables
        if variable.recurrence and not variable.cells
    )
    delays = [minimum(first, source.trips) for first in dict.fromkeys(firsts) if first.known != 0]
    return [_at(source, outer, delay) for delay in delays[:1]]


def _slopes(loop: Loop) -> set[int]:
    """The constant coefficients of the index."""
    index = loop.index()
    sums = (
        term
        for term in postorder(loop.terms(), lambda term: term.args if loop.index in term.locals else ())
        if term.sort is INT
    )
    return {abs(factor) for term in sums if (factor := linear_parts(term)[1].get(index))}


def _strides(target: Loop, source: Loop) -> list[int]:
    """How many of the source's iterations one of the target's may stand for."""
    ratios = {a // b for a in _slopes(target) for b in _slopes(source) if a % b == 0}
    divisors = {term.args[1].known for term in postorder([target.trips]) if term.op in ("div", "quot")}
    sizes = [
        sum(loop.index in term.locals for term in postorder([t.next for t in loop.variables]))
        for loop in (target, source)
    ]
    estimate = max(sizes[0] / max(sizes[1], 1), 1)
    found = {1, *[n for n in (*ratios, *divisors) if n and n <= LONGEST_STRIDE]}
    return sorted(found, key=lambda n: abs(n - estimate))[:3]


def _likeness(a: Sequence[Term], b: Sequence[Term]) -> float:
    def profile(terms: Sequence[Term]) -> Counter[object]:
        unique = {(t.op, t.data.name if t.op == "apply" and not t.data.local else t.known) for t in postorder(terms)}
        return Counter(unique)

    x, y = profile(a), profile(b)
    return (x & y).total() / max((x | y).total(), 1)

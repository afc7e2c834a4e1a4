"""Guesses at the solutions of a loop's equations, and at the trip count of a `while` loop.

A strategy is given a group of variables that depends on no unsolved variable outside it. It yields their values after
`loop.iterations` iterations, and the kernel keeps the first guess that holds by induction. To add one, write such a
function and list it in `ALL`.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import reduce

from verifier.ir import I1, INDEX, Operation, VectorType
from verifier.proving.heuristics.iterations import tile_size, unwrapped
from verifier.proving.kernel.loops.counters import Counter
from verifier.proving.kernel.loops.equations import Loop, LoopVariable, guarded, index_range, linear_in
from verifier.proving.kernel.loops.folds import in_some_iteration
from verifier.proving.kernel.loops.solving import AsFlag, AsFolds, Guess, Strategy
from verifier.semantics import Iteration, Scalar, Value, linearize
from verifier.terms import (
    INT,
    TRUE,
    Symbol,
    Term,
    all_of,
    conjuncts,
    integer,
    ite,
    maximum,
    minimum,
    postorder,
    signed,
    substitute,
    substitute_all,
    within,
)
from verifier.terms.substitution import open_binder

LONGEST_CYCLE = 64
MOST_WRITERS = 3
LONGEST_COPY = 16  # trips that are unrolled
Group = list[LoopVariable]


def last_iteration(loop: Loop, group: Group) -> Iterator[Guess]:
    """A value that does not depend on its previous one is what the last iteration made it."""
    x, n = group[0], loop.iterations()
    if len(group) == 1 and x.phi not in x.next.locals:
        yield [ite(n > 0, substitute(x.next, {loop.index: n - 1}), x.initial)]


def affine_induction(loop: Loop, group: Group) -> Iterator[Guess]:
    """Each iteration adds the same amount."""
    x, n = group[0], loop.iterations()
    if len(group) == 1 and x.phi.sort is INT and (step := _added(x.next, x)).locals.isdisjoint((x.phi, loop.index)):
        value = _wrapped_like(x.next, x.initial + n * step)
        yield [value if _wrapped_like(x.next, x.initial) is x.initial else ite(n > 0, value, x.initial)]


def quadratic_induction(loop: Loop, group: Group) -> Iterator[Guess]:
    """Each iteration adds an amount that is affine in the index."""
    x, n = group[0], loop.iterations()
    if len(group) > 1 or x.next.op != "wrap" or x.phi in (step := _added(x.next, x)).locals:
        return
    if line := linear_in(step, loop.index):
        yield [_wrapped_like(x.next, x.initial + n * line[0] + (n * (n - 1) // 2) * line[1])]


def cyclic_counter(loop: Loop, group: Group) -> Iterator[Guess]:
    """A value that goes round a short cycle in equal steps, as the slot of a ring buffer or a toggled flag does."""
    x = group[0]
    if len(group) > 1 or x.cells or x.phi.sort is not INT or x.next.locals != {x.phi}:
        return
    orbit: list[int] = []
    value = x.initial
    while value.is_constant and value.data not in orbit and len(orbit) < LONGEST_CYCLE:
        orbit.append(value.data)
        value = substitute(x.next, {x.phi: value})
    if value is x.initial and len(orbit) > 1:
        low = min(orbit)
        gap = math.gcd(*[each - low for each in orbit])
        start, step = (orbit[0] - low) // gap, (orbit[1] - orbit[0]) // gap
        yield [low + gap * ((start + loop.iterations() * (step % len(orbit))) % len(orbit))]


def alternation(loop: Loop, group: Group) -> Iterator[Guess]:
    """Two iterations restore the initial values, as when the halves of a double buffer swap or a sign flips."""
    if not any(x.cells or x.is_clock or loop.index in x.next.locals for x in group):
        once = _stepped(group, [x.initial for x in group])
        if all(x.initial is twice for x, twice in zip(group, _stepped(group, once), strict=True)):
            yield [ite(loop.iterations() % 2 == 0, x.initial, odd) for x, odd in zip(group, once, strict=True)]


def last_write(loop: Loop, group: Group) -> Iterator[Guess]:
    """Where every iteration overwrites the same cells, they hold what the last one wrote."""
    x, n = group[0], loop.iterations()
    if len(group) == 1 and (found := guarded(x.next, x.current)):
        condition, value = found
        if loop.index not in condition.locals and x.phi not in condition.locals | value.locals:
            yield [ite(condition & (n > 0), substitute(value, {loop.index: n - 1}), x.initial)]


def guarded_count(loop: Loop, group: Group) -> Iterator[Guess]:
    """The same amount is added in a range of iterations, as under a test of the index against a bound."""
    x = group[0]
    if len(group) > 1 or x.cells or x.phi.sort is not INT:
        return
    condition, work = guarded(x.next, x.current) or (TRUE, x.next)
    inner, step = guarded(_added(work, x), integer(0)) or (TRUE, _added(work, x))
    first, end, others = index_range(conjuncts(condition & inner), loop.index, loop.iterations())
    if all(each.locals.isdisjoint((x.phi, loop.index)) for each in (step, first, end, *others)):
        yield [ite(all_of(others), _wrapped_like(work, x.initial + maximum(end - first, 0) * step), x.initial)]


def guarded_range(loop: Loop, group: Group) -> Iterator[Guess]:
    """A guard lets only one iteration change the value. Longer ranges are left to the axiom of a recurrence."""
    x = group[0]
    if len(group) == 1 and not x.cells and (found := guarded(x.next, x.current)):
        for test in conjuncts(found[0]):
            if test.op == "is_zero" and (line := linear_in(test.args[0], loop.index)) and line[1].is_constant:
                only = line[0] // -line[1]
                value = substitute(x.next, {loop.index: only, x.phi: x.initial})
                yield [ite(within(only, loop.iterations()), value, x.initial)]


def full_tiles(loop: Loop, group: Group) -> Iterator[Guess]:
    """Each iteration but the last makes as many calls, as a loop over tiles does."""
    x, n = group[0], loop.iterations()
    if len(group) == 1 and x.is_clock and x.phi not in (step := x.next - x.current).locals:
        for full in dict.fromkeys([tile_size(loop.index, step), substitute(step, {loop.index: integer(0)})]):
            yield [x.initial + ite(n > 0, (n - 1) * maximum(full, 0) + substitute(step, {loop.index: n - 1}), 0)]


def settles_at_once(loop: Loop, group: Group) -> Iterator[Guess]:
    """The first iteration does all there is to do, as when a buffer escapes."""
    if not any(x.cells or x.is_clock or loop.index in x.next.locals for x in group):
        once = _stepped(group, [x.initial for x in group])
        if all(a is b for a, b in zip(once, _stepped(group, once), strict=True)):
            yield [ite(loop.iterations() > 0, value, x.initial) for x, value in zip(group, once, strict=True)]


def sticky_flag(loop: Loop, group: Group) -> Iterator[Guess]:
    """A boolean that never changes back, as poison does not, asks whether any iteration changes it."""
    yield AsFlag()


def any_or_all(loop: Loop, group: Group) -> Iterator[Guess]:
    """An `i1` that never changes back is a sticky flag. One that other values depend on is left for alignment."""
    x = group[0]
    if len(group) > 1 or x.cells or x.phi.sort is not INT or x.is_clock:
        return
    if_set, if_clear = (substitute(x.next, {x.phi: integer(value)}) for value in (-1, 0))
    is_used = any(x.phi in other.next.locals for other in loop.variables if other is not x)
    if not is_used and all(each.low >= -1 and each.high <= 0 for each in (x.initial, if_set, if_clear)):
        if if_set.known == -1:
            yield [ite((x.initial != 0) | in_some_iteration(loop, if_clear != 0), -1, 0)]
        elif if_clear.known == 0:
            yield [ite((x.initial == 0) | in_some_iteration(loop, if_set == 0), 0, -1)]


def disjoint_writes(loop: Loop, group: Group) -> Iterator[Guess]:
    """At most one iteration writes each cell, and none reads what another wrote: the loop is a pointwise map."""
    if not all(x.cells for x in group) or not any(guesses := [_writers(loop, x) for x in group]):
        return
    alone = _stepped(group, [x.initial for x in group])
    for attempt in range(min(max(map(len, guesses)), MOST_WRITERS)):
        writers = [each[min(attempt, len(each) - 1)] if each else integer(-1) for each in guesses]
        yield [
            ite(within(writer, loop.iterations()), substitute(value, {loop.index: writer}), x.initial)
            for x, value, writer in zip(group, alone, writers, strict=True)
        ]


def cell_by_cell(loop: Loop, group: Group) -> Iterator[Guess]:
    """Each cell's new value depends on no other cell's old one: the loop is a fold for each, as a reduction is."""
    arms = postorder([group[0].next], lambda term: term.args[1:] if term.op == "ite" else ())
    if len(group) == 1 and (inner := next((arm for arm in arms if arm.op == "fold"), None)) is not None:
        (at, *_), (step, *_) = open_binder(inner)
        size = tile_size(loop.index, inner.args[0])
        continued = substitute(step, {loop.index: integer(0), at: loop.index() * size + at()})
        if loop.index in step.locals and unwrapped(continued) is unwrapped(step):
            yield AsFolds(size)
    yield AsFolds()


def _only_copies(loop: Operation) -> bool:
    """Whether it computes nothing but indices, as the lowered transfer of a vector does."""

    def computes(op: Operation) -> bool:
        types = {each.type for each in (*op.operands, *op.results)}
        is_elementwise = bool(op.operands) and len(types) == 1 and types.isdisjoint((INDEX, I1))
        vectors = [x for x in op.operands if isinstance(x.type, VectorType) and x.type.element != I1]
        return bool(op.results) and not op.regions and (is_elementwise or len(vectors) > 1)

    return bool(loop.regions) and not any(map(computes, loop.walk()))


def is_within_a_vector(loop: Operation, trips: Term) -> bool:
    """A short reduction of lanes, or a loop that moves the rows of one vector. Any loop around that has all rows."""
    if loop.results and not loop.regions:
        return trips.high <= LONGEST_COPY
    ranks = {each.type.rank for op in loop.walk() for each in op.results if isinstance(each.type, VectorType)}
    return trips.high <= LONGEST_COPY and ranks == {1} and _only_copies(loop)


def copy_loop(loop: Loop, group: Group) -> Iterator[Guess]:
    """The disjoint writes of a loop that only copies."""
    if _only_copies(loop.op):
        yield from disjoint_writes(loop, group)


def reduction(loop: Loop, group: Group) -> Iterator[Guess]:
    """Scalars that depend on no changing cell are folds."""
    if not any(x.cells for x in group):
        yield AsFolds()


def trip_counts(again: Term, index: Symbol) -> Iterator[Term]:
    """Guesses at the trip count of a `while` loop: where a comparison in its test first fails."""
    guesses = []
    for part in conjuncts(again):
        test = part.args[0] if part.op == "not" else part
        if test.op in ("non_negative", "is_zero") and (line := linear_in(unwrapped(test.args[0], index), index)):
            start, step = substitute(test.args[0], {index: integer(0)}), line[1]
            if part is not test and test.op == "non_negative":
                start, step = -1 - start, -step
            guesses.append(maximum((start - step if test.op == "non_negative" else start) // -step, 0))
    always = all_of(part for part in conjuncts(again) if index not in part.locals)
    yield from (ite(always, each, 0) for each in guesses)
    if len(guesses) > 1:
        yield ite(always, reduce(minimum, guesses), 0)


def counter(starts: Sequence[Value], phis: Sequence[Value], taken: Iteration) -> Counter | None:
    """The integer of a `while` loop that moves in equal steps, and that its test compares with a bound."""
    integers = {at: phi.bits.data for at, phi in enumerate(phis) if isinstance(phi, Scalar) and phi is not starts[at]}
    tested = [at for at, phi in integers.items() if phi in taken.again.locals]
    if len(tested) != 1 or len(conjuncts(taken.again)) > 1:
        return None
    phi, start, following = integers[tested[0]], starts[tested[0]], taken.carried[tested[0]]
    assert isinstance(start, Scalar) and isinstance(following, Scalar)
    step = (following.bits.args[0] if following.bits.op == "wrap" else following.bits) - phi()
    # A test of the next value, which wraps, comes after the body.
    if not step.known or any(term.op == "wrap" and phi in term.locals for term in postorder([taken.again])):
        return None
    index = Symbol("k", INT, 0, local=True)
    trips = next(trip_counts(substitute(taken.again, {phi: start.bits + index() * step}), index), None)
    return None if trips is None else Counter(tested[0], phi, step, taken.again, trips)


def _added(step: Term, variable: LoopVariable) -> Term:
    return (step.args[0] if step.op == "wrap" else step) - variable.current


def _wrapped_like(step: Term, value: Term) -> Term:
    return signed(value, step.data) if step.op == "wrap" else value


def _stepped(group: Group, values: list[Term]) -> list[Term]:
    """What an iteration makes of these values."""
    phis = {x.phi: x.replacement(value) for x, value in zip(group, values, strict=True)}
    return substitute_all([x.next for x in group], phis)


def _writers(loop: Loop, variable: LoopVariable) -> list[Term]:
    """Guesses at the iteration that writes a cell, from the comparisons of the cell with the index."""
    cells = frozenset(variable.cells)
    relevant = postorder([variable.next], lambda t: t.args if loop.index in t.locals and t.op != "apply" else ())
    tests = [t for t in relevant if t.op in ("is_zero", "non_negative") and loop.index in t.locals and t.locals & cells]
    guesses: dict[Term, None] = {}
    curved = False
    # An equation tells the writer best, but those for the rows of a tile tell less than the bounds of the tile.
    equations = [test for test in tests if test.op == "is_zero"]
    for test in sorted(tests, key=lambda t: (t.op == "is_zero") == (len(equations) > MOST_WRITERS)):
        if variable.phi in test.locals or any(each.level for each in test.locals):
            continue
        line = linear_in(unwrapped(test.args[0]), loop.index)
        curved |= line is None
        if line is not None:
            # Turned so that the cell counts upwards: the writer is the last iteration that starts at or before it.
            start, step = line
            falls = any((slope := linear_in(start, cell)) and slope[1].high < 0 for cell in cells)
            start, step = (-start - int(test.op == "non_negative"), -step) if falls else (start, step)
            guesses[start // -step] = None
    if curved:
        guesses[linearize([cell() for cell in variable.cells], variable.shape)] = None
    return list(guesses)


# Each prover of `provers.py` takes one of these lists, and tries its strategies in order. The first four leave most
# of a loop unsolved, for a proof that relates it to the other side's loop.
PLAIN: tuple[Strategy, ...] = (last_iteration, affine_induction, settles_at_once, sticky_flag)
KEEPING_STORES: tuple[Strategy, ...] = (last_iteration, affine_induction, settles_at_once, reduction)
SOLVING_COPIES: tuple[Strategy, ...] = (*KEEPING_STORES, copy_loop)
COUNTING: tuple[Strategy, ...] = (*PLAIN, last_write, cyclic_counter, guarded_count, any_or_all, full_tiles)
# For the provers that solve all that they can. A new strategy goes here.
ALL: tuple[Strategy, ...] = (
    last_iteration,
    affine_induction,
    quadratic_induction,
    last_write,
    cyclic_counter,
    alternation,
    guarded_count,
    guarded_range,
    full_tiles,
    settles_at_once,
    disjoint_writes,
    sticky_flag,
    cell_by_cell,
)

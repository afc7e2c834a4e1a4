"""Solutions that are the loop itself, written as a term: a fold, or a question whether some iteration does something.

No solver could check these by induction, so each is a rule. Each is given a group of variables whose steps depend on no
other unsolved variable, and returns their values after `loop.iterations`, or None where a premise fails.
"""

from __future__ import annotations

from collections.abc import Callable

from verifier.proving.kernel.loops.equations import Loop, LoopVariable, guarded
from verifier.terms import (
    BOOL,
    FALSE,
    INT,
    TRUE,
    Accumulator,
    Symbol,
    Term,
    all_of,
    any_of,
    conjuncts,
    exists,
    fold,
    index_below,
    integer,
    ite,
    local_like,
    maximum,
    postorder,
    signed,
    substitute,
    substitute_all,
    within,
)
from verifier.terms.bits import is_bounded, signed_width
from verifier.terms.substitution import instantiate, open_binder

WIDEST = 257  # holds every machine integer, with or without a sign
_WIDTHS = (1, 8, 16, 32, 64, 128, WIDEST)
Never = Callable[[Term], bool]  # whether a condition is shown to hold in no iteration that the run survives
Fold = tuple[Symbol, Term, list[Accumulator]]  # an index, its count, and what is stepped


def of_width(name: str, width: int) -> Symbol:
    return Symbol(name, INT, -(1 << (width - 1)), (1 << (width - 1)) - 1, local=True)


def narrowed(group: list[LoopVariable]) -> list[Accumulator]:
    """The group with the narrowest phis that hold all its values. A phi starts wide, as values have no types."""

    def needed(term: Term) -> int:
        return next((width for width in _WIDTHS if is_bounded(term) and signed_width(term) <= width), WIDEST)

    widths = {each: needed(each.initial) for each in group if each.phi.sort is INT and not each.is_clock}
    while True:
        phis = {each.phi: of_width(each.phi.name, width) for each, width in widths.items()}
        narrow = {v.phi: phis[v.phi] if v.cells else phis[v.phi]() for v in widths}
        steps = dict(zip(group, substitute_all([each.next for each in group], narrow), strict=True))
        if not (grown := {v: needed(steps[v]) for v, width in widths.items() if needed(steps[v]) > width}):
            break
        widths.update(grown)
    return [
        Accumulator(phis.get(v.phi, v.phi), v.initial, signed(steps[v], WIDEST) if v in widths else steps[v])
        for v in group
    ]


def with_narrow_accumulators(term: Term) -> Term:
    """The same value. A fold that started as a phi was given its width, which its actual start may not need."""
    if term.op != "fold" or not any(each.high >= 1 << (WIDEST - 2) for each in term.data[1:] if each.sort is INT):
        return term
    (index, *phis), steps = open_binder(term)
    group = [LoopVariable("", phi, (), (), a, b) for phi, a, b in zip(phis, term.args[1:], steps, strict=False)]
    accumulators = narrowed(group)
    return fold(index, term.args[0], accumulators, accumulators[0])


def in_some_iteration(loop: Loop, condition: Term) -> Term:
    earlier = index_below(loop.iterations())
    return exists(earlier, loop.iterations(), substitute(condition, {loop.index: earlier()}))


def as_flag(loop: Loop, group: list[LoopVariable]) -> list[Term] | None:
    """Premise: a boolean reads no cell but its own, and once it has one of its two values, it keeps that.

    Conclusion: it has that value just where it started so, or some iteration would change the other value into it.
    """
    flag = group[0]
    reads = (term for term in postorder([flag.next]) if term.op == "apply" and term.data is flag.phi)
    if len(group) > 1 or flag.phi.sort is not BOOL or any(read is not flag.current for read in reads):
        return None
    if_set, if_clear = (substitute(flag.next, {flag.phi: value}) for value in (TRUE, FALSE))
    if if_set is TRUE:
        return [flag.initial | in_some_iteration(loop, if_clear)]
    return [flag.initial & ~in_some_iteration(loop, ~if_set)] if if_clear is FALSE else None


def as_folds(loop: Loop, group: list[LoopVariable], tile_size: Term | None, never: Never) -> list[Term] | None:
    """Premise: at each cell of each variable, the step is the same if all its reads of the group are of that cell.

    Conclusion: each cell is a fold of its own, as the values at one cell evolve without any other.
    """
    if any(each.is_clock or len(each.cells) != len(group[0].cells) for each in group):
        return None
    # The range of the common cell must hold that of every variable, or tests of a larger one's cells would fold away.
    cell = [max(axis, key=lambda each: each.high) for axis in zip(*[each.cells for each in group], strict=True)]
    common = {own: shared() for each in group for own, shared in zip(each.cells, cell, strict=True)}
    steps = substitute_all([each.next for each in group], common)
    pointwise = substitute_all(steps, {each.phi: each.phi(*[at() for at in cell]) for each in group})
    shapes = substitute_all([each.in_shape for each in group], common)
    if not never(any_of(inside & (a != b) for inside, a, b in zip(shapes, steps, pointwise, strict=True))):
        return None
    phis = {each.phi: local_like(each.phi) for each in group}
    scalars = [
        LoopVariable(each.name, phis[each.phi], (), (), substitute(each.initial, common), step)
        for each, step in zip(group, substitute_all(pointwise, {a: b() for a, b in phis.items()}), strict=True)
    ]
    if (values := as_flag(loop, scalars)) is None:
        whole: Fold | None = loop.index, loop.iterations(), narrowed(scalars)
        if whole and tile_size is not None:
            whole = _joined(loop, whole[2], substitute(tile_size, common), never)
        if whole is None:
            return None
        values = [_hoisted(*whole, wanted) for wanted in whole[2]]
    return [
        substitute(value, {shared: own() for shared, own in zip(cell, each.cells, strict=True)})
        for each, value in zip(group, values, strict=True)
    ]


def _hoisted(index: Symbol, count: Term, accumulators: list[Accumulator], wanted: Accumulator) -> Term:
    """The fold, with the guards that no iteration changes outside it, so that it looks like any other reduction."""
    step, idle = wanted.next, wanted.variable()
    steady: set[Term] = set()
    while len(accumulators) == 1 and (found := guarded(step, idle)):
        varying = [part for part in conjuncts(found[0]) if index in part.locals or wanted.variable in part.locals]
        steady |= set(conjuncts(found[0])).difference(varying)
        step = ite(all_of(varying), found[1], idle)
        if varying:
            break
    if steady:
        accumulators = [wanted := Accumulator(wanted.variable, wanted.initial, step)]
    return ite(all_of(steady), fold(index, count, accumulators, wanted), wanted.initial)


def _joined(loop: Loop, accumulators: list[Accumulator], size: Term, never: Never) -> Fold | None:
    """Premises: each iteration (a tile) folds the accumulator on; every tile but the last has `size` steps; and step
    `at` of a tile is what step `tile * size + at` of the first would be, if that were long enough.

    Conclusion: the tiles are one fold, as that makes the same steps in the same order.
    """
    outer, tile, tiles = accumulators[0], loop.index, loop.iterations()
    inner, old = outer.next, outer.variable()
    guards: list[Term] = []
    while found := guarded(inner, old):
        guards, inner = [*guards, *conjuncts(found[0])], found[1]
    if len(accumulators) > 1 or inner.op != "fold" or len(inner.data) > 2 or inner.args[1] is not old:
        return None
    count, fits = inner.args[0], inner.data[1].low <= old.low and old.high <= inner.data[1].high
    if not fits or any(outer.variable in term.locals for term in (count, inner.args[2], *guards)):
        return None
    total = ite(tiles > 0, (tiles - 1) * size + maximum(substitute(count, {tile: tiles - 1}), 0), 0)
    at, index = index_below(count), index_below(total)
    (step,) = instantiate(inner, [at(), old])
    whole = substitute(step, {tile: integer(0), at: index()})
    differs = within(at(), count) & (substitute(whole, {index: tile() * size + at()}) != step)
    uneven = (size < 0) | ((tile() < loop.trips - 1) & (count != size))
    skipped = (count > 0) & ~all_of(part for part in guards if tile in part.locals)
    steady = all_of(part for part in guards if tile not in part.locals)
    if old.low <= whole.low and whole.high <= old.high and never(steady & (uneven | differs | skipped)):
        return index, total, [Accumulator(outer.variable, outer.initial, ite(steady, whole, old))]
    return None

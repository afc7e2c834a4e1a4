"""A fold over tiles, each of which is a fold, is one fold. The order of the steps stays as it is."""

from __future__ import annotations

from verifier.proving.loops.guessing import tile_size, unwrapped_all
from verifier.proving.loops.model import Loop, Never
from verifier.terms import (
    FALSE,
    Accumulator,
    Symbol,
    Term,
    any_of,
    conjuncts,
    index_below,
    integer,
    ite,
    maximum,
    substitute,
    within,
)
from verifier.terms.substitution import instantiate


def joined_tiles(
    loop: Loop, accumulators: list[Accumulator], never: Never
) -> tuple[Symbol, Term, list[Accumulator]] | None:
    """The index, count and accumulator of the one fold that the first `loop.done` tiles make."""
    outer, tile = accumulators[0], loop.index
    inner, old = outer.next, outer.variable()
    conditions: list[Term] = []
    while inner.op == "ite" and any(arm is old for arm in inner.args[1:]):
        condition, inner = (inner.args[0], inner.args[1]) if inner.args[2] is old else (~inner.args[0], inner.args[2])
        conditions += conjuncts(condition)
    if len(accumulators) > 1 or inner.op != "fold" or len(inner.data) > 2 or inner.args[1] is not old:
        return None
    count, fits = inner.args[0], inner.data[1].low <= old.low and old.high <= inner.data[1].high
    if not fits or any(outer.variable in term.locals for term in (count, *conditions)):
        return None
    size, done = tile_size(tile, count), loop.done()
    total = ite(done > 0, (done - 1) * size + maximum(substitute(count, {tile: done - 1}), 0), 0)
    at, index = index_below(count), index_below(total)
    (step,) = instantiate(inner, [at(), old])
    if tile in size.locals or tile not in step.locals or outer.variable in inner.args[2].locals:
        return None
    # As the first tile would go on, if it were long enough.
    whole = substitute(step, {tile: integer(0), at: index()})
    moved = substitute(whole, {index: tile() * size + at()})
    if unwrapped_all([moved])[0] is unwrapped_all([step])[0]:
        varying = [part for part in conditions if tile in part.locals]
        short = (tile() < loop.trips - 1) & (count != size)
        differs = FALSE if moved is step else within(at(), count) & (moved != step)
        skipped = (count > 0) & any_of(~part for part in varying)
        steady = ~any_of(~part for part in conditions if tile not in part.locals)
        if old.low <= whole.low and whole.high <= old.high and never(steady & (short | (size < 0) | differs | skipped)):
            return index, total, [Accumulator(outer.variable, outer.initial, ite(steady, whole, old))]
    return None

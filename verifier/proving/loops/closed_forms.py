"""Strategies that solve a loop's equations.

Each is given a group of tracks that depends on no unsolved track outside it, and returns their values after
`loop.done` iterations, or None. To add one, write such a function and list it at the end.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce

from verifier.proving.loops.guards import guarded, index_range
from verifier.proving.loops.guessing import linear_in, tile_size, unwrapped
from verifier.proving.loops.model import Loop, Never, Track
from verifier.proving.loops.tiles import joined_tiles
from verifier.semantics import linearize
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
    minimum,
    postorder,
    signed,
    substitute,
    substitute_all,
    within,
)

LONGEST_CYCLE = 64


@dataclass(frozen=True)
class Problem:
    loop: Loop
    group: list[Track]
    never: Never
    narrowed: Callable[[list[Track]], list[Accumulator]]
    remarks: list[str] = field(default_factory=list)  # on how a strategy went about it

    @property
    def heads(self) -> frozenset[Symbol]:
        return frozenset(track.head for track in self.group)

    def is_inductive(self, solutions: Sequence[Term]) -> bool:
        """Whether an iteration takes these values at k to those at k + 1. At 0 they must be the initial ones."""
        loop, k = self.loop, self.loop.index()
        now, later = substitute_all(solutions, {loop.done: k}), substitute_all(solutions, {loop.done: k + 1})
        heads = {track.head: track.replacement(value) for track, value in zip(self.group, now, strict=True)}
        stepped = substitute_all([track.next for track in self.group], heads)
        return self.never(
            any_of(track.in_shape & (a != b) for track, a, b in zip(self.group, stepped, later, strict=True))
        )

    def from_the_start(self) -> list[Term]:
        """What each iteration would give if it came first."""
        return substitute_all([t.next for t in self.group], {t.head: t.replacement(t.initial) for t in self.group})


Strategy = Callable[[Problem], list[Term] | None]


def last_iteration(problem: Problem) -> list[Term] | None:
    """A value that forgets the past is what the last iteration made it."""
    loop, track = problem.loop, problem.group[0]
    if len(problem.group) > 1 or track.head in track.next.locals:
        return None
    return [ite(loop.done() > 0, substitute(track.next, {loop.index: loop.done() - 1}), track.initial)]


def affine_induction(problem: Problem) -> list[Term] | None:
    """Each iteration adds the same amount."""
    loop, track = problem.loop, problem.group[0]
    if len(problem.group) > 1 or track.head.sort is not INT:
        return None
    wraps = track.next.op == "wrap"
    step = (track.next.args[0] if wraps else track.next) - track.own
    if not step.locals.isdisjoint((track.head, loop.index)):
        return None
    value = track.initial + loop.done() * step
    if not wraps:
        return [value]
    fits = signed(track.initial, track.next.data) is track.initial
    return [
        signed(value, track.next.data) if fits else ite(loop.done() > 0, signed(value, track.next.data), track.initial)
    ]


def quadratic_induction(problem: Problem) -> list[Term] | None:
    """Each iteration adds an amount that is affine in the index."""
    loop, track, n = problem.loop, problem.group[0], problem.loop.done()
    if len(problem.group) > 1 or track.next.op != "wrap" or signed(track.initial, track.next.data) is not track.initial:
        return None
    step = track.next.args[0] - track.own
    if track.head in step.locals or (line := linear_in(step, loop.index)) is None:
        return None
    return [signed(track.initial + n * line[0] + (n * (n - 1) // 2) * line[1], track.next.data)]


def cyclic_counter(problem: Problem) -> list[Term] | None:
    """A value that goes round a short cycle in equal steps, as the slot of a ring buffer or a toggled flag does."""
    track = problem.group[0]
    if len(problem.group) > 1 or track.cells or track.head.sort is not INT or track.next.locals != {track.head}:
        return None
    orbit: list[int] = []
    value = track.initial
    while value.is_constant and value.data not in orbit and len(orbit) < LONGEST_CYCLE:
        orbit.append(value.data)
        value = substitute(track.next, {track.head: value})
    if value is not track.initial or len(orbit) < 2:
        return None
    low = min(orbit)
    gap = math.gcd(*[each - low for each in orbit])
    start, step = (orbit[0] - low) // gap, (orbit[1] - orbit[0]) // gap

    def after(count: Term) -> Term:
        return low + gap * ((start + count * (step % len(orbit))) % len(orbit))

    fits = all(after(integer(count)).known == each for count, each in enumerate(orbit))
    return [after(problem.loop.done())] if fits else None


def last_write(problem: Problem) -> list[Term] | None:
    """Where every iteration overwrites the same cells, they hold what the last one wrote."""
    loop, track = problem.loop, problem.group[0]
    if len(problem.group) > 1 or (found := guarded(track.next, track.own)) is None:
        return None
    condition, value = found
    if loop.index in condition.locals or track.head in condition.locals | value.locals:
        return None
    return [ite(condition & (loop.done() > 0), substitute(value, {loop.index: loop.done() - 1}), track.initial)]


def guarded_count(problem: Problem) -> list[Term] | None:
    """The same amount is added in a range of iterations, as under a test of the index against a bound."""
    loop, track = problem.loop, problem.group[0]
    if len(problem.group) > 1 or track.cells or track.head.sort is not INT:
        return None
    condition, work = guarded(track.next, track.own) or (TRUE, track.next)
    wraps = work.op == "wrap"
    step = (work.args[0] if wraps else work) - track.own
    inner, step = guarded(step, integer(0)) or (TRUE, step)
    parts = conjuncts(condition & inner)
    if any(track.head in each.locals for each in (step, *parts)) or loop.index in step.locals:
        return None
    first, end, others = index_range(parts, loop.index, loop.done())
    if any(loop.index in part.locals for part in others):
        return None
    value = track.initial + maximum(end - first, 0) * step
    if wraps and signed(track.initial, work.data) is not track.initial:
        return None
    return [ite(all_of(others), signed(value, work.data) if wraps else value, track.initial)]


def full_tiles(problem: Problem) -> list[Term] | None:
    """Each iteration but the last adds the same amount, as a count of the points in tiles does."""
    loop, track, n = problem.loop, problem.group[0], problem.loop.done()
    if len(problem.group) > 1 or not track.is_clock or track.head in (step := track.next - track.own).locals:
        return None
    for full in dict.fromkeys([tile_size(loop.index, step), substitute(step, {loop.index: integer(0)})]):
        uneven = (loop.index() < loop.trips - 1) & (step != full)
        # The clock must not run backwards after undefined behaviour, or it would excuse earlier calls.
        if loop.index not in full.locals and problem.never(uneven, even_after_the_end=True):
            # Nor where the loop is skipped and the size is negative: an outer clock's axioms speak of that too.
            earlier = (n - 1) * maximum(full, 0)
            return [track.initial + ite(n > 0, earlier + substitute(step, {loop.index: n - 1}), 0)]
    return None


def settles_at_once(problem: Problem) -> list[Term] | None:
    """The first iteration does all there is to do, as when a buffer escapes."""
    loop = problem.loop
    if any(track.cells or track.is_clock or loop.index in track.next.locals for track in problem.group):
        return None
    once = problem.from_the_start()
    twice = substitute_all(
        [t.next for t in problem.group], {t.head: value for t, value in zip(problem.group, once, strict=True)}
    )
    if any(a is not b for a, b in zip(once, twice, strict=True)):
        return None
    return [ite(loop.done() > 0, value, track.initial) for track, value in zip(problem.group, once, strict=True)]


def sticky_flag(problem: Problem) -> list[Term] | None:
    """A boolean that never changes back, as poison does not, asks whether any iteration changes it."""
    loop, track = problem.loop, problem.group[0]
    if len(problem.group) > 1 or track.head.sort is not BOOL or not _reads_own_cell(track.next, problem.group):
        return None
    if_set, if_clear = (substitute(track.next, {track.head: value}) for value in (TRUE, FALSE))
    if if_set is TRUE:
        return [track.initial | _in_some_iteration(loop, if_clear)]
    return [track.initial & ~_in_some_iteration(loop, ~if_set)] if if_clear is FALSE else None


def any_or_all(problem: Problem) -> list[Term] | None:
    """An `i1` that never changes back is a sticky flag. One that other values depend on is left for alignment."""
    loop, track = problem.loop, problem.group[0]
    if len(problem.group) > 1 or track.cells or track.head.sort is not INT or track.is_clock:
        return None
    if any(track.head in other.next.locals for other in loop.tracks if other is not track):
        return None
    if_set, if_clear = (substitute(track.next, {track.head: integer(value)}) for value in (-1, 0))
    if not all(each.low >= -1 and each.high <= 0 for each in (track.initial, if_set, if_clear)):
        return None
    if if_set.known == -1:
        return [ite((track.initial != 0) | _in_some_iteration(loop, if_clear != 0), -1, 0)]
    return [ite((track.initial == 0) | _in_some_iteration(loop, if_set == 0), 0, -1)] if if_clear.known == 0 else None


def disjoint_writes(problem: Problem) -> list[Term] | None:
    """At most one iteration writes each cell, and none reads what another wrote: the loop is a pointwise map."""
    loop, group = problem.loop, problem.group
    if not all(track.cells for track in group):
        return None
    guesses, alone = [_writers(loop, track) for track in group], None
    for attempt in range(min(max(map(len, guesses)), 3)):
        alone = alone or problem.from_the_start()
        solutions = []
        for track, value, writers in zip(group, alone, guesses, strict=True):
            writer = writers[min(attempt, len(writers) - 1)] if writers else integer(-1)
            solutions.append(ite(within(writer, loop.done()), substitute(value, {loop.index: writer}), track.initial))
        if problem.is_inductive(solutions):
            return solutions
    return None


def cell_by_cell(problem: Problem) -> list[Term] | None:
    """Each cell's new value depends on no other cell's old one: the loop is a fold for each, as a reduction is."""
    loop, group = problem.loop, problem.group
    first = group[0]
    if any(track.is_clock or len(track.cells) != len(first.cells) for track in group):
        return None
    together = {cell: mine() for track in group for cell, mine in zip(track.cells, first.cells, strict=True)}
    steps, starts = (substitute_all([getattr(t, part) for t in group], together) for part in ("next", "initial"))
    cell = [each() for each in first.cells]
    owned = substitute_all(steps, {track.head: track.head(*cell) for track in group})
    shapes = (substitute(track.in_shape, together) for track in group)
    if not problem.never(any_of(inside & (a != b) for inside, a, b in zip(shapes, steps, owned, strict=True))):
        return None
    scalars = [
        Track(t.name, local_like(t.head), (), (), start, step)
        for t, start, step in zip(group, starts, owned, strict=True)
    ]
    as_scalars = {track.head: scalar.head() for track, scalar in zip(group, scalars, strict=True)}
    for scalar in scalars:
        scalar.next = substitute(scalar.next, as_scalars)
    if len(group) == 1 and (flag := sticky_flag(Problem(loop, scalars, problem.never, problem.narrowed))):
        return flag
    accumulators = problem.narrowed(scalars)
    if (joined := joined_tiles(loop, accumulators, problem.never)) is not None:
        problem.remarks.append("tiles of a reduction joined")
    values = [_fold(*(joined or (loop.index, loop.done(), accumulators)), at) for at in range(len(group))]
    return [
        substitute(value, {a: b() for a, b in zip(first.cells, t.cells, strict=True)})
        for t, value in zip(group, values, strict=True)
    ]


def _fold(index: Symbol, count: Term, accumulators: list[Accumulator], at: int) -> Term:
    """Conditions that no iteration changes go outside, so that a loop's reduction looks like any other."""
    wanted, changing = accumulators[at], {index, *(each.variable for each in accumulators)}
    step, idle, active = wanted.next, wanted.variable(), []
    while len(accumulators) == 1 and step.op == "ite" and any(arm is idle for arm in step.args[1:]):
        condition, work = (step.args[0], step.args[1]) if step.args[2] is idle else (~step.args[0], step.args[2])
        active += [part for part in conjuncts(condition) if part.locals.isdisjoint(changing)]
        varying = all_of(part for part in conjuncts(condition) if not part.locals.isdisjoint(changing))
        step = ite(varying, work, idle)
        if varying is not TRUE:
            break
    if active:
        wanted = Accumulator(wanted.variable, wanted.initial, step)
        accumulators = [wanted]
    return ite(all_of(active), fold(index, count, accumulators, wanted), wanted.initial)


def _in_some_iteration(loop: Loop, condition: Term) -> Term:
    earlier = index_below(loop.done())
    return exists(earlier, loop.done(), substitute(condition, {loop.index: earlier()}))


def _reads_own_cell(term: Term, group: list[Track]) -> bool:
    own = {track.head: track.own for track in group}
    return all(each is own[each.data] for each in postorder([term]) if each.op == "apply" and each.data in own)


def turning_points(again: Term, index: Symbol) -> Iterator[Term]:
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


def _writers(loop: Loop, track: Track) -> list[Term]:
    """Guesses at the iteration that writes a cell, from the comparisons of the cell with the index."""
    cells = frozenset(track.cells)

    def comparisons() -> Iterator[Term]:
        relevant = postorder([track.next], lambda t: t.args if loop.index in t.locals and t.op != "apply" else ())
        return (
            t for t in relevant if t.op in ("is_zero", "non_negative") and loop.index in t.locals and t.locals & cells
        )

    guesses: dict[Term, None] = {}
    curved = False
    for comparison in sorted(comparisons(), key=lambda t: t.op != "is_zero"):
        if track.head in comparison.locals or any(each.level for each in comparison.locals):
            continue
        line = linear_in(unwrapped(comparison.args[0]), loop.index)
        curved |= line is None
        if line is not None:
            # Turned so that the cell counts upwards: the writer is the last iteration that starts at or before it.
            start, step = line
            falls = any((slope := linear_in(start, cell)) and slope[1].high < 0 for cell in cells)
            start, step = (-start - int(comparison.op == "non_negative"), -step) if falls else (start, step)
            guesses[start // -step] = None
    if curved:
        guesses[linearize([cell() for cell in track.cells], track.shape)] = None
    return list(guesses)


# These never need the solver, and leave the rest of a loop as it is, for alignment.
PLAIN: tuple[Strategy, ...] = (last_iteration, affine_induction, settles_at_once, sticky_flag)
COUNTING: tuple[Strategy, ...] = (*PLAIN, last_write, cyclic_counter, guarded_count, any_or_all, full_tiles)
ALL: tuple[Strategy, ...] = (
    last_iteration,
    affine_induction,
    quadratic_induction,
    last_write,
    cyclic_counter,
    guarded_count,
    full_tiles,
    settles_at_once,
    disjoint_writes,
    sticky_flag,
    cell_by_cell,
)

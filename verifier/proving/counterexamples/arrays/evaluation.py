"""The values of tables on one input. Each index is an axis, so a subterm is worked out only along those that it has."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

import numpy as np

from verifier.ir import PackedElements
from verifier.proving.counterexamples.arrays import enclosures as e
from verifier.proving.counterexamples.arrays import operators, reductions
from verifier.proving.counterexamples.arrays.enclosures import Array, Discrete, Enclosure, Floats
from verifier.proving.counterexamples.arrays.operators import of_sort
from verifier.proving.counterexamples.arrays.reductions import Contribution, padded
from verifier.proving.counterexamples.arrays.tables import Tables
from verifier.proving.kernel.loops.equations import guarded
from verifier.results import Witness
from verifier.semantics.environment import CHOICES
from verifier.semantics.execution import GiveUp
from verifier.terms import INT, FloatFormat, Symbol, Term, clock, conjuncts, format_of
from verifier.terms.bits import is_bounded, signed_width

MOST_ELEMENTS = 1 << 24  # of an array that is computed
MOST_STORED = 1 << 26  # of an input
CALL, FLOAT_ELEMENT, OTHER_ELEMENT = 5e-5, 1.6e-8, 3e-9  # seconds of work for an operator


class TooLarge(GiveUp):
    """An array would take too much memory."""


def _spend(shapes: Sequence[tuple[int, ...]], each: float) -> None:
    if (size := math.prod(np.broadcast_shapes(*shapes))) > MOST_ELEMENTS:
        raise TooLarge(f"an array would have {size} elements")
    clock.charge(CALL + size * each)
    clock.check_time()


def _shapes(*values: Enclosure) -> list[tuple[int, ...]]:
    return [
        np.shape(x) for each in values for x in (each.value, each.radius if isinstance(each, Floats) else each.doubt)
    ]


def evaluate(tables: Tables, wanted: Sequence[Symbol], witness: Witness) -> Iterator[tuple[Symbol, Enclosure]]:
    """The wanted tables and all that they read, in order. An axis along which one is constant may have one element."""
    needed, readers = set(wanted), Counter[Symbol]()
    for symbol in reversed(tables.of):
        if symbol in needed:
            needed.update(tables.of[symbol].reads)
            readers.update(tables.of[symbol].reads)
    values: dict[Symbol, Enclosure] = {}
    for symbol, table in list(tables.of.items()):
        if symbol in needed:
            frame = _Frame(_Sources(values, witness, tables.regroups))
            with np.errstate(all="ignore"):
                for index, size in reversed(list(zip(table.indices, table.shape, strict=True))):
                    frame = frame.along(index, size)
                values[symbol] = frame.value(table.term)
            yield symbol, values[symbol]
            readers.subtract(table.reads)
            for each in table.reads:
                if not readers[each]:
                    values.pop(each, None)


class _Sources:
    """The tables, inputs and constants that a term may read."""

    def __init__(self, tables: dict[Symbol, Enclosure], witness: Witness, regroups: bool) -> None:
        self._tables, self._witness, self.regroups = tables, witness, regroups

    def read(self, symbol: Symbol, index: Sequence[Discrete]) -> Enclosure:
        if symbol in self._tables:
            return _gathered(self._tables[symbol], index)
        if symbol.role in CHOICES:
            return Discrete(np.False_, np.True_)
        if any(isinstance(at, Floats) for at in index) or not (symbol.unknown or symbol.meaning):
            raise GiveUp(f"{symbol.name} has no values")
        if symbol.unknown is None:
            return _gathered(self._constant(symbol), index)
        points = self._witness.tables.get(symbol.unknown, {})
        rest = of_sort(self._witness.elsewhere.get(symbol.unknown, 0), symbol.sort)
        if not points:
            return rest
        # As far as it is read, or to just past the last point, where an index that is too large then lands.
        cells = np.array(list(points), np.int64).reshape(len(points), len(index))
        shape = [
            min(max(int(np.max(at.value)), 0), int(last) + 1) + 1 for at, last in zip(index, cells.max(0), strict=True)
        ]
        if math.prod(shape) > MOST_STORED:
            raise TooLarge(f"{symbol.name} has too many elements")
        clock.charge(OTHER_ELEMENT / 2 * math.prod(shape) + operators.PYTHON_CALL * len(points))
        inside, given = (cells < shape).all(1), of_sort(list(points.values()), symbol.sort).value
        dense = np.full(shape, rest.value, np.result_type(rest.value, given))
        dense[tuple(cells[inside].T)] = given[inside]
        return _gathered(type(rest)(dense), index)

    @staticmethod
    def _constant(symbol: Symbol) -> Enclosure:
        """A constant of the program, in row-major order."""
        packed = getattr(symbol.meaning, "elements", None)
        if symbol.meaning is None or not isinstance(packed, PackedElements) or packed.size not in (1, 2, 4, 8):
            raise GiveUp(f"{symbol.name} has no values")
        clock.charge(OTHER_ELEMENT * len(packed))
        if symbol.sort.name in ("f16", "f32", "f64"):
            return of_sort(np.frombuffer(packed.data, f"<f{packed.size}"), symbol.sort)
        if symbol.sort is INT and packed.size > 2 and symbol.low == -1 << 8 * packed.size - 1:
            return of_sort(np.frombuffer(packed.data, f"<i{packed.size}"), INT)
        _, firsts, places = np.unique(np.frombuffer(packed.data, f"<u{packed.size}"), True, True)
        clock.charge(clock.TERM * firsts.size + 10 * OTHER_ELEMENT * places.size)
        clock.check_time()
        return of_sort([symbol.meaning((at,)) for at in firsts.tolist()], symbol.sort).map(
            lambda each: each[places] if np.ndim(each) else each
        )


def _gathered(table: Enclosure, index: Sequence[Discrete]) -> Enclosure:
    """The elements at these indices. One that is out of range means nothing, and takes the nearest."""
    places = [np.asarray(np.clip(at.value, 0, operators.MACHINE)).astype(np.int64) for at in index]
    rank = max((place.ndim for place in places), default=0)

    def taken(array: Array) -> Array:
        if np.ndim(array) == 0:
            return array
        array = padded(array, len(places))
        picks = [
            np.minimum(place, size - 1) if size > 1 else 0 for place, size in zip(places, array.shape, strict=True)
        ]
        long = [padded(pick, rank) for pick, size in zip(picks, array.shape, strict=True) if size > 1]
        axes = [int(np.argmax(pick.shape or 0)) for pick in long]
        is_plain = all(
            size in pick.shape and np.array_equal(pick.ravel(), np.arange(size))
            for pick, size in zip(long, array.squeeze().shape, strict=True)
        )
        if is_plain and len(set(axes)) == len(axes):  # only the axes move, which copies nothing
            moved = array.squeeze().transpose(np.argsort(axes).tolist())
            return np.expand_dims(moved, [at for at in range(rank) if at not in axes])
        _spend(list(map(np.shape, picks)), 2 * OTHER_ELEMENT)
        return np.asarray(array[tuple(picks)], array.dtype)

    return e.doubtful(table.map(taken), reduce(np.logical_or, [at.doubt for at in index], np.False_))


class _Frame:
    """Values for some variables, and for the terms over them. The arrays have `rank` axes, or the last few of those."""

    def __init__(
        self, sources: _Sources, outer: _Frame | None = None, bound: dict[Symbol, Any] | None = None, rank: int = 0
    ) -> None:
        self._sources, self._outer, self._bound, self.rank = sources, outer, bound or {}, rank
        self._known: dict[Term, Any] = {}

    def along(self, index: Symbol, size: int) -> _Frame:
        """With a new leading axis."""
        _spend([(size,)], 0)
        axis = np.arange(size).reshape(size, *[1] * self.rank)
        return _Frame(self._sources, self, {index: Discrete(axis)}, self.rank + 1)

    def value(self, term: Term) -> Any:
        if self._outer and term.locals.isdisjoint(self._bound):
            return self._outer.value(term)
        if term not in self._known:
            self._known[term] = self._computed(term)
        return self._known[term]

    def _computed(self, term: Term) -> Enclosure:
        if term.op == "constant":
            return of_sort(term.data, term.sort)
        if term.op == "exists":
            return self._exists(term)
        if term.op == "fold":
            with suppress(TooLarge):
                if found := self._in_one_step(term):
                    return found
            with suppress(TooLarge):
                if found := self._reduced(term):
                    return found
            return self._stepped(term)
        if term.op == "apply" and term.data in self._bound:
            bound: Enclosure = self._bound[term.data]
            return bound
        if term.op == "apply":
            return self._sources.read(term.data, [] if term.data.role in CHOICES else list(map(self.value, term.args)))
        if term.op == "ite" and (holds := self.value(term.args[0]).uniform) is not None:
            taken: Enclosure = self.value(term.args[1 if holds else 2])
            return taken
        args = list(map(self.value, operators.operands(term)))
        _spend(_shapes(*args), FLOAT_ELEMENT if isinstance(term.sort, FloatFormat) else OTHER_ELEMENT * len(args))
        return operators.applied(term, args, self._sources.regroups)

    def _count(self, count: Term) -> Array:
        trips = self.value(count)
        if np.any(trips.doubt):
            raise GiveUp("a trip count depends on rounding")
        return trips.value

    def _opened(self, index: Symbol, count: Term) -> tuple[_Frame, int, Array]:
        """With an axis for a binder's index, its extent, and where the index is below the count."""
        trips = self._count(count)
        size = max(int(np.max(trips)), 1)
        inner = self.along(index, size)
        if np.min(trips) == size:
            return inner, size, np.True_
        _spend([np.shape(trips), inner._bound[index].value.shape], OTHER_ELEMENT)
        return inner, size, inner._bound[index].value < trips

    def _exists(self, term: Term) -> Discrete:
        inner, _, runs = self._opened(term.data[0], term.args[0])
        body = term.args[1]
        holds = may_hold = np.False_
        for case in map(inner.value, [~x for x in conjuncts(body.args[0])] if body.op == "not" else [body]):
            _spend([*_shapes(case), np.shape(runs)], OTHER_ELEMENT)
            holds = holds | padded(runs & case.value & ~case.doubt, inner.rank).any(0)
            may_hold = may_hold | padded(runs & (case.value | case.doubt), inner.rank).any(0)
        return Discrete(holds, may_hold & ~holds)

    def _stepped(self, fold: Term) -> Enclosure:
        """One iteration after another, for all cells at once."""
        index, *variables = fold.data
        trips, started = self._count(fold.args[0]), clock.now()
        state: list[Enclosure] = list(map(self.value, fold.args[1 : len(fold.data)]))
        for at in range(most := int(np.max(trips))):
            bound = {index: of_sort(at, INT), **dict(zip(variables, state, strict=True))}
            inner, runs = _Frame(self._sources, self, bound, self.rank), Discrete(np.asarray(at < trips, bool))
            steps = zip(fold.args[len(fold.data) :], state, strict=True)
            state = [e.select(runs, inner.value(step), old) for step, old in steps]
            if at == 1:
                started = clock.now()
            elif at == 2 and (clock.now() - started) * (most - at) > clock.left():
                raise GiveUp("a loop is too long to evaluate")
        return state[0]

    def _in_one_step(self, fold: Term) -> Enclosure | None:
        """Where a guard lets at most one iteration change each cell, as in a loop over rows or tiles."""
        index, total, *others = fold.data
        if others or not (found := guarded(fold.args[2], total())):
            return None
        inner, _, runs = self._opened(index, fold.args[0])
        tests = (x for x in conjuncts(found[0]) if index in x.locals and total not in x.locals and not x.depth)
        for test in map(inner.value, tests):
            _spend([*_shapes(test), np.shape(runs)], OTHER_ELEMENT)
            runs = runs & (test.value | test.doubt)
        runs = padded(runs, inner.rank)
        if len(runs) == 1 or runs.sum(0).max() > 1:
            return None
        start = self.value(fold.args[1])
        only = _Frame(self._sources, self, {index: Discrete(runs.argmax(0)), total: start}, self.rank)
        return e.select(Discrete(runs.any(0)), only.value(fold.args[2]), start)

    def _reduced(self, fold: Term) -> Enclosure | None:
        """A sum, maximum or minimum. None if the fold is something else."""
        width = signed_width(fold) if fold.sort is INT and is_bounded(fold) else None
        found = reductions.contributions(fold, width)
        if not found or len({each.kind for each in found}) > 1:
            return None
        total = self.value(fold.args[1])
        for each in found:
            if (total := self._combined(total, each, fold)) is None:
                return None
        # Each step stays in the accumulator's range, wrapped or not, and the true sum is congruent to what they give.
        result: Enclosure = operators.wrapped(total, width, INT) if width else total
        return result

    def _combined(self, total: Any, how: Contribution, fold: Term) -> Enclosure | None:
        inner, extents, masks = self, list[int](), []
        for index, count in how.loops:
            inner, size, runs = inner._opened(index, count)
            extents.insert(0, size)
            masks.append(runs)
        guards = list(map(inner.value, how.guards))
        if any(np.any(guard.doubt) for guard in guards):
            return None
        masks = [mask for mask in (*masks, *[guard.value for guard in guards]) if not np.all(mask)]
        factors = list(map(inner.value, how.factors))
        if how.kind != "sum":
            _spend([*_shapes(*factors), *map(np.shape, masks)], FLOAT_ELEMENT)
            mask = reduce(np.logical_and, masks, np.True_)
            return reductions.extreme(total, factors[0], mask, len(extents), inner.rank, how)
        if fold.sort is INT:
            bound = math.prod(operators.largest(each.value) + 1 for each in factors) * math.prod(extents)
            if bound * abs(how.scale) >= 1 << 53 or any(np.any(each.doubt) for each in factors):
                return None
            _spend(_shapes(*factors[1:]), OTHER_ELEMENT)
            values = [each.value.astype(np.float64) for each in factors]
            factors = [Floats(values[0]), Floats(math.prod(values[1:], start=np.float64(1)))]
        pair = [factors[0], factors[1] if len(factors) > 1 else Floats(np.float64(1))]
        outside = np.True_
        for mask in masks:
            if math.prod(padded(mask, inner.rank).shape[: len(extents)]) == 1:
                outside = outside & padded(mask, inner.rank)[(0,) * len(extents)]
                continue
            at = min((0, 1), key=lambda at: math.prod(np.broadcast_shapes(*_shapes(pair[at]), mask.shape)))
            _spend([*_shapes(pair[at]), mask.shape], OTHER_ELEMENT)
            pair[at] = e.select(Discrete(mask), pair[at], Floats(e.ZERO))
        whole = (*extents, *[1] * self.rank)
        for each in pair:
            _spend([*_shapes(each), whole], 0)
        _spend([np.broadcast_shapes(*_shapes(*pair), whole)[len(extents) :]], 2 * FLOAT_ELEMENT)
        sums, is_whole = reductions.contracted(pair[0], pair[1], extents, inner.rank)
        if fold.sort is INT:
            added = total.value.astype(object) if operators.largest(total.value) >= 1 << 61 else total.value
            return Discrete(np.asarray(added + (outside * sums.value * how.scale).astype(np.int64)), total.doubt)
        format = format_of(fold)
        is_exact = (sums.mass == 0) | (is_whole & (sums.mass < 2.0**format.precision))
        sums = e.summed(Floats(sums.value * how.scale, sums.radius, sums.mass, sums.terms), format, is_exact)
        return e.select(Discrete(outside), e.add_in_any_order(total, sums, format), total)

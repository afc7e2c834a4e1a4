"""Symbolic execution in which each computed tensor becomes a table: a symbol, defined by a term over its indices.

So a term is as large as one op or one nest of loops, however deep the network, and what both sides compute alike is
one table.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from verifier.ir import Function
from verifier.proving.heuristics import closed_forms
from verifier.proving.kernel.loops.summaries import Heuristics, Summariser
from verifier.semantics import Execution, Index, Iteration, Scalar, Tensor, Value, terms_of, with_terms
from verifier.semantics.execution import Body, GiveUp, from_template
from verifier.semantics.unrolling import Unroller
from verifier.semantics.values import known_values
from verifier.smt import Solver
from verifier.terms import INT, Symbol, Term, integer, postorder, substitute

MOST_UNROLLED = 256  # trips of a loop that has no closed form


@dataclass(eq=False)
class Table:
    """The value of `term` at each index of a shape."""

    term: Term
    indices: tuple[Symbol, ...]
    shape: tuple[int, ...]

    @cached_property
    def reads(self) -> list[Symbol]:
        """The inputs, constants and other tables that it is computed from."""
        applied = (each.data for each in postorder([self.term]) if each.op == "apply" and not each.data.local)
        return list(dict.fromkeys(applied))


class Tables:
    """Those of both sides, each after all that it reads."""

    def __init__(self) -> None:
        self.of: dict[Symbol, Table] = {}
        self.regroups = False  # every sum may be taken in any order, with or without a flag
        self._symbols: dict[tuple[int, tuple[int, ...]], Symbol] = {}
        self._indices: dict[tuple[int, int], Symbol] = {}

    def indices(self, shape: Sequence[int]) -> tuple[Symbol, ...]:
        return tuple(
            self._indices.setdefault((at, size), Symbol(f"t{at}", INT, 0, max(size - 1, 1), local=True))
            for at, size in enumerate(shape)
        )

    def symbol(self, term: Term, shape: tuple[int, ...] = ()) -> Symbol:
        """The table of a term over `indices(shape)`."""
        indices = self.indices(shape)
        if not term.locals.issubset(indices):
            raise GiveUp("a loop has no closed form")
        if (term.id, shape) not in self._symbols:
            made = self._symbols[term.id, shape] = Symbol(f"table{len(self.of)}", term.sort, term.low, term.high)
            self.of[made] = Table(term, indices, shape)
        return self._symbols[term.id, shape]

    def template(self, value: Scalar | Tensor, shape: Index | None = None) -> tuple[Scalar, tuple[int, ...]]:
        """The element at `indices` of its own shape or of the given one, and that shape."""
        if isinstance(value, Scalar):
            return value, ()
        if (sizes := known_values(value.shape if shape is None else shape)) is None:
            raise GiveUp("a size depends on the elements of an input")
        return value.at(self._position(sizes)), sizes

    def _position(self, sizes: tuple[int, ...]) -> Index:
        return tuple(
            index() if size > 1 else integer(0) for index, size in zip(self.indices(sizes), sizes, strict=True)
        )

    def _read(self, term: Term, sizes: tuple[int, ...]) -> Term:
        """The term, read from its table. An axis that it divides into rows becomes two.

        So flat memory gets its dimensions back, along which operands are broadcast and not gathered.
        """
        old, position = self.indices(sizes), self._position(sizes)
        divisions = [each.args for each in postorder([term]) if each.op == "div"]
        for axis, size in enumerate(sizes):
            if rows := [b.data for a, b in divisions if a is position[axis] and 1 < (b.known or 0) < size]:
                row, at = max(rows), position[axis]
                split = (*sizes[:axis], -(-size // row), row, *sizes[axis + 1 :])
                new = self._position(split)
                joined = (*new[:axis], new[axis] * row + new[axis + 1], *new[axis + 2 :])
                read = self._read(substitute(term, dict(zip(old, joined, strict=True))), split)
                parted = (*position[:axis], at // row, at % row, *position[axis + 1 :])
                return substitute(read, dict(zip(self.indices(split), parted, strict=True)))
        return self.symbol(term, sizes)(*position)

    def __call__(self, value: Scalar | Tensor) -> Scalar | Tensor:
        """The same value, read from tables."""
        element, sizes = self.template(value)
        if any(size <= 0 for size in sizes):
            return value
        terms = [x if x.op in ("constant", "apply") else self._read(x, sizes) for x in terms_of(element)]
        stored = with_terms(element, terms)
        return stored if isinstance(value, Scalar) else from_template(value.shape, self.indices(sizes), stored)


class TabulatingLoops(Summariser):
    """Puts the closed form of each outermost loop into tables. Where it has none, a short loop is unrolled."""

    def __init__(self, solver: Solver, tables: Tables) -> None:
        super().__init__(
            solver, Heuristics(closed_forms.ALL, closed_forms.trip_counts, unrolled=1, counter=closed_forms.counter)
        )
        self._tables = tables

    def counted(self, run: Execution, trips: Term, carried: list[Value], body: Body, parallel: bool) -> list[Value]:
        summarise = super().counted
        if run.scope or trips.high <= 1:
            return summarise(run, trips, carried, body, parallel)
        records: list[list[Any]] = [run.events, run.hazards, run.accesses, run.memory.buffers, self.loops]
        state, marks = dict(run.state), list(map(len, records))
        try:
            return self._stored(run, lambda: summarise(run, trips, carried, body, parallel))
        except GiveUp:
            if not trips.is_constant or trips.high > MOST_UNROLLED or len(run.events) > marks[0]:
                raise
        run.state = state
        for each, mark in zip(records, marks, strict=True):
            del each[mark:]
        return Unroller(None).counted(
            run, trips, carried, lambda k, values: self._stored(run, lambda: body(k, values)), parallel
        )

    def repeated(self, run: Execution, carried: list[Value], turn: Callable[[list[Value]], Iteration]) -> list[Value]:
        summarise = super().repeated
        if run.scope:
            return summarise(run, carried, turn)
        return self._stored(run, lambda: summarise(run, carried, turn))

    def recursive(self, run: Execution, function: Function, arguments: list[Value]) -> list[Value] | None:
        raise GiveUp("the opaque call that stands for a recursion is no real run")

    def _stored(self, run: Execution, loop: Callable[[], Sequence[Value]]) -> list[Value]:
        before, known = dict(run.state), len(self.loops)
        results = loop()
        if run.events or any(each.recurring or each.again is not None for each in self.loops[known:]):
            raise GiveUp("a loop has no closed form")
        run.state = {slot: new if before.get(slot) is new else self._tables(new) for slot, new in run.state.items()}
        return [self._tables(value) if isinstance(value, Scalar | Tensor) else value for value in results]

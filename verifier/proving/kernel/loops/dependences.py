"""The premise that two accesses to a cell, of which one writes, come in the target in the source's order.

There are two exceptions. Accesses that race in the source may come in any order, as the source is then undefined. And
so may the updates of a cell by one statement, if any two of them commute and nothing else sees the cell in between.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from verifier.ir import INDEX
from verifier.proving.kernel.assumptions import ASSUMED, SourceAssumptions
from verifier.proving.kernel.fastmath import FastmathRule
from verifier.proving.kernel.loops.accesses import Instance, Statement, encloses, statements_of
from verifier.proving.kernel.loops.equations import Loop, Stuck
from verifier.proving.kernel.loops.mappings import AccessMapping, collide
from verifier.semantics import MemRef, Scalar, same_index, terms_of, with_terms
from verifier.semantics.entry import Outcome
from verifier.semantics.execution import GiveUp
from verifier.semantics.records import Hazard
from verifier.smt import Solver
from verifier.terms import (
    FALSE,
    TRUE,
    Symbol,
    Term,
    all_of,
    any_of,
    implies,
    integer,
    local_like,
    maximum,
    postorder,
    substitute_all,
)
from verifier.terms.clock import check_time

CHECK_SECONDS = 3.0
MARGIN = 2  # elements, for the reach of a stencil
RACES = "the source is taken to be undefined where two iterations of a parallel loop race on memory"


@dataclass(frozen=True, eq=False)
class StoreMapping:
    store: AccessMapping
    reads: list[AccessMapping]  # that the stored value depends on

    def own_reads(self) -> Iterator[AccessMapping]:
        """The loads that happen just when the store does."""
        store = self.store.target
        for read in self.reads:
            load = read.target.statement
            if load.touches and _side_by_side(read.target, store) and load.when is store.statement.when:  # noqa: SIM102
                if same_index(read.target.cell, load.cell) is TRUE:
                    yield read


def stores_alike(fastmath: FastmathRule, source: Scalar, target: Scalar) -> Term:
    """Whether the same parts are poison, and the others have values that the source permits."""
    pairs = zip(source.parts, target.parts, strict=True)
    return all_of((a.poison == b.poison) & (a.poison | fastmath.permits(a.bits, b.bits)) for a, b in pairs)


class LoggedRuns:
    """Two runs whose memory was logged, and questions to the solver about their iterations."""

    def __init__(self, source: Outcome, target: Outcome, loops: Sequence[Loop], solver: Solver) -> None:
        self.source, self.target, self._solver = source, target, solver
        self.doubt: Sequence[Term] = ()  # the last thing that the solver could not rule out
        self.parallel = {loop.index for loop in loops if loop.parallel}
        self.in_source, self.in_target = statements_of(source.run), statements_of(target.run)
        everything = (*self.in_source, *self.in_target)
        self._readers = {symbol: s for s in everything if s.version for symbol in s.version.symbols}
        self._assumptions = SourceAssumptions(source.run)
        self.fastmath = FastmathRule(target, is_logged=True)
        self.notes: list[str] = []
        if source.run.events or target.run.events:
            raise GiveUp("there are opaque calls")
        if any(loop.again is not None or loop.recurring for loop in loops):
            raise GiveUp("a loop carries values that have no closed form")
        if any(self._is_read(term) for s in everything for term in (s.when, *s.cell, *[count for _, count in s.scope])):
            raise GiveUp("which cells are touched depends on memory that changes")

    def _is_read(self, term: Term) -> bool:
        return not self._readers.keys().isdisjoint(term.locals)

    def reads(self, *terms: Term) -> list[Instance]:
        """The reads of changing memory in the terms, in the order of the text."""
        found = {
            (self._readers[term.data].order, *[arg.id for arg in term.args]): (self._readers[term.data], term.args)
            for term in postorder(terms)
            if term.op == "apply" and term.data in self._readers
        }
        if any(each.level for _, args in found.values() for arg in args for each in arg.locals):
            raise GiveUp("a reduction reads memory that changes")
        return [Instance(s, args[: len(s.scope)], args[len(s.scope) :]) for _, (s, args) in sorted(found.items())]

    def never(self, *conditions: Term) -> bool:
        check_time()
        if (goal := all_of(conditions)) is FALSE:
            return True
        conditions += (~self._assumptions.limits_on(goal, integer(0)),)
        if self._solver.impossible(conditions, CHECK_SECONDS, efforts=2):
            return True
        self.doubt = conditions
        return False

    def stuck(self, message: str) -> GiveUp:
        """With a lead for the search. Sizes are often arguments, and buffers well beyond them avoid overruns."""
        given = list(zip(self.source.arguments, self.source.signature.inputs, strict=False))
        sizes = [value.bits for value, type in given if isinstance(value, Scalar) and type == INDEX]
        dims = [dim for value, _ in given if isinstance(value, MemRef) for dim in value.shape if not dim.is_constant]
        roomy = [dim >= maximum(size, 0) + MARGIN for dim in dims for size in sizes]
        return Stuck(message, [*self.doubt, *roomy]) if self.doubt else GiveUp(message)

    def source_facts(self, at: Instance, *, of_reads: bool = False) -> Term:
        return self._none_of(self._assumptions.hazards, at, of_reads)

    def target_facts(self, at: Instance) -> Term:
        return self._none_of(
            (h for h in self.target.run.hazards if h.ending in ASSUMED and h.limits is None), at, False
        )

    def context(self, store: AccessMapping) -> Term:
        return self.source_facts(store.source) & self.target_facts(store.target)

    def _none_of(self, hazards: Iterable[Hazard], at: Instance, of_reads: bool) -> Term:
        """That none happens in this iteration, or around it."""
        by_depth: dict[int, list[Term]] = {}
        for hazard in hazards:
            if encloses(hazard.scope, at.statement.scope) and (of_reads or not self._is_read(hazard.condition)):
                by_depth.setdefault(len(hazard.scope), []).append(hazard.condition)
        return all_of(implies(at.inside(depth), ~any_of(at.terms(ends))) for depth, ends in by_depth.items())


class Dependences:
    def __init__(self, runs: LoggedRuns, mappings: Sequence[StoreMapping]) -> None:
        self._runs, self._mappings = runs, mappings
        self._commuting: dict[Statement, bool] = {}
        self._partial_sums: set[AccessMapping] = set()

    def require_kept(self, returned: Sequence[AccessMapping]) -> set[AccessMapping]:
        """Gives up unless the premise holds. Returns the reads of reordered updates, which differ between the sides."""
        for at, mapping in enumerate(self._mappings):
            self._require_order(mapping, self._mappings[at:], returned)
        self._require_no_other_race()
        return self._partial_sums

    def _unordered(self, a: Instance, b: Instance) -> Term:
        """Whether the outermost loop that tells them apart is parallel."""
        apart = FALSE
        for index, x, y in reversed(_shared_loops(a, b)):
            apart = (x != y) | apart if index in self._runs.parallel else (x == y) & apart
        return apart

    def _disorder(self, write: AccessMapping, other: AccessMapping, may_swap: bool) -> Term:
        a, b = write.source, other.source
        if (together := _meet(a, b)) is FALSE:
            return FALSE
        swapped = FALSE if may_swap else _precedes(write.target, other.target) != _precedes(a, b)
        races = self._unordered(a, b)
        if not b.statement.writes and races is not FALSE:
            races &= b.happens & same_index(b.terms(b.statement.cell), b.cell) if b.statement.touches else FALSE
        if together & races is not FALSE:
            self._runs.source.run.note(RACES)
        return together & ~races & (swapped | collide(write, other) | self._unordered(write.target, other.target))

    def _require_order(
        self, mapping: StoreMapping, later: Sequence[StoreMapping], returned: Sequence[AccessMapping]
    ) -> None:
        """Of one store: against the later stores, and against all reads."""
        runs, write = self._runs, mapping.store.elsewhere()
        happens, context = write.target.happens & write.source.happens, runs.context(write)

        def is_kept(other: StoreMapping, updates: Sequence[AccessMapping | None]) -> bool:
            accesses = [*other.reads, *([other.store] if other in later else [])]
            wrong = any_of(self._disorder(write, each, each in updates) for each in accesses)
            both = happens & other.store.target.happens & other.store.source.happens
            return wrong is FALSE or runs.never(both, wrong, context, runs.context(other.store))

        for other in self._mappings:
            if is_kept(other, ()):
                continue
            doubt, statement = runs.doubt, mapping.store.source.statement
            alike = [each for each in self._mappings if each.store.source.statement is statement]
            sums = [read for read in map(self._accumulator, alike) if read]
            loads = {read.source.statement for read in sums}
            commute = (
                other in alike and (len(sums), len(loads)) == (len(alike), 1) and self._commutes(statement, *loads)
            )
            if not (commute and is_kept(other, (other.store, self._accumulator(other)))):
                runs.doubt = doubt
                lines = f"{mapping.store.target.statement.line} and {other.store.target.statement.line}"
                raise runs.stuck(f"the target's stores at lines {lines} may depend on each other in another order")
            self._partial_sums.update(sums)
        if not runs.never(happens, any_of(self._disorder(write, each, False) for each in returned), context):
            raise GiveUp("a result may be read at another time")

    def _accumulator(self, mapping: StoreMapping) -> AccessMapping | None:
        """The read of the cell that is stored to, in the same iteration and with no store between, on both sides."""

        def is_adjacent(load: Instance, store: Instance, statements: Sequence[Statement]) -> bool:
            first, last = load.statement, store.statement
            between = (
                s for s in statements if s.writes and s.store is last.store and first.order < s.order < last.order
            )
            return first.array == last.array and _side_by_side(load, store) and not any(between)

        store, runs = mapping.store, self._runs
        alike = (read for read in mapping.reads if len(read.source.cell) == len(store.source.cell))
        same_cell = (read for read in alike if same_index(read.source.cell, store.source.cell) is TRUE)
        return next(
            (
                r
                for r in same_cell
                if is_adjacent(r.source, store.source, runs.in_source)
                and is_adjacent(r.target, store.target, runs.in_target)
            ),
            None,
        )

    def _commutes(self, store: Statement, load: Statement) -> bool:
        """Whether any two updates by one store of the source may swap."""
        if store not in self._commuting:
            assert store.value and load.version
            old, first, second = load.version, store.elsewhere().value, store.elsewhere().value
            start = with_terms(old.zero, [local_like(symbol)() for symbol in old.symbols])

            def updated(step: Scalar, value: Scalar) -> Scalar:
                seen = dict(zip(old.symbols, terms_of(value), strict=True))
                return with_terms(step, substitute_all(terms_of(step), seen))

            x, y = updated(second, updated(first, start)), updated(first, updated(second, start))
            reads_once = sum(each.statement is load for each in self._runs.reads(*terms_of(store.value))) == 1
            swap = FastmathRule()  # both orders are the source's, so no value of the target is chosen
            same = stores_alike(swap, x, y)
            self._runs.fastmath.flags_used |= swap.flags_used
            self._commuting[store] = reads_once and self._runs.never(~same)
            note = f"source, line {store.line}: commuting updates: any order gives the same"
            self._runs.notes += [note] * self._commuting[store]
        return self._commuting[store]

    def _require_no_other_race(self) -> None:
        """Of the target's reads that no store stands for in all their iterations."""
        covered = {read.target.statement for mapping in self._mappings for read in mapping.own_reads()}
        for load in self._runs.in_target:
            if load.writes or not load.touches or load in covered:
                continue
            read = load.elsewhere()
            for store in (mapping.store.target for mapping in self._mappings):
                if not self._runs.never(_meet(store, read), self._unordered(store, read), store.happens, read.happens):
                    raise self._runs.stuck(f"the target's read at line {load.line} may race")


def _side_by_side(a: Instance, b: Instance) -> bool:
    """Whether they are in the same iteration of the same loops."""
    same_loops = len(a.indices) == len(b.indices) and encloses(a.statement.scope, b.statement.scope)
    return same_loops and same_index(a.indices, b.indices) is TRUE


def _shared_loops(a: Instance, b: Instance) -> list[tuple[Symbol, Term, Term]]:
    """The loops around both, and the iteration that each is in."""
    levels = zip(a.statement.scope, b.statement.scope, a.indices, b.indices, strict=False)
    return [(one[0], x, y) for one, _, x, y in itertools.takewhile(lambda level: level[0][0] is level[1][0], levels)]


def _precedes(a: Instance, b: Instance) -> Term:
    earlier = TRUE if a.statement.order < b.statement.order else FALSE
    for _, x, y in reversed(_shared_loops(a, b)):
        earlier = (x < y) | ((x == y) & earlier)
    return earlier


def _meet(a: Instance, b: Instance) -> Term:
    """Holds wherever they touch one cell. Buffers that may overlap may do so anywhere."""
    if a.statement.store is not b.statement.store:
        return FALSE
    return same_index(a.cell, b.cell) if a.statement.array == b.statement.array else TRUE

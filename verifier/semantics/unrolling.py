"""Loop unrolling, for replays, for proofs about constant trip counts, and for bounded model checking."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

from verifier.ir import Function
from verifier.semantics.execution import Body, Execution, GiveUp, Iteration, TooLong
from verifier.semantics.records import CLOCK, Access, Ending, NeverReturns, in_iteration, somewhere, term_in
from verifier.semantics.values import Scalar, known_values, same_index, terms_of
from verifier.semantics.views import Value, select
from verifier.terms import FALSE, TRUE, Term, any_of, integer
from verifier.terms.clock import ELEMENT, VISIT, spend
from verifier.terms.core import by_age

DEEPEST_RECURSION = 600
TRIAL_ITERATIONS = 2

# From an iteration's number and the carried values: whether the loop goes on, and the values for the next iteration.
LoopBody = Callable[[Term, list[Value]], tuple[Term, Sequence[Value]]]
# From the same: a later iteration's, or these again. It has done to the run whatever lies between.
Shortcut = Callable[[int, list[Value]], tuple[int, list[Value]]]


@contextmanager
def without_order(run: Execution, trips: Term, parallel: bool) -> Iterator[None]:
    """Inside a parallel loop, accesses are logged and calls are marked."""
    outer = run.parallel
    if parallel and trips.high > 1:
        run.parallel = (*outer, (term_in(run.state, CLOCK), trips))
    try:
        yield
    finally:
        run.parallel = outer


def conflict(a: Access, b: Access, depth: int) -> Term:
    """Whether two accesses race, for some values of their indices beyond `depth`. They must not share those."""
    if a.store is not b.store or not (a.writes or b.writes) or (a.atomic and b.atomic):
        return FALSE
    return somewhere((*a.scope[depth:], *b.scope[depth:]), a.when & b.when & same_index(a.cell, b.cell))


class Unroller:
    """Runs loops by unrolling: fully while control is constant, and for `bound` iterations where it is not.

    With no bound, it gives up where it would have to cut a run short.
    """

    def __init__(self, bound: int | None) -> None:
        self.bound = bound

    def shortcut(self, run: Execution, iteration: LoopBody, trips: int | None) -> Shortcut | None:
        """A quicker way through a loop that starts now, if there is one."""
        return None

    def _cut(self, run: Execution, goes_on: Term) -> None:
        if self.bound is None:
            raise GiveUp("a trip count is not constant")
        run.end_if(Ending.UNFINISHED, goes_on, f"more than {self.bound} iterations")

    def counted(self, run: Execution, trips: Term, carried: list[Value], body: Body, parallel: bool) -> list[Value]:
        limit = trips.high if trips.is_constant or trips.high <= 8 else self.bound or 0
        if limit < trips.high:
            self._cut(run, trips > int(limit))
        is_plain = trips.is_constant and not parallel
        shortcut = self.shortcut(run, lambda k, values: (TRUE, body(k, values)), int(limit)) if is_plain else None
        if limit > run.budget and run.side == "source" and not shortcut:
            raise TooLong(f"a loop has {limit} trips")
        races, outer, k = _Races(run), run.iterations, 0
        # The target of a replay may go wrong at any point, so it is followed as far as the budget reaches.
        must_fit = not shortcut and (run.side == "source" or run.env.witness is None)
        costs = [run.executed]
        marks: list[tuple[int, Term]] = []  # the count of calls and the time, where each parallel iteration starts
        try:
            while k < limit:
                if shortcut:
                    k, carried = shortcut(k, carried)
                run.iterations, first, runs = (*outer, k), len(run.accesses), trips > k
                if parallel:
                    marks.append((len(run.events), term_in(run.state, CLOCK)))
                with without_order(run, trips, parallel):
                    stepped = run.attempt(runs, lambda: body(integer(k), carried))  # noqa: B023
                if stepped is None:
                    break
                carried = [select(runs, new, old) for new, old in zip(stepped, carried, strict=True)]
                if parallel:
                    races.add(run.accesses[first:])
                k += 1
                if must_fit and k <= TRIAL_ITERATIONS:
                    costs.append(run.executed)
                    _require_room(run, costs, limit - k)
        finally:
            run.iterations = outer
            if marks and trips.high > 1:
                marks.append((len(run.events), term_in(run.state, CLOCK)))
                for (a, _), (b, end) in pairwise(marks):
                    times = marks[0][1], end, marks[-1][1]
                    run.events[a:b] = [in_iteration(event, len(run.parallel), times) for event in run.events[a:b]]
        return carried

    def repeated(self, run: Execution, carried: list[Value], body: Callable[[list[Value]], Iteration]) -> list[Value]:
        results: Sequence[Value] | None = None
        alive, undecided, k, outer = TRUE, 0, 0, run.iterations
        landmark: tuple[object, ...] | None = None
        next_landmark = 0

        def iteration(_: Term, values: list[Value]) -> tuple[Term, Sequence[Value]]:
            taken = body(values)
            return taken.again, taken.carried

        shortcut = self.shortcut(run, iteration, None)
        try:
            while alive is not FALSE:
                if shortcut and alive is TRUE:
                    k, carried = shortcut(k, carried)
                run.iterations = (*outer, k)
                # Brent's cycle search: the same state, clock included, means a silent loop.
                state = _fingerprint(run, carried)
                if state == landmark:
                    run.end_if(Ending.SPINS, alive, "the loop comes back to the same state")
                    break
                if k >= next_landmark:
                    landmark, next_landmark, _kept = state, 2 * k, (carried, dict(run.state))
                with run.under(alive):
                    try:
                        taken = body(carried)
                    except NeverReturns:
                        break
                if taken.results is not None and taken.again is not TRUE:
                    ends = list(taken.results)
                    results = (
                        ends
                        if results is None
                        else [select(alive, new, old) for new, old in zip(ends, results, strict=True)]
                    )
                alive, carried, k = alive & taken.again, list(taken.carried), k + 1
                undecided += not taken.again.is_constant
                if run.guard & alive is FALSE:
                    break
                if undecided > (self.bound or 0):
                    self._cut(run, alive)
                    break
        finally:
            run.iterations = outer
        if results is None:
            raise NeverReturns
        return list(results)

    def recursive(self, run: Execution, function: Function, arguments: list[Value]) -> list[Value] | None:
        if run.calls.count(function) <= (DEEPEST_RECURSION if run.guard is TRUE else self.bound or 0):
            return None
        self._cut(run, TRUE)
        raise NeverReturns


def _require_room(run: Execution, counts: list[int], remaining: float) -> None:
    """Gives up early on a loop whose first iterations, which ended at these counts of ops, foretell too many."""
    if len(counts) > TRIAL_ITERATIONS:
        cheapest = min(b - a for a, b in pairwise(counts))
        if cheapest * remaining > 2 * run.budget:
            raise TooLong(f"more than {run.budget} ops would be run")


def _fingerprint(run: Execution, carried: list[Value]) -> tuple[object, ...]:
    values = (*carried, *run.state.values())
    spend(VISIT * len(values))
    return tuple([(*map(by_age, terms_of(value)),) if isinstance(value, Scalar) else id(value) for value in values])


class _Races:
    """The accesses of a parallel loop's earlier iterations. Constant cells are looked up, not compared."""

    def __init__(self, run: Execution) -> None:
        self._run = run
        self._by_cell: dict[tuple[object, ...], dict[tuple[object, ...], Access]] = {}
        self._others: list[Access] = []

    def add(self, accesses: list[Access]) -> None:
        run, depth = self._run, len(self._run.scope)
        accesses = [access.renamed(depth) for access in accesses]
        cells = [known_values(access.cell) for access in accesses]
        found = []
        for access, cell in zip(accesses, cells, strict=True):
            groups = self._by_cell.values() if cell is None else [self._by_cell.get((access.store, cell), {})]
            earlier = (*self._others, *(other for group in groups for other in group.values()))
            found += [conflict(other, access, depth) for other in earlier]
            spend(ELEMENT * len(earlier))
        for access, cell in zip(accesses, cells, strict=True):
            if cell is None:
                self._others.append(access)
            else:
                self._by_cell.setdefault((access.store, cell), {})[access.when.id, access.writes, access.atomic] = (
                    access
                )
        run.end_if(Ending.RACE, any_of(found), "two iterations of a parallel loop race on memory")

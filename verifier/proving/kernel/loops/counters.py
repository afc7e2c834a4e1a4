"""The rule that a `while` loop is a counted loop, as those are that a lowering makes of `scf.for`.

Premises, for a guess that it makes `trips` trips, and that a carried integer is `start + k * step` in iteration k:
1. A test holds for each k below `trips`, and fails at `trips`.
2. Given the test, an iteration goes on, and leaves the next value of the counter. Given that it fails, an
   iteration ends the loop.

Conclusion: the loop is `trips` iterations that go on, and then one that does not. That follows by induction on k.

Where the target's counter may overflow, it is followed no further, so that becomes an obligation.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from verifier.proving.kernel.loops.dry_runs import arbitrary, dry_run
from verifier.semantics import Execution, Iteration, Scalar, Value
from verifier.semantics.records import Ending
from verifier.terms import FALSE, TRUE, Symbol, Term, boolean, index_below, substitute, within

Iterate = Callable[[list[Value]], Iteration]


@dataclass(frozen=True, eq=False)
class Counter:
    """A guess. `test` is over `phi`, which stands for the counter."""

    position: int  # among the carried values
    phi: Symbol
    step: Term
    test: Term
    trips: Term


# From the values that a loop starts with, arbitrary ones, and what an iteration makes of those.
CounterGuess = Callable[[Sequence[Value], Sequence[Value], Iteration], Counter | None]


class NotCounted(Exception):
    """A premise fails."""


def guessed(run: Execution, carried: list[Value], iteration: Iterate, guess: CounterGuess) -> Counter | None:
    phis = arbitrary(carried)
    found: list[Counter | None] = []  # stays empty where no iteration ends
    with dry_run(run):
        found.append(guess(carried, phis, iteration(phis)))
    return found[0] if found else None


def as_counted(
    run: Execution,
    carried: list[Value],
    iteration: Iterate,
    counter: Counter,
    never: Callable[[Term], bool],
    may_stop: bool,
) -> list[Value]:
    """The results of the loop. Raises NotCounted. `never` is about the iterations of the loops that are running."""
    at, trips, start = counter.position, counter.trips, carried[counter.position]
    if type(start) is not Scalar or trips.low < 0 or counter.phi in trips.locals | counter.step.locals:
        raise NotCounted

    def value(k: Term) -> Term:
        return start.bits + k * counter.step

    def test(k: Term) -> Term:
        return substitute(counter.test, {counter.phi: value(k)})

    def taken(k: Term, others: list[Value], goes_on: bool) -> Iteration:
        with _knowing(run, test(k), goes_on):
            found = iteration([*others[:at], Scalar(value(k)), *others[at:]])
        if found.again is not boolean(goes_on):
            raise NotCounted
        return found

    def body(k: Term, others: list[Value]) -> list[Value]:
        following = list(taken(k, others, True).carried)
        counted = following.pop(at)
        assert isinstance(counted, Scalar)
        if not never(run.guard & (strays := counted.poison | (counted.bits != value(k + 1)))):
            if not may_stop:
                raise NotCounted
            run.end_if(Ending.UNFINISHED, strays, "the counter of a loop overflows")
        return following

    some = index_below(trips)()
    if not never(run.guard & (start.poison | test(trips) | (within(some, trips) & ~test(some)))):
        raise NotCounted
    ends = run.loop(trips, [*carried[:at], *carried[at + 1 :]], body)
    if (results := taken(trips, ends, False).results) is None:
        raise NotCounted
    return list(results)


@contextmanager
def _knowing(run: Execution, test: Term, holds: bool) -> Iterator[None]:
    """Branches on the test go one way. No value is named meanwhile, as that would hide the test."""
    known, cuts = run.known, run.env.cut_points
    atom, truth = (test.args[0], not holds) if test.op == "not" else (test, holds)
    run.known, run.env.cut_points = {**known, atom: TRUE if truth else FALSE}, None
    try:
        yield
    finally:
        run.known, run.env.cut_points = known, cuts

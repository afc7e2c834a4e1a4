"""Running a loop's body to see what it does, and then taking that back. What is seen only serves as a guess."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from verifier.ir import Function
from verifier.proving.kernel.loops.folds import of_width
from verifier.semantics import Execution, Iteration, Scalar, Value
from verifier.semantics.execution import Body
from verifier.semantics.records import NeverReturns, Stopped
from verifier.terms import INT, Term, index_below, integer


@contextmanager
def undone(run: Execution, *others: list[Any]) -> Iterator[None]:
    """If the code inside raises, the run gets its state and records back, and so do the other lists."""
    records: list[list[Any]] = [run.hazards, run.events, run.accesses, run.memory.buffers, run.ranges, *others]
    marks, state = list(map(len, records)), dict(run.state)
    try:
        yield
    except Exception as error:
        if not isinstance(error, Stopped):  # that is a result
            run.state = state
            for each, mark in zip(records, marks, strict=True):
                del each[mark:]
        raise


@contextmanager
def dry_run(run: Execution) -> Iterator[None]:
    """Inside, each loop makes one iteration. Nothing is kept."""
    loops, run.loops, two = run.loops, _Once(), integer(2)
    try:
        with suppress(NeverReturns), undone(run), run.ranging(((index_below(two), two),)):
            yield
            raise NeverReturns
    finally:
        run.loops = loops


def arbitrary(carried: Sequence[Value]) -> list[Value]:
    """With a new symbol for each integer, so that no test of a counter is decided."""
    return [Scalar(of_width("any", 64)()) if type(x) is Scalar and x.bits.sort is INT else x for x in carried]


class _Once:
    def counted(self, run: Execution, trips: Term, carried: list[Value], body: Body, parallel: bool) -> list[Value]:
        return list(body(index_below(trips)(), carried))

    def repeated(
        self, run: Execution, carried: list[Value], iteration: Callable[[list[Value]], Iteration]
    ) -> list[Value]:
        if (results := iteration(arbitrary(carried)).results) is None:
            raise NeverReturns
        return list(results)

    def recursive(self, run: Execution, function: Function, arguments: list[Value]) -> list[Value] | None:
        raise NeverReturns
